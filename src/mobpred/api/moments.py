"""The tasks of a forecast for given times, each prepared from nothing but the rows before them."""

import warnings
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from mobpred.analyses.comparison import ComparisonSettings
from mobpred.analyses.horizons import whereabouts
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.tasks import followed_by, presence_task, rows_before
from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.evaluation import splits
from mobpred.predictors.task import Information, Task
from mobpred.symbols.cells import grid_cells
from mobpred.symbols.zones import local_times

FORMS = "`at` is a table with the columns `user` and `time`, or times for everyone"


def tasks_at(
    people: list[Person], at: Any, settings: ComparisonSettings, told: Information, is_chosen: bool
) -> tuple[list[Task], list[Task]]:
    """Those to answer, and those to fit on, which end before anyone's first forecast.

    Unless `known` is chosen, the times are told together only where they look like later rows.
    """
    wanted = _times_by_user(at, [person.user for person in people], settings.timezone)
    cuts_us = _cuts_us(people, wanted, settings)
    fit_us, tasks, training, unused = min(cuts_us.values()), [], [], 0
    for person in sorted(people, key=lambda person: person.user):
        cut_us, own = cuts_us.get(person.user, fit_us), None
        if (history := _history(person, cut_us, settings)) and person.user in wanted:
            unused += int((person.time_us >= cut_us).sum())
            is_listed = isinstance(at, pd.DataFrame) and "user" in at
            is_told = is_listed and _are_like_rows(wanted[person.user], history)
            own = told._replace(known="next_arrival") if is_told and not is_chosen else told
            tasks.append(replace(_asked(history.given(own), wanted[person.user]), aim=settings.aim))
        if person.time_us.searchsorted(fit_us) < person.time_us.searchsorted(cut_us):
            history = _history(person, fit_us, settings)
        if history:
            history = replace(
                history.given(own or told), is_training=np.ones(len(history.codes), bool)
            )
            training.append(cast(Task, history.unseen_from(len(history.codes)).training()))
    if not tasks:
        raise MobpredError("Nobody in `at` has usable rows before the times that are asked for.")
    for count, what in [
        (len(wanted) - len(tasks), "people in `at` have no usable earlier rows, and are left out"),
        (
            unused * (settings.split is None),
            "rows are not used, as they follow the first time in `at`",
        ),
    ]:
        if count:
            warnings.warn(f"{count:,} {what}.", stacklevel=3)
    return tasks, training


def _times_by_user(at: Any, users: list[str], zone: str | None) -> dict[str, np.ndarray]:
    is_table = isinstance(at, pd.DataFrame)
    if is_table and "time" not in at:
        raise MobpredError(f"{FORMS}. This table has no column `time`.")
    given = pd.Series(at["time"] if is_table else at if np.ndim(at) else [at])
    try:
        if given.empty or given.hasnans or pd.api.types.is_numeric_dtype(given):
            raise ValueError
        is_aware = pd.Timestamp(given.iloc[0]).tz is not None
        times = pd.DatetimeIndex(pd.to_datetime(given, format="ISO8601", utc=is_aware))
    except (ValueError, TypeError):
        raise MobpredError(f"{FORMS}. Write each time as in 2024-03-31 18:00.") from None
    if not is_aware:
        times = times.tz_localize(zone or "UTC", np.ones(len(times), bool), "shift_forward")
    time_us = pd.Series(times.as_unit("us").asi8)
    if is_table and "user" in at:
        by_user = time_us.groupby(at["user"].astype(str).to_numpy(), dropna=False)
        return {str(user): np.unique(own) for user, own in by_user}
    return dict.fromkeys(users, np.unique(time_us))


def _cuts_us(
    people: list[Person], wanted: dict[str, np.ndarray], settings: ComparisonSettings
) -> dict[str, int]:
    """By user: their first time that is asked for, or the split if that comes sooner."""
    if splits.column_of(settings.split):
        raise MobpredError(
            "A forecast's `split` is a date or a share. Or pass the training rows alone."
        )
    split_us = splits.cut_us(settings.split, settings.timezone, (p.time_us for p in people))
    return {user: min(own[0], split_us or own[0]) for user, own in wanted.items()}


def _history(person: Person, cut_us: int, settings: ComparisonSettings) -> Task | None:
    rows, rules = rows_before(person, cut_us), settings.model_copy(update={"min_coverage": 0})
    if not len(rows.time_us):
        return None
    prepared = Prepared(rows, settings.timezone)
    has_ids = rows.location is not None and rows.has_positions and settings.task == "next_place"
    if has_ids or _are_exact(rows, settings.cell_m[0]):
        task = presence_task(prepared.period(rules), prepared.zone)
    else:
        task = whereabouts(prepared, rules)
    return task if len(task.codes) else None


def _are_exact(rows: Person, size_m: int) -> bool:
    """Whether rows come at odd times and have ids, or repeat the very same spots, a cell each.

    They then have no noise to remove, and time steps would hide when they came.
    """
    waits_us = np.diff(rows.time_us)
    if not len(waits_us) or np.mean(abs(waits_us / max(np.median(waits_us), 1) - 1) > 0.5) < 0.05:
        return False
    if not rows.has_positions:
        return True
    spots = len(pd.unique(rows.lat + 1j * rows.lon))
    return spots == len(pd.unique(grid_cells(rows.lat, rows.lon, size_m))) < 0.8 * len(waits_us)


def _are_like_rows(time_us: np.ndarray, history: Task) -> bool:
    """Whether the times could be those of the person's later rows. A timetable of our own tells nothing."""
    waits_us, own_us = np.diff(time_us), np.diff(history.time_us)
    if not history.are_visits or len(np.unique(waits_us)) < 4 or not len(own_us):
        return False
    return bool(1 / 4 <= waits_us.mean() / own_us.mean() <= 4)


def _asked(history: Task, time_us: np.ndarray) -> Task:
    """Copies of the last item stand for those that are asked for."""
    copies = history.taken(np.full(len(time_us), len(history.codes) - 1))
    times = local_times(time_us, str(history.arrivals.tz))
    asked = replace(copies, local_times=lambda: times, is_scored=np.ones(len(time_us), bool))
    return followed_by(history, asked)
