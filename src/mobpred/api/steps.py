"""The steps from fixes to symbols, each from a DataFrame to a DataFrame."""

from collections.abc import Callable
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
from mobpred.core.settings import ReadSettings
from mobpred.core.threads import in_threads
from mobpred.io.people import joined, person_starts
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
        data cannot support the step has no rows.
    """
    settings = Settings.parse({"orders": order, "minutes": minutes, "samplings": sampling})

    def columns(person: Person) -> Columns:
        (sampled,) = Grid(person, GridSettings.of(settings)).sequences
        return {"time": person.time_us[sampled.fixes], "cell": sampled.codes}

    return _per_person(fixes, settings, columns)


def cell_sequences(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's grid cell in each time bin of their longest well-covered period.

    Parameters
    ----------
    fixes
        Anything that `read` takes.
    **settings
        ``cell_m``, ``bin_minutes`` and ``min_coverage``, as in docs/settings.md.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` and ``cell``, with each person's cells numbered from 0.
    """
    chosen = Settings.parse(settings)

    def columns(person: Person) -> Columns:
        period = Period(person, PeriodSettings.of(chosen))
        return {"time": period.binned.time_us, "cell": period.cells(period.cell_sizes_m[0])}

    return _per_person(fixes, chosen, columns)


def stops(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's stops, over their whole trace, found on the first fix of each time bin.

    Parameters
    ----------
    fixes
        Anything that `read` takes, with positions.
    **settings
        ``stop_m``, ``stop_minutes``, ``stop_gap_hours`` and ``bin_minutes``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the first fix), ``end`` (the last), and the median ``lat`` and ``lon``.
    """
    chosen = Settings.parse(settings)
    table = read_fixes(fixes, chosen, Notes())
    if "lat" not in table.column_names:
        raise MobpredError("Location ids have no stops to find: use `place_sequences`.")
    starts = person_starts(table)
    # Whole people, in parts that fit the processor's cache, and that threads can share.
    cuts = [*starts[changes(starts // FIXES_AT_ONCE)].tolist(), len(table)]
    parts = in_threads(
        lambda ends: _stops_in(table[slice(*ends)], PeriodSettings.of(chosen)), pairwise(cuts)
    )
    return to_frame(joined(list(parts)))


def _stops_in(table: pa.Table, settings: PeriodSettings) -> pa.Table:
    time_us, lat, lon = (as_numpy(table[name]) for name in ("time", "lat", "lon"))
    is_new_person = changes(label_numbers(table["user"].chunk(0)))
    is_first = changes(bin_numbers(time_us.view(np.int64), settings.bin_minutes)) | is_new_person
    if not is_first.all():
        return _stops_in(table.filter(is_first), settings)
    found = find_stops(time_us.view(np.int64), lat, lon, settings, is_new_person)
    columns = {name: table[name].take(found.first) for name in ("user", "time")}
    return pa.table(
        columns | {"end": table["time"].take(found.last), "lat": found.lat, "lon": found.lon}
    )


def place_sequences(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's places, in their longest well-covered period. No place follows itself.

    Parameters
    ----------
    fixes
        Anything that `read` takes.
    **settings
        Those of `stops`, ``min_coverage``, ``place_m`` and ``place_min_stops``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the arrival) and ``place``, with each person's places numbered from 0.
    """
    chosen = Settings.parse(settings)

    def columns(person: Person) -> Columns:
        visits = Period(person, PeriodSettings.of(chosen)).visits
        return {"time": visits.arrival_us, "place": visits.place}

    return _per_person(fixes, chosen, columns)


def _per_person(
    fixes: Source, settings: ReadSettings, columns: Callable[[Person], Columns]
) -> pd.DataFrame:
    found = {person.user: columns(person) for person in read_people(fixes, None, settings, Notes())}
    parts = list(found.values())
    frame = {"user": pd.array(list(found), "str").repeat([len(part["time"]) for part in parts])}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        frame[name] = (
            pd.DatetimeIndex(values.view("M8[us]"), tz="UTC") if name == "time" else values
        )
    return pd.DataFrame(frame)
