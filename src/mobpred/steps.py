"""The steps from fixes to symbols, each from a DataFrame to a DataFrame."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mobpred.errors import MobpredError
from mobpred.io.people import Person
from mobpred.io.read import Source, read_people
from mobpred.io.schema import Notes
from mobpred.settings import Settings
from mobpred.study.grid import Grid
from mobpred.study.prepared import Prepared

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
        (sampled,) = Grid(person, settings)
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
        prepared = Prepared(person, chosen)
        return {"time": prepared.binned.time_us, "cell": prepared.cells(prepared.cell_sizes_m[0])}

    return _per_person(fixes, chosen, columns)


def stops(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's stops, in their longest well-covered period.

    Parameters
    ----------
    fixes
        Anything that `read` takes, with positions.
    **settings
        ``stop_m``, ``stop_minutes``, ``stop_gap_hours``, ``bin_minutes`` and ``min_coverage``.
        With ``min_coverage=0``, the period is the whole trace.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the first fix), ``end`` (the last), and the median ``lat`` and ``lon``.
    """
    chosen = Settings.parse(settings)

    def columns(person: Person) -> Columns:
        if person.location is not None:
            raise MobpredError("Location ids have no stops to find: use `place_sequences`.")
        prepared = Prepared(person, chosen)
        found, time_us = prepared.stops, prepared.binned.time_us
        return {
            "time": time_us[found.first],
            "end": time_us[found.last],
            "lat": found.lat,
            "lon": found.lon,
        }

    return _per_person(fixes, chosen, columns)


def place_sequences(fixes: Source, **settings: Any) -> pd.DataFrame:
    """Each person's sequence of places, in which no place follows itself.

    Parameters
    ----------
    fixes
        Anything that `read` takes.
    **settings
        Those of `stops`, and ``place_m`` and ``place_min_stops``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``time`` (the arrival) and ``place``, with each person's places numbered from 0.
    """
    chosen = Settings.parse(settings)

    def columns(person: Person) -> Columns:
        visits = Prepared(person, chosen).visits
        return {"time": visits.arrival_us, "place": visits.place}

    return _per_person(fixes, chosen, columns)


def _per_person(
    fixes: Source, settings: Settings, columns: Callable[[Person], Columns]
) -> pd.DataFrame:
    found = {person.user: columns(person) for person in read_people(fixes, [], settings, Notes())}
    parts = list(found.values())
    frame = {"user": pd.array(list(found), "str").repeat([len(part["time"]) for part in parts])}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])
        frame[name] = (
            pd.DatetimeIndex(values.view("M8[us]"), tz="UTC") if name in ("time", "end") else values
        )
    return pd.DataFrame(frame)
