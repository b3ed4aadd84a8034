"""Builds tasks from a person's rows: their visits, their cells, and their samples on the grid."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from mobpred.core.person import Person
from mobpred.core.units import DAY_US, MINUTE_US
from mobpred.predictors.task import Task
from mobpred.symbols.bins import first_in_bins
from mobpred.symbols.codes import encode, first_visits, run_ages
from mobpred.symbols.grid import Sampled
from mobpred.symbols.period import Period
from mobpred.symbols.spaces import Cells, Places, Space
from mobpred.symbols.timeline import USUAL_STEP_MINUTES
from mobpred.symbols.zones import local_times

AS_THEY_STAND = {"repeats": "keep", "positions": "check-ins", "silences": "infer"}
LONGEST_STAY_US = 366 * DAY_US  # a stay with no end yet may be written to end in the year 9999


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


def presence_task(period: Period, zone: str) -> Task:
    """Where the person was as time passed, by place: at each row, or at each time step of a stay."""
    kept = period.settings.model_copy(update=AS_THEY_STAND)
    visits = visit_task(Period(period.person, kept), zone)
    minutes = kept.bin_minutes or USUAL_STEP_MINUTES
    time_us, step_us = visits.time_us, minutes * MINUTE_US
    items = np.arange(len(time_us))
    if visits.ends is not None:
        ends_us = (visits.ends.as_unit("us").asi8 - 1).clip(time_us, time_us + LONGEST_STAY_US)
        items = np.repeat(items, ends_us // step_us - time_us // step_us + 1)
        time_us = np.maximum(
            (time_us[items] // step_us + run_ages(items)) * step_us, time_us[items]
        )
        visits = replace(visits, are_visits=False, step_minutes=minutes, ends=None)
    first = first_in_bins(time_us, minutes)
    return replace(
        visits.taken(items[first]), local_times=lambda: local_times(time_us[first], zone)
    )


def followed_by(history: Task, later: Task) -> Task:
    """One task, in which the items of `later` are guessed from those of `history` alone."""

    def both(name: str) -> Any:
        own, other = getattr(history, name), getattr(later, name)
        return None if own is None or other is None else np.append(own, other)

    first, second, count = cast(Any, history.space), cast(Any, later.space), len(history.codes)
    keys = np.append(first.keys[history.codes], second.keys[later.codes])
    codes, times = (
        encode(keys),
        history.arrivals.append(later.arrivals.tz_convert(history.arrivals.tz)),
    )
    if isinstance(first, Places):
        space: Space = Places.joined([first, second])
    else:
        space = replace(
            first, lat=np.append(first.lat, second.lat), lon=np.append(first.lon, second.lon)
        )
        space = space.taken(first_visits(encode(space.keys)))
    is_later = np.arange(len(codes)) >= count
    return replace(
        history,
        codes=codes,
        local_times=lambda: times,
        space=space,
        information=later.information,
        aim=later.aim,
        lat=both("lat"),
        lon=both("lon"),
        ends=None if history.ends is None else history.ends.append(times[count:]),
        columns={
            name: np.append(values, later.columns[name]) for name, values in history.columns.items()
        },
        is_training=~is_later,
        is_scored=np.append(np.zeros(count, bool), later.is_scored),  # type: ignore[arg-type]
    ).unseen_from(count)


def rows_before(person: Person, cut_us: int) -> Person:
    """What was known just before that moment. A stay that was under way ends there."""
    rows = person.take(is_before := person.time_us < cut_us)
    return replace(
        rows,
        end_us=None if rows.end_us is None else np.minimum(rows.end_us, cut_us - 1),
        trajectory=None if person.trajectory is None else person.trajectory[is_before],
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
