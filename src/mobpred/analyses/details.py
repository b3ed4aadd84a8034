"""What a person's rows say about each visit or time step, beyond its place and its time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mobpred.core.person import Person
from mobpred.predictors.protocol import Details
from mobpred.symbols.cells import grid_cells
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import Period
from mobpred.symbols.zones import local_times


def visit_details(period: Period, zone: str) -> Details:
    visits, ends_us = period.visits, period.departures_us
    return replace(
        _details(period.stops.take(visits.stop), visits.place, period.settings.place_m),
        departures=None if ends_us is None else local_times(ends_us, zone),
        may_repeat=period.settings.repeats == "keep",
    )


def step_details(rows: Person, codes: np.ndarray, size_m: int | None) -> Details:
    cells = replace(rows, location=None) if size_m else rows
    return replace(_details(cells, codes, size_m or 1), are_visits=False, may_repeat=True)


def _context_of(rows: Person) -> dict[str, np.ndarray]:
    """Text in place of its codes, which differ from shard to shard."""
    return {
        name: np.array([*rows.context_labels[name], None], object)[values]
        if name in rows.context_labels
        else values
        for name, values in rows.context.items()
    }


def _details(rows: Person, codes: np.ndarray, size_m: int) -> Details:
    """People share a place if it has the same id, or with no id, if it was first seen in one cell."""
    first = rows.take(np.flatnonzero(first_visits(codes)))
    names = np.arange(len(first.time_us)).astype(object)
    shared = (
        grid_cells(first.lat, first.lon, size_m).astype(object)
        if rows.has_positions
        else names.copy()
    )
    if first.location is not None and rows.location_ids is not None:
        has_id = first.location < len(rows.location_ids)
        ids = rows.location_ids.take(first.location[has_id])
        names[has_id] = shared[has_id] = ids.to_numpy(zero_copy_only=False)
    shared[pd.Index(shared, object).duplicated()] = None
    lat, lon = (rows.lat, rows.lon) if rows.has_positions else (None, None)
    return Details(None, lat, lon, _context_of(rows), names, shared)
