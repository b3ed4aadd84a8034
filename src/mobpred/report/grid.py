"""The heatmaps' exact values, for the page to show one resolution at a time."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from mobpred.report.words import people_text
from mobpred.summaries.tables import Tables
from mobpred.symbols.cells import healpix_area_text

# By column: its name, and the prefix of its interval's columns, if it has one.
BOUNDS = {
    "bound_smith": ("Refined bound", "smith"),
    "bound_song": ("Original bound", "song"),
    "difference": ("Difference between the bounds", "difference"),
}
ACHIEVED = {"best": ("Achieved by our model", ""), "stationary": ("Achieved by “no move”", "")}


def grids(results: Tables) -> list[dict[str, Any]]:
    """One for each map that the figures show. Rows run from the largest cells to the smallest."""
    found = []
    for title, cells, measures in _sets(results):
        cells = cells.sort_values(["order", "minutes"])
        rows = [
            {
                "size": _size(order),
                "cells": [_cell(each, measures) for each in row.to_dict("records")],
            }
            for order, row in cells.groupby("order", dropna=False)
        ]
        names, steps = [name for name, _ in measures.values()], sorted(set(cells["minutes"]))
        found.append({"title": title, "measures": names, "steps": steps, "rows": rows})
    return found


def _sets(results: Tables) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    for sampling in results.settings.samplings:
        cells, measures = results["heatmaps"].query("sampling == @sampling"), BOUNDS
        if results.has("heatmaps_achieved"):
            achieved = results["heatmaps_achieved"].query("sampling == @sampling")
            if len(achieved):
                cells = cells.merge(achieved[["order", "minutes", *ACHIEVED]], how="left")
                measures = BOUNDS | ACHIEVED
        if cells["users"].any():
            yield f"Everyone with bounds, {sampling} sampling", cells, measures
    if (fixed := results.first_sampling("heatmaps_fixed"))["users"].any():
        yield f"One fixed set of people, {results.settings.samplings[0]} sampling", fixed, BOUNDS


def _size(order: Any) -> str:
    return "location ids" if pd.isna(order) else healpix_area_text(int(order))


def _cell(cell: dict[str, Any], measures: dict[str, Any]) -> dict[str, Any]:
    """Each measure is its mean, low and high in percent, or null where it has none."""
    values = [
        [
            None if pd.isna(share := cell.get(name, math.nan)) else round(100 * share, 4)
            for name in (column, f"{short}_low", f"{short}_high")
        ]
        for column, (_, short) in measures.items()
    ]
    return {"people": f"{cell['users']:,} of {people_text(cell['people'])}", "values": values}
