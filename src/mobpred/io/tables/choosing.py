"""Settles the columns' roles by their first values, where their names leave room for doubt."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.core.rows import CONTEXT
from mobpred.core.settings import ReadSettings
from mobpred.io.tables.tabular import Tabular
from mobpred.io.values.arrays import is_scalar
from mobpred.io.values.columns import PLACES, listing, row_id_column, simplified, trace_roles
from mobpred.io.values.context import as_text_labels
from mobpred.io.values.labels import label_numbers
from mobpred.io.values.positions import parse_degrees, parse_points

OUTPUT_NAMES = ("user", "time", "end", "lat", "lon", "location", "trajectory")
LIKE_A_TIME = r"\d:\d|^\d{8}|\d[-/. ]\w+[-/. ]\d"
MIN_ROWS_FOR_REPEATS = 50  # among fewer, it means nothing if no id repeats


def choose_roles(table: Tabular, settings: ReadSettings) -> dict[str, int]:
    """The position of the column for each role, and for each column of `context`."""
    roles = trace_roles(table.names, settings.columns)
    if settings.one_person:
        roles.pop("user", None)
        roles |= _device_column(table.names, settings)
    elif "user" not in {*roles, *settings.columns}:
        roles |= _repeating_id_column(table, roles)
    if not (settings.one_person or "user" in roles or "device" in settings.columns):
        roles.pop("device", None)  # they may be different people's
    is_guess = "end" in roles and "end" not in settings.columns
    if is_guess and not _holds_times(table, roles["end"], bool(settings.time_unit)):
        del roles["end"]
    if "end" not in roles:
        roles.pop("end_date", None)
    if "location" not in {*roles, *settings.columns}:
        roles |= _place_column(table, roles)
    if "lat" in roles and "north_south" not in roles:
        roles |= _hemisphere_columns(table, roles)
    if "outlier" not in settings.columns:
        roles |= _outlier_columns(table.names, roles)
    return roles | {CONTEXT + name: _context_column(table.names, name) for name in settings.context}


def _device_column(names: Sequence[str], settings: ReadSettings) -> dict[str, int]:
    """A column of device ids names people, unless the rows are known to be one person's."""
    without_user = trace_roles(names, {**settings.columns, "user": "none"})
    return {"device": without_user["device"]} if "device" in without_user else {}


def _repeating_id_column(table: Tabular, roles: dict[str, int]) -> dict[str, int]:
    if (at := row_id_column(table.names, roles)) is None:
        return {}
    (ids,) = table.sample([at])
    is_people = is_scalar(ids) and 0 < 2 * len(as_text_labels(ids).dictionary) <= len(ids)
    return {"user": at} if is_people else {}


def _holds_times(table: Tabular, at: int, has_unit: bool) -> bool:
    """A column called `end` or `departure` may as well hold a flag or the name of a town."""
    (values,) = table.sample([at])
    if not is_scalar(values):
        return False
    labels = as_text_labels(values).dictionary
    is_time = pc.match_substring_regex(labels, r"\d" if has_unit else LIKE_A_TIME)
    return bool(len(labels)) and pc.mean(is_time).as_py() >= 0.5


def _place_column(table: Tabular, roles: dict[str, int]) -> dict[str, int]:
    """Ids beside positions, if they name places: not rows, cell towers or remarks."""
    free = {simplified(name): at for at, name in enumerate(table.names) if at not in roles.values()}
    name = next((name for name in PLACES.split() if name in free), None)
    if name is None:
        return {}
    ids, where = table.sample([free[name], roles["lat" if "lat" in roles else "point"]])
    if not is_scalar(ids):
        return {}
    codes = label_numbers(as_text_labels(ids))
    places = len(np.unique(codes))
    is_from_read = name == "location" and pa.types.is_dictionary(ids.type)
    if "end" in roles or is_from_read:
        is_places = True
    elif name in ("location", "place"):  # then most must have one position, as a venue has
        lat = parse_degrees(where) if "lat" in roles else parse_points(where)[0]
        spots = set(zip(codes, np.nan_to_num(lat), strict=True))
        is_places = 1 < places < len(codes) and len(spots) < 1.5 * places
    else:
        is_places = places < len(codes) or len(codes) < MIN_ROWS_FOR_REPEATS
    return {"location": free[name]} if is_places else {}


def _hemisphere_columns(table: Tabular, roles: dict[str, int]) -> dict[str, int]:
    """Under any name, the letters that follow the latitude and the longitude."""
    found = {"north_south": roles["lat"] + 1, "east_west": roles["lon"] + 1}
    if any(at >= len(table.names) or at in roles.values() for at in found.values()):
        return {}
    sides = ("n|s|north|south", "e|w|east|west")
    for values, letters in zip(table.sample(found.values()), sides, strict=True):
        if not is_scalar(values):
            return {}
        is_side = pc.match_substring_regex(as_text_labels(values).dictionary, f"(?i)^({letters})$")
        if not pc.all(is_side).as_py():
            return {}
    return found


def _outlier_columns(names: Sequence[str], roles: dict[str, int]) -> dict[str, int]:
    """There may be several such marks. In Movebank, the column `visible` has the last word."""
    if "valid" in roles and simplified(names[roles["valid"]]) == "visible":
        return {}
    return {
        f"outlier:{at}": at
        for at, name in enumerate(names)
        if simplified(name).endswith("outlier") and at not in roles.values()
    }


def _context_column(names: Sequence[str], name: str) -> int:
    if name not in names:
        raise MobpredError(
            f"no column `{name}`, which `context` or `split` names. {listing(names)}"
        )
    if name in OUTPUT_NAMES:
        raise MobpredError(f"`context` cannot keep a column called `{name}`. Rename the column.")
    return names.index(name)
