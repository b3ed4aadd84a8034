"""Each person's predictability beside the field's usual measures: in all, and week by week."""

from typing import Any, NamedTuple, cast

import numpy as np

from mobpred.analyses.best import BestSettings
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.core.clock import Clock
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, TEXT, numbers
from mobpred.core.units import DAY_US, HOUR_US, MINUTE_US
from mobpred.evaluation.ceiling import ceiling, has_ceiling
from mobpred.evaluation.learning import learning_within_moves
from mobpred.evaluation.scoring import score
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.codes import first_visits
from mobpred.symbols.earth import RADIUS_M, distances_m, unit_vectors
from mobpred.symbols.period import Period

WEEK_US = 7 * DAY_US
NIGHT_US = 6 * HOUR_US  # from midnight
LEAST_WEEK_DAYS = 3.5  # a shorter last week would say more of its weekdays than of itself
MEASURES = {
    **numbers("days", "accounted"),
    **dict.fromkeys(["visits", "places"], COUNT),
    **numbers("new_places_per_week", "home_share", "place_entropy_bits"),
    **numbers("radius_of_gyration_m", "km_per_day", "next_place", "next_cell"),
}
ADJUSTED, CEILINGS = "next_place_adjusted", ("next_place_ceiling", "next_cell_ceiling")
TABLES = {
    "measures": per_person(**MEASURES, **numbers(*CEILINGS)),
    "weekly": per_person(week=COUNT, start=TEXT, **MEASURES, **numbers(ADJUSTED)),
    "alternate_weeks": per_person(weeks=LABEL, **MEASURES, **numbers(ADJUSTED)),
}
Columns = dict[str, np.ndarray]


class Weeks(NamedTuple):
    """A person's weeks start at the local midnight before their first row."""

    edges_us: np.ndarray
    first_day: int  # since 1970, by the local clock
    parts: np.ndarray  # which weeks are in each part: all, the odd ones and the even ones

    def totals(self, time_us: np.ndarray, amounts: Any = None) -> np.ndarray:
        return self.pooled(np.bincount(self.of(time_us), amounts, len(self.edges_us) - 1))

    def of(self, time_us: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges_us[1:-1], time_us, "right")

    def pooled(self, by_week: np.ndarray) -> np.ndarray:
        """The parts' sums, and then each week. Every measure is worked out for all of them at once."""
        return np.concatenate([self.parts @ by_week, by_week])


def rows(prepared: Prepared, settings: BestSettings) -> Rows:
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    if not period.qualifies or not len(period.visits.place):
        yield "measures", dict.fromkeys(TABLES["measures"].names[1:])
        return
    best, visits = best_for(settings.dataset), prepared.next_place(settings)
    clock = cast(Clock, visits.clock)
    local_us = clock.day.astype(np.int64) * DAY_US + clock.minute.astype(np.int64) * MINUTE_US
    ends_us = _ends_us(period)
    weeks = _weeks(period, int(local_us[0]), ends_us)
    with np.errstate(invalid="ignore", divide="ignore"):  # a measure of nothing is NaN
        found = _on_places(period, visits, weeks, local_us, ends_us) | _on_hits(tasks, best, weeks)
    columns = (values.tolist() for values in found.values())
    whole, odd, even, *each = (
        dict(zip(found, row, strict=True)) for row in zip(*columns, strict=True)
    )
    del whole[ADJUSTED]  # over all weeks, it equals the accuracy
    yield "measures", whole | {name: _ceiling(tasks, name, best) for name in CEILINGS}
    kept = [
        (at, row) for at, row in enumerate(each) if row["places"] and row["days"] >= LEAST_WEEK_DAYS
    ]
    for at, row in kept:
        start = str(np.datetime64(weeks.first_day + 7 * at, "D"))
        yield "weekly", {"week": at + 1, "start": start, **row}
    if len({at % 2 for at, _ in kept}) == 2:
        yield "alternate_weeks", {"weeks": "odd", **odd}
        yield "alternate_weeks", {"weeks": "even", **even}


def _ends_us(period: Period) -> np.ndarray | None:
    """A location id that a clock took holds until the next. Check-ins have no length."""
    if (ends_us := period.departures_us) is None and period.kind == "fixes":
        return np.append(period.visits.arrival_us[1:], period.person.time_us[period.rows][-1])
    return ends_us


def _weeks(period: Period, first_local_us: int, ends_us: np.ndarray | None) -> Weeks:
    arrival_us, time_us = int(period.visits.arrival_us[0]), period.person.time_us[period.rows]
    offset_us = first_local_us - arrival_us // MINUTE_US * MINUTE_US
    start_us = int(time_us[0])
    end_us = time_us[-1] if ends_us is None else max(time_us[-1], ends_us[-1])
    first_day = (start_us + offset_us) // DAY_US
    inner_us = np.arange(first_day * DAY_US - offset_us + WEEK_US, end_us, WEEK_US)
    number = np.arange(1, len(inner_us) + 2)
    parts = np.array([number > 0, number % 2, 1 - number % 2], float)
    return Weeks(np.concatenate([[start_us], inner_us, [end_us]]), first_day, parts)


def _on_places(
    period: Period, visits: Task, weeks: Weeks, local_us: np.ndarray, ends_us: np.ndarray | None
) -> Columns:
    place, arrival_us = visits.codes, period.visits.arrival_us
    days = np.diff(weeks.edges_us) / DAY_US
    known_us = weeks.pooled(np.diff(_known_by(period, weeks.edges_us)))
    counts = _by_place(weeks, arrival_us, place, None)
    spent, unknown = counts, np.full(len(counts), np.nan)
    home_share = unknown
    if ends_us is not None:
        spent = _time_by_place(period, weeks, ends_us)
        if (home := _home(period, local_us, ends_us)) is not None:
            home_share = spent[:, home] / known_us
    shares = spent / spent.sum(axis=1, keepdims=True)
    is_later = arrival_us >= weeks.edges_us[1]  # in the first week, every place is new
    later_weeks = weeks.pooled(np.append(0, days[1:]) / 7)
    found = {
        "days": weeks.pooled(days),
        "accounted": known_us / weeks.pooled(days) / DAY_US,
        "visits": counts.sum(axis=1),
        "places": np.count_nonzero(counts + spent, axis=1),
        "new_places_per_week": weeks.totals(arrival_us, first_visits(place) & is_later)
        / later_weeks,
        "home_share": home_share,
        "place_entropy_bits": -(shares * np.log2(shares + (shares == 0))).sum(axis=1),
    }
    if visits.lat is None:
        return found | dict.fromkeys(["radius_of_gyration_m", "km_per_day"], unknown)
    points = unit_vectors(visits.lat, cast(np.ndarray, visits.lon))[visits.first_items]
    hops_m = distances_m(points[place[:-1]], points[place[1:]])
    return found | {
        "radius_of_gyration_m": _radius_of_gyration_m(points, shares).round(),
        "km_per_day": (weeks.totals(arrival_us[1:], hops_m) / 1000 / found["days"]).round(2),
    }


def _known_by(period: Period, time_us: np.ndarray) -> np.ndarray:
    """A clock that stands still in the gaps."""
    starts_us, ends_us = period.gaps_us
    if not len(starts_us):
        return time_us
    gap = np.searchsorted(starts_us, time_us, "right")
    lost_us = np.append(0, np.cumsum(ends_us - starts_us))[gap]
    return time_us - lost_us + np.maximum(ends_us[gap - 1] - time_us, 0) * (gap > 0)


def _by_place(weeks: Weeks, time_us: np.ndarray, place: np.ndarray, amounts: Any) -> np.ndarray:
    """Totals, as parts × places."""
    shape = len(weeks.edges_us) - 1, int(place.max()) + 1
    cells = np.bincount(weeks.of(time_us) * shape[1] + place, amounts, shape[0] * shape[1])
    return weeks.pooled(cells.reshape(shape))


def _time_by_place(period: Period, weeks: Weeks, ends_us: np.ndarray) -> np.ndarray:
    """A visit is cut where a week ends, and its gaps do not count."""
    arrival_us, (first_us, last_us) = period.visits.arrival_us, weeks.edges_us[[0, -1]]
    cuts_us = np.sort(np.concatenate([arrival_us, weeks.edges_us]))
    visit = np.maximum(np.searchsorted(arrival_us, cuts_us[:-1], "right") - 1, 0)
    since_us, until_us = (
        _known_by(period, each.clip(arrival_us[visit], ends_us[visit]).clip(first_us, last_us))
        for each in (cuts_us[:-1], cuts_us[1:])
    )
    return _by_place(weeks, cuts_us[:-1], period.visits.place[visit], until_us - since_us)


def _home(period: Period, local_us: np.ndarray, ends_us: np.ndarray) -> int | None:
    """Where most nights are spent. A visit that is mostly gaps counts for that much less."""
    arrival_us = period.visits.arrival_us
    lengths_us = ends_us - arrival_us
    days, times_us = np.divmod([local_us, local_us + lengths_us], DAY_US)
    before_us, after_us = days * NIGHT_US + np.minimum(times_us, NIGHT_US)
    known = (_known_by(period, ends_us) - _known_by(period, arrival_us)) / np.maximum(lengths_us, 1)
    nights_us = np.bincount(period.visits.place, (after_us - before_us) * known)
    return int(nights_us.argmax()) if nights_us.any() else None


def _radius_of_gyration_m(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    centres = shares @ points
    cosines = centres @ points.T / np.linalg.norm(centres, axis=1, keepdims=True)
    return RADIUS_M * np.sqrt((shares * np.arccos(cosines.clip(-1, 1)) ** 2).sum(axis=1))


def _on_hits(tasks: dict[str, Task], best: Model, weeks: Weeks) -> Columns:
    """A guess belongs to the week of the visit or the time step that was guessed."""
    nothing = np.full(len(weeks.parts) + len(weeks.edges_us) - 1, np.nan)
    found = dict.fromkeys(["next_place", "next_cell", ADJUSTED], nothing)
    for name, task in tasks.items():
        hits, time_us = score(best, task).hits, task.arrivals.asi8[task.targets]
        guesses = weeks.totals(time_us)
        found[name] = weeks.totals(time_us, hits) / guesses
        if name == "next_place":
            learning = weeks.totals(time_us, learning_within_moves(task, hits)) / guesses
            found[ADJUSTED] = (found[name] - learning).clip(0, 1)
    return found


def _ceiling(tasks: dict[str, Task], column: str, best: Model) -> float | None:
    task = tasks.get(column.removesuffix("_ceiling"))
    return ceiling(task, best).estimate if task and has_ceiling(task) else None


ANALYSIS = Analysis(rows, BestSettings, TABLES, needs=("best",), minutes_per_million_fixes=1)
