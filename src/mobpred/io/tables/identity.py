"""Notices several people in a table whose column of user ids has no usual name.

The rows alone cannot always tell: a person's days or kinds of venue can look like several people.
So a column's name decides first what evidence it takes.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.io.people import joined
from mobpred.io.tables.mixing import Trace
from mobpred.io.tables.tabular import SAMPLE_ROWS, Tabular
from mobpred.io.values.arrays import Column, as_numbers, is_scalar
from mobpred.io.values.context import as_text_labels

SUSPECT = "suspect:"
FIRST_CHECK_ROWS = 1_000_000
FILLERS = "id ids identifier no nr num number name code key hash label local ref uuid"
PEOPLE = """user person participant subject individual patient student respondent volunteer member
    customer employee worker driver rider athlete player who caller subscriber msisdn imsi tracker
    imei logger collar animal bird taxi vessel mmsi sheet layer"""
TRIPS = "trip trajectory traj tid track segment seg leg tripleg session tour route journey burst"
ATTRIBUTES = """provider source src network activity mode transport motion state travelstate status
    type kind class category cat purpose label day date weekday week month year hour minute time
    timestamp timezone zone offset utc venue place poi location loc stop stay staypoint cluster
    address street city town region district area country postcode zip geometry geom cell tower
    antenna lac mcc mnc wifi ssid bssid signal rssi accuracy altitude alt elevation ele height speed
    bearing heading course direction satellites sats hdop vdop pdop battery level charging quality
    fix confidence weather temperature mood note notes comment description duration distance lat lon
    latitude longitude correspondent callee called recipient contact peer interaction"""


def suspect_columns(table: Tabular, roles: Mapping[str, int]) -> dict[str, int]:
    """The columns that could tell people apart, under roles that `as_one_person` looks for."""
    taken = {at for role, at in roles.items() if role != "trajectory"}
    free = [
        at
        for at, name in enumerate(table.names)
        if at not in taken and not _is_among(_words(name)[-1], ATTRIBUTES)
    ]
    samples = zip(free, table.sample(free) if free else [], strict=True)
    return {
        SUSPECT + (table.names[at] or str(at + 1)): at for at, ids in samples if _may_be_ids(ids)
    }


def _may_be_ids(sample: Column) -> bool:
    """Measurements are not ids, and nor are values that never repeat in a long sample."""
    if not is_scalar(sample):
        return False
    labels = as_text_labels(sample).dictionary
    is_decimal = pc.any(pc.match_substring_regex(labels, r"^-?\d*[.,]\d*[1-9]\d*$")).as_py()
    return not is_decimal and len(labels) < SAMPLE_ROWS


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
        groups = as_numbers(labels)
        count = np.count_nonzero(np.bincount(groups + 1)[1:])
        if not 1 < count < len(rows) - labels.null_count:
            continue
        *qualifiers, noun = _words(name)
        is_people, is_trips = _is_among(noun, PEOPLE) and not qualifiers, _is_among(noun, TRIPS)
        strength = trace.at_once(groups) or (0 if is_trips else trace.in_turn(groups))
        if strength or is_people:
            evidence[name] = (is_people, not is_trips, "name" not in name.lower(), strength, -count)
    if evidence:
        name = max(evidence, key=lambda name: evidence[name])
        raise MobpredError(
            f"it seems to hold several people, told apart by `{name}`. Say so with `columns` "
            f"(--columns user={name}), or else set `one_person` (--one-person)."
        )


def _words(name: str) -> list[str]:
    """In lower case and without fillers or a unit, so that venueCategoryId ends in `category`."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name).lower())
    return [word for word in words if word not in FILLERS.split()] or words or [""]


def _is_among(word: str, topics: str) -> bool:
    return bool({word, word.removesuffix("id"), word.removesuffix("s")} & set(topics.split()))
