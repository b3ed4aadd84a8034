"""Builds tasks from a person's rows: their visits, their cells, and their samples on the grid."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mobpred.core.person import Person
from mobpred.predictors.task import Task
from mobpred.symbols.bins import first_in_bins
from mobpred.symbols.codes import encode, first_visits
from mobpred.symbols.grid import Sampled
from mobpred.symbols.period import Period
from mobpred.symbols.spaces import Cells, Places
from mobpred.symbols.zones import local_times


def visit_task(period: Period, zone: str) -> Task:
    visits, ends_us = period.visits, period.departures_us
    rows = replace(period.stops.take(visits.stop), time_us=visits.arrival_us)
    return Task(
        visits.place,
        lambda: local_times(rows.time_us, zone),
        space=Places.first_seen_at(rows.take(first_visits(visits.place)), period.settings.place_m),
        are_visits=True,
        may_repeat=period.settings.repeats == "keep",
        ends=None if ends_us is None else local_times(ends_us, zone),
        **_details(rows),
    )


def cell_task(period: Period, zone: str, size_m: int | None, minutes: int) -> Task:
    """With no size, the location ids are the cells."""
    kept = first_in_bins(period.binned.time_us, minutes)
    rows, codes = period.binned.take(kept), encode(period.cells(size_m)[kept])
    first = rows.take(first_visits(codes))
    return Task(
        codes,
        lambda: local_times(rows.time_us, zone),
        space=Cells(first.lat, first.lon, size_m) if size_m else Places.first_seen_at(first, 1),
        step_minutes=minutes,
        is_scored=by_item(period.scored(rows.time_us, minutes)),
        **_details(rows),
    )


def sample_task(rows: Person, sampled: Sampled, zone: Callable[[], str]) -> Task:
    """`rows` are the sampled fixes. The bounds need no time zone, which is slow to look up."""
    task = Task(
        sampled.codes,
        lambda: local_times(rows.time_us, zone()),
        step_minutes=sampled.minutes,
        **_details(rows),
    )
    if sampled.order is not None:
        first = task.first_items
        task.space = Cells(rows.lat[first], rows.lon[first], order=sampled.order)
    return task


def sampled_rows(person: Person, sampled: Sampled) -> Person:
    rows = replace(person, context={}).take(sampled.fixes)
    return replace(rows, time_us=np.maximum.accumulate(rows.time_us))  # trajectories may overlap


def by_item(by_step: np.ndarray | None) -> np.ndarray | None:
    return None if by_step is None else np.append(False, by_step)


def _details(rows: Person) -> dict[str, Any]:
    """Columns of text get their text, as its codes differ from shard to shard."""
    columns = {
        name: np.array([*rows.context_labels[name], None], object)[values]
        if name in rows.context_labels
        else values
        for name, values in rows.context.items()
    }
    positions = {"lat": rows.lat, "lon": rows.lon} if rows.has_positions else {}
    return {"user": rows.user, "columns": columns, **positions}
