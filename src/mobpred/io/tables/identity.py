"""Notices several people in a table whose column of user ids has no usual name.

The rows alone cannot always tell: a person's days or kinds of venue can look like several people.
So a column's name decides first what evidence it takes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.io.people import joined
from mobpred.io.tables.mixing import Trace
from mobpred.io.values.labels import label_numbers

SUSPECT = "suspect:"
FIRST_CHECK_ROWS = 1_000_000
# A name is judged by its last word, apart from these.
FILLERS = "id ids identifier no nr num number name code key hash label local ref uuid"
PEOPLE = """user person people participant subject individual patient student respondent volunteer
    member customer client employee worker driver rider athlete player child owner who caller
    subscriber msisdn imsi imei tracker logger collar tag device phone handset animal bird vehicle
    car taxi cab bus truck bike ship vessel mmsi sheet layer"""
TRIPS = "trip trajectory traj tid track segment seg leg tripleg session tour route journey burst"
ATTRIBUTES = """provider source src network activity mode transport motion state travelstate status
    type kind class category cat purpose label day date weekday week month year hour minute time
    timestamp timezone zone offset utc venue place poi location loc stop stay staypoint cluster
    address street city town region district area country postcode zip geometry geom cell tower
    antenna lac mcc mnc wifi ssid bssid signal rssi accuracy altitude alt elevation ele height speed
    bearing heading course direction satellites sats hdop vdop pdop battery level charging quality
    fix confidence weather temperature mood note notes comment description duration distance lat lon
    latitude longitude"""


def suspect_columns(names: Sequence[str], roles: Mapping[str, int]) -> dict[str, int]:
    """The columns that could tell people apart, under roles that `as_one_person` looks for."""
    taken = {at for role, at in roles.items() if role != "trajectory"}
    return {
        SUSPECT + (name or str(at + 1)): at
        for at, name in enumerate(names)
        if at not in taken and not _is_about(name, ATTRIBUTES)
    }


def as_one_person(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The tables without their suspect columns, or an error if one of those tells people apart."""
    seen, rows, next_check = [], 0, FIRST_CHECK_ROWS
    for table in tables:
        suspects = [name for name in table.column_names if name.startswith(SUSPECT)]
        if suspects and len(table):
            seen.append(table)
            if (rows := rows + len(table)) > next_check:  # before a whole cohort fills the memory
                _require_one_person(joined(list(seen)))
                next_check = 4 * rows
        yield table.drop_columns(suspects)
    if seen:
        _require_one_person(joined(seen))


def _require_one_person(rows: pa.Table) -> None:
    trace, evidence = Trace(rows), {}
    for role in (role for role in rows.column_names if role.startswith(SUSPECT)):
        name, labels = role.removeprefix(SUSPECT), rows[role].chunk(0)
        groups = label_numbers(labels)
        count = np.count_nonzero(np.bincount(groups + 1)[1:])
        is_measure = pc.any(pc.match_substring_regex(labels.dictionary, r"^-?\d*[.,]\d*[1-9]\d*$"))
        if not 1 < count < len(rows) - labels.null_count or is_measure.as_py():
            continue
        is_trips = _is_about(name, TRIPS)
        strength = trace.at_once(groups) or (0 if is_trips else trace.in_turn(groups))
        if strength or _is_about(name, PEOPLE):
            evidence[name] = (_is_about(name, PEOPLE), not is_trips, strength, -count)
    if evidence:
        name = max(evidence, key=lambda name: evidence[name])
        raise MobpredError(
            f"it seems to hold several people, told apart by `{name}`. Say so with `columns` "
            f"(--columns user={name}), or else set `one_person` (--one-person)."
        )


def _is_about(name: str, topics: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name).lower())
    last = ([word for word in words if word not in FILLERS.split()] or words or [""])[-1]
    return bool({last, last.removesuffix("id"), last.removesuffix("s")} & set(topics.split()))
