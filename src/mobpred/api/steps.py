"""The steps from fixes to symbols, each from a DataFrame to a DataFrame."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.api.frames import to_frame
from mobpred.api.reading import Source, read_fixes, read_people
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.person import Person
from mobpred.core.rows import TIME, repeated
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import all_in_threads
from mobpred.io.people import joined, person_starts, split_people
from mobpred.io.values.arrays import as_numbers, as_numpy
from mobpred.results.settings import Settings
from mobpred.symbols.bins import bin_numbers
from mobpred.symbols.check_ins import is_clocked
from mobpred.symbols.codes import changes
from mobpred.symbols.diary import diary_of
from mobpred.symbols.grid import Grid, GridSettings
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.stays import find_stays
from mobpred.symbols.stops import find_stops

FIXES_AT_ONCE = 100_000
Columns = dict[str, np.ndarray]


def healpix_sequences(
    fixes: Source, order: int = 16, minutes: int = 15, sampling: str = "observed"
) -> pd.DataFrame:
    """Each person's sequence of HEALPix cells, as Smith et al. make it.

    Parameters
    ----------
    fixes
        Anything that `read` takes.
    order, minutes, sampling
        The cell size, the time step, and ``"observed"``, ``"released"`` or ``"filled"``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` and ``cell``, with each person's cells numbered from 0. A person whose
        data cannot support the step has no rows, and a warning counts them.
    """
    settings = Settings.parse({"orders": order, "minutes": minutes, "samplings": sampling})
    found = {}
    for person in read_people(fixes, None, settings, Notes()):
        (sampled,) = Grid(person, GridSettings.of(settings)).sequences
        found[person.user] = {"time": person.time_us[sampled.fixes], "cell": sampled.codes}
    empty = sum(not len(own["time"]) for own in found.values())
    _warn(empty, len(found), "have no rows, as their data cannot support that step and sampling")
    return _as_frame(found)


def cell_sequences(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's grid cell at each time step.

    Parameters
    ----------
    fixes
        Anything that `read` takes.
    **settings
        Those for prediction in docs/settings.md, such as ``cell_m`` and ``bin_minutes``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` and ``cell``, with each person's cells numbered from 0.
    """
    return _per_period(
        fixes,
        Settings.parse(settings),
        lambda period: {
            "time": period.binned.time_us,
            "cell": period.cells(period.cell_sizes_m[0]),
        },
    )


def place_sequences(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's visits to places. By default, a run of one place is one visit.

    Parameters
    ----------
    fixes
        Anything that `read` takes: fixes, stays or check-ins.
    **settings
        Those of `stops`, and ``places``, ``place_m`` and ``repeats``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the arrival) and ``place``, with each person's places numbered from 0.

    Examples
    --------
    >>> times = ["2024-03-04 08:00", "2024-03-04 08:05", "2024-03-04 19:30", "2024-03-09 12:00"]
    >>> place_sequences(pd.DataFrame({"time": times, "venue": list("abba")}))["place"].tolist()
    [0, 1, 0]
    """
    return _per_period(
        fixes,
        Settings.parse(settings),
        lambda period: {"time": period.visits.arrival_us, "place": period.visits.place},
    )


def visits(data: Source, **settings: Any) -> pd.DataFrame:
    """Each person's visits: when they were where, and what we know it from.

    The table holds positions, so it is as private as the data.

    Parameters
    ----------
    data
        Anything that `read` takes: fixes, stays or check-ins.
    **settings
        As for `place_sequences`.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``place`` (numbered from 0 for each person), ``time`` and ``end`` (in UTC), and
        ``lat`` and ``lon``, which may be about ``error_m`` off. ``source`` says whether the rows
        were ``fixes``, ``stays`` or ``check-ins``, and ``rows`` counts those of the visit.
        ``inferred`` is the share of its time that lies in silences.

    Examples
    --------
    >>> times = pd.date_range("2024-03-04 08:00", periods=12, freq="5min")
    >>> fixes = pd.DataFrame({"time": times, "lat": [1.3] * 5 + [1.31] + [1.32] * 6, "lon": 103.8})
    >>> visits(fixes)[["place", "lat", "source", "rows"]]
       place   lat source  rows
    0      0  1.30  fixes     5
    1      1  1.32  fixes     6
    """
    return _per_period(data, Settings.parse(settings), _shown_diary)


def _shown_diary(period: Period) -> Columns:
    lat, lon = period.stops.take(period.visits.stop).known_positions
    return diary_of(period) | {"lat": lat, "lon": lon}


def stops(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's stops, over their whole trace. Stays and check-ins are stops as they stand.

    Parameters
    ----------
    fixes
        Anything that `read` takes, with positions.
    **settings
        ``stop_m``, ``stop_minutes``, ``stop_gap_hours``, ``positions`` and ``silences``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the arrival), ``end`` (the departure), and the centre's ``lat`` and ``lon``.
    """
    chosen = Settings.parse(settings | {"min_coverage": 0})
    table, rules = read_fixes(fixes, chosen, Notes()), PeriodSettings.of(chosen)
    if "lat" not in table.column_names:
        raise MobpredError("Location ids have no stops to find: use `place_sequences`.")
    # Many people go at once, in parts that fit the processor's cache.
    starts = person_starts(table)
    cuts = [*starts[changes(starts // FIXES_AT_ONCE)].tolist(), len(table)]
    parts = all_in_threads(lambda ends: _stops_in(table[slice(*ends)], rules), pairwise(cuts))
    return to_frame(joined(parts))


def _stops_in(table: pa.Table, settings: PeriodSettings) -> pa.Table:
    time_us, lat, lon = (as_numbers(table[name]) for name in ("time", "lat", "lon"))
    starts = person_starts(table)
    bounds, are_fixes = np.append(starts, len(table)), "end" not in table.column_names
    if are_fixes and settings.silences == "ignore" and settings.bin_minutes:
        is_new_person = changes(as_numbers(table["user"]))
        is_first = changes(bin_numbers(time_us, settings.bin_minutes)) | is_new_person
        if not is_first.all():
            return _stops_in(table.filter(is_first), settings)
        first, last, lat, lon = find_stops(time_us, lat, lon, settings, is_new_person)
        return _stops_table(table["user"].take(first), time_us[first], time_us[last], lat, lon)
    are_fixes &= settings.silences == "infer" and settings.positions != "check-ins"
    if are_fixes and is_clocked(time_us, bounds).all():
        accuracy_m = as_numpy(table["accuracy"]) if "accuracy" in table.column_names else None
        stays, _ = find_stays(
            Person("", time_us, lat, lon, accuracy_m=accuracy_m), settings, bounds
        )
        columns = (stays[name].copy() for name in ("start_us", "end_us", "lat", "lon"))
        return _stops_table(table["user"].take(stays["first"]), *columns)
    people = (replace(p, location=None) if p.has_positions else p for p in split_people(table))
    found = (Period(person, settings).stops for person in people)
    return pa.concat_tables(
        _stops_table(
            repeated(own.user, len(own.time_us)),
            own.time_us,
            own.time_us if own.end_us is None else own.end_us,
            *own.known_positions,
        )
        for own in found
    )


def _stops_table(users: pa.Array, *columns: np.ndarray) -> pa.Table:
    time_us, end_us, lat, lon = columns
    times = {"time": pa.array(time_us, TIME), "end": pa.array(end_us, TIME)}
    return pa.table({"user": users, **times, "lat": lat, "lon": lon})


def _per_period(
    fixes: Source, settings: ReadSettings, columns: Callable[[Period], Columns]
) -> pd.DataFrame:
    periods = [
        Period(person, PeriodSettings.of(settings))
        for person in read_people(fixes, None, settings, Notes())
    ]
    cut = sum(
        2 * len(period.person.time_us[period.rows]) < len(period.person.time_us)
        for period in periods
    )
    _warn(cut, len(periods), "lose most of their rows to the setting `min_coverage`")
    kinds = [period.kind for period in periods if period.person.location is None]
    if "fixes" in kinds:
        mixed = "are taken to have check-ins, and others fixes. The setting `positions` chooses one"
        _warn(kinds.count("check-ins"), len(periods), mixed)
    return _as_frame({period.person.user: columns(period) for period in periods})


def _warn(count: int, people: int, what: str) -> None:
    if count:
        warnings.warn(f"{count:,} of {people:,} people {what}.", stacklevel=3)


def _as_frame(found: dict[str, Columns]) -> pd.DataFrame:
    parts = list(found.values())
    frame = {"user": pd.array(list(found), "str").repeat([len(part["time"]) for part in parts])}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        frame[name] = (
            pd.DatetimeIndex(values.view("M8[us]"), tz="UTC") if name in ("time", "end") else values
        )
    return pd.DataFrame(frame)
