"""What the folders of earlier formats did not say, filled in once as they are opened."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from mobpred.core.notes import DROPPED_EVENTS
from mobpred.summaries.tables import Tables

# By format, the settings under which all its folders were made, and those of the formats before it.
RULES: dict[int, dict[str, Any]] = {
    1: {"preset": "papers"},
    2: {"figures": "all", "duplicates": "keep", "overlaps": "keep"},
}
OLD_CODES = {
    "fixes with location ids": "location_ids",
    "times with no offset are in UTC": "utc_assumed",
}


def migrated_settings(version: int, settings: dict[str, Any]) -> dict[str, Any]:
    rules = (each for last, each in RULES.items() if version <= last)
    return {name: value for each in rules for name, value in each.items()} | settings


def migrations(version: int) -> dict[str, Callable[[Tables], pd.DataFrame]]:
    """By table, how to make today's from the stored ones."""
    if version == 1:
        return {"notes": _notes_of_1, "people": _people_of_1}
    return {"notes": _notes_of_2} if version == 2 else {}


def _notes_of_2(old: Tables) -> pd.DataFrame:
    return old["notes"].assign(code=old["notes"]["note"].map(OLD_CODES))


def _notes_of_1(old: Tables) -> pd.DataFrame:
    """Dropped events were listed among the dropped locations."""
    notes = _notes_of_2(old).astype({"kind": "str"})
    is_events = (notes["kind"] == "dropped") & notes["note"].str.contains("call or SMS|event")
    return notes.assign(kind=notes["kind"].mask(is_events, DROPPED_EVENTS))


def _people_of_1(old: Tables) -> pd.DataFrame:
    """All rows were taken for fixes."""
    has_ids = (_notes_of_2(old)["code"] == "location_ids").any()
    return old["people"].assign(visits_from="fixes", places_from="ids" if has_ids else "positions")
