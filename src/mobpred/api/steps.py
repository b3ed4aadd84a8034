"""The steps from fixes to symbols, each from a DataFrame to a DataFrame."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.api.frames import to_frame
from mobpred.api.reading import Source, read_fixes, read_people
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import in_threads
from mobpred.io.people import joined, person_starts, split_people
from mobpred.io.values.arrays import as_numpy
from mobpred.io.values.labels import label_numbers
from mobpred.results.settings import Settings
from mobpred.symbols.bins import bin_numbers
from mobpred.symbols.codes import changes
from mobpred.symbols.grid import Grid, GridSettings
from mobpred.symbols.period import Period, PeriodSettings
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


def stops(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's stops, over their whole trace. Stays and check-ins are stops as they stand.

    Parameters
    ----------
    fixes
        Anything that `read` takes, with positions.
    **settings
        ``stop_m``, ``stop_minutes``, ``stop_gap_hours``, ``bin_minutes`` and ``silences``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the first fix), ``end`` (the last), and the median ``lat`` and ``lon``.
    """
    chosen = Settings.parse(settings | {"min_coverage": 0})
    table, rules = read_fixes(fixes, chosen, Notes()), PeriodSettings.of(chosen)
    if "lat" not in table.column_names:
        raise MobpredError("Location ids have no stops to find: use `place_sequences`.")
    if rules.silences == "infer" or not rules.bin_minutes or "end" in table.column_names:
        found = (
            Period(replace(person, location=None), rules).stops for person in split_people(table)
        )
        return _as_frame(
            {
                own.user: {
                    "time": own.time_us,
                    "end": own.time_us if own.end_us is None else own.end_us,
                    "lat": own.lat,
                    "lon": own.lon,
                }
                for own in found
            }
        )
    # With the same bins for all, many people go at once, in parts that fit the processor's cache.
    starts = person_starts(table)
    cuts = [*starts[changes(starts // FIXES_AT_ONCE)].tolist(), len(table)]
    return to_frame(
        joined(list(in_threads(lambda ends: _stops_in(table[slice(*ends)], rules), pairwise(cuts))))
    )


def _stops_in(table: pa.Table, settings: PeriodSettings) -> pa.Table:
    time_us, lat, lon = (as_numpy(table[name]) for name in ("time", "lat", "lon"))
    is_new_person = changes(label_numbers(table["user"].chunk(0)))
    is_first = (
        changes(bin_numbers(time_us.view(np.int64), cast(int, settings.bin_minutes)))
        | is_new_person
    )
    if not is_first.all():
        return _stops_in(table.filter(is_first), settings)
    found = find_stops(time_us.view(np.int64), lat, lon, settings, is_new_person)
    columns = {name: table[name].take(found.first) for name in ("user", "time")}
    return pa.table(
        columns | {"end": table["time"].take(found.last), "lat": found.lat, "lon": found.lon}
    )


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
