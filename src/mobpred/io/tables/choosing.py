"""Settles the columns' roles by their first values, where their names leave room for doubt."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.core.rows import CONTEXT
from mobpred.core.settings import ReadSettings
from mobpred.io.tables.tabular import Tabular
from mobpred.io.values.arrays import Column, as_numbers, is_scalar
from mobpred.io.values.columns import (
    NO_COLUMN,
    PLACES,
    listing,
    match_roles,
    require_header,
    row_id_column,
    simplified,
    trace_roles,
)
from mobpred.io.values.context import as_text_labels
from mobpred.io.values.offsets import is_zone, offset_of
from mobpred.io.values.positions import parse_degrees, parse_points

OUTPUT_NAMES = ("user", "time", "end", "lat", "lon", "location", "trajectory")
SCOPE, FILE_SCOPE = "within:", "within:file"  # what a person's id counts within
LIKE_A_TIME = r"\d:\d|^\d{8}|\d[-/. ]\w+[-/. ]\d"
NORTH_SOUTH, EAST_WEST = "(?i)^(n|s|north|south)$", "(?i)^(e|w|east|west)$"
BY_CONTENT = {  # by role: those that make it needless, and what its values look like
    "point": (("lat", "lon", "point_lat_lon"), r"(?i)^(SRID=\d+;)?POINT ?Z?M? ?\("),
    "time": (("date",), r"\d{4}.*\d:\d\d|\d[-/.]\w+[-/.]\d+ \d+:\d\d|\d:\d\d.*\d{4}"),
}
MIN_ROWS_FOR_REPEATS = 50  # among fewer, it means nothing if no id repeats


def choose_roles(table: Tabular, settings: ReadSettings) -> dict[str, int]:
    """The position of the column for each role, and for each column of `context`."""
    require_header(table.names, settings.columns)
    chosen, scopes = dict(settings.columns), []
    if settings.one_person:  # then a column of device ids names devices, and not people
        chosen["user"] = NO_COLUMN
    elif "+" in chosen.get("user", "") and chosen["user"] not in table.names:
        *scopes, chosen["user"] = (name.strip() for name in chosen["user"].split("+"))
    roles = trace_roles(table.names, chosen | _by_content(table, chosen))
    for name in scopes:  # the file's own name needs no column
        is_file = name == "file" and name not in table.names
        at = roles["user"] if is_file else _named_column(table.names, name)
        roles[FILE_SCOPE if is_file else f"{SCOPE}{at}"] = at
    if "offset" in roles and "offset" not in chosen and not _holds_offsets(table, roles["offset"]):
        del roles["offset"]
    is_cut = table.format == "shapefile" and table.names[roles["time"]][9:] == "_"
    if is_cut and settings.timezone not in (None, "UTC") and "time" not in chosen:
        raise MobpredError(
            "the name of its time column is cut short, and may have said UTC. If so, rename it to "
            f"time_utc. If not, add --columns time={table.names[roles['time']]}."
        )
    if "user" not in {*roles, *chosen}:
        roles |= _repeating_id_column(table, roles)
    if not (settings.one_person or "user" in roles or "device" in settings.columns):
        roles.pop("device", None)  # they may be different people's
    is_guess = "end" in roles and "end" not in settings.columns
    like_a_time = r"\d" if settings.time_unit else LIKE_A_TIME  # it may hold a flag, or a town
    if is_guess and not _are_like(table.sample([roles["end"]])[0], like_a_time):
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


def _by_content(table: Tabular, chosen: dict) -> dict[str, str]:
    """The numbers of the only column of points and the only one of times, if names tell neither."""
    roles, found = match_roles(table.names, chosen), dict[str, str]()
    taken = {at for role, at in roles.items() if role != "location" or role in chosen}
    free = sorted({*range(len(table.names))} - taken)
    for role, (others, pattern) in BY_CONTENT.items():
        if {role, *others} & {*roles, *chosen} or not free:
            continue
        samples = zip(free, table.sample(free), strict=True)
        fitting = [at for at, values in samples if _are_like(values[:200], pattern)]
        if len(fitting) == 1 and (role == "time" or "location" not in chosen):
            found[role] = str(fitting[0] + 1)
        elif len(fitting) > 1 and {*roles, *found} & {"lat", "point", "location"}:
            raise MobpredError(
                f"no {role} column has a usual name, and several could be it. {listing(table.names)} "
                f"Choose one with `columns` (--columns {role}=NAME)."
            )
    return found


def _are_like(values: Column, pattern: str, least_share: float = 0.5) -> bool:
    labels = as_text_labels(values).dictionary if is_scalar(values) else pa.array([], pa.string())
    return (pc.mean(pc.match_substring_regex(labels, pattern)).as_py() or 0) >= least_share


def _holds_offsets(table: Tabular, at: int) -> bool:
    """A column called `offset` may as well count rows or bytes."""
    (values,) = table.sample([at])
    labels = as_text_labels(values).dictionary.to_pylist() if is_scalar(values) else [""]
    is_few = len(labels) <= max(2, len(values) / 2)
    return is_few and all(is_zone(each) or not np.isnan(offset_of(each)) for each in labels)


def _repeating_id_column(table: Tabular, roles: dict[str, int]) -> dict[str, int]:
    if (at := row_id_column(table.names, roles)) is None:
        return {}
    (ids,) = table.sample([at])
    is_people = is_scalar(ids) and 0 < 2 * len(as_text_labels(ids).dictionary) <= len(ids)
    return {"user": at} if is_people else {}


def _place_column(table: Tabular, roles: dict[str, int]) -> dict[str, int]:
    """Ids beside positions, if they name places: not rows, cell towers or remarks."""
    free = {simplified(name): at for at, name in enumerate(table.names) if at not in roles.values()}
    if not (name := next((name for name in PLACES.split() if name in free), None)):
        return {}
    placing = next(roles[role] for role in ("lat", "point", "point_lat_lon") if role in roles)
    ids, where = table.sample([free[name], placing])
    if not is_scalar(ids):
        return {}
    codes = as_numbers(as_text_labels(ids))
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
    north, east = table.sample(found.values())
    are_sides = _are_like(north, NORTH_SOUTH, 1) and _are_like(east, EAST_WEST, 1)
    return found if are_sides else {}


def _outlier_columns(names: Sequence[str], roles: dict[str, int]) -> dict[str, int]:
    """There may be several such marks. In Movebank, the column `visible` has the last word."""
    if "valid" in roles and simplified(names[roles["valid"]]) == "visible":
        return {}
    return {
        f"outlier:{at}": at
        for at, name in enumerate(names)
        if simplified(name).endswith("outlier") and at not in roles.values()
    }


def _named_column(names: Sequence[str], name: str) -> int:
    if (at := match_roles(names, {"user": name}).get("user")) is None:
        raise MobpredError(f"no column `{name}`, which `columns` names. {listing(names)}")
    return at


def _context_column(names: Sequence[str], name: str) -> int:
    if name not in names:
        raise MobpredError(
            f"no column `{name}`, which `context` or `split` names. {listing(names)}"
        )
    if name in OUTPUT_NAMES:
        raise MobpredError(f"`context` cannot keep a column called `{name}`. Rename the column.")
    return names.index(name)
