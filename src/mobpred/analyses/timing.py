"""When a person is predictable: by the time of the week, and in periods. All history stays in place."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Annotated, Any, cast

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import WeightSettings
from mobpred.core.clock import Clock
from mobpred.core.rows import LABEL
from mobpred.core.settings import listed
from mobpred.core.tables import COUNT, numbers
from mobpred.evaluation.learning import expected_by_rotation, expected_by_trend
from mobpred.evaluation.scoring import score
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.baselines import trivial_guess
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.period import PeriodSettings

SLOT_HOURS = 3
MIN_PREDICTIONS = 5  # in each of two periods
SCORE = {"predictions": COUNT, **numbers("accuracy", "expected")}
TABLES = {
    "person_week": per_person(task=LABEL, weekday=COUNT, hour=COUNT, **SCORE),
    "person_periods": per_person(task=LABEL, periods=LABEL, model=LABEL, period=LABEL, **SCORE),
}


def _weekend_or_date(value: Any) -> str:
    if (text := str(value).lower()) in ("weekend", "weekends"):
        return "weekend"
    try:
        return date.fromisoformat(text.removesuffix(" 00:00:00")).isoformat()
    except ValueError:
        raise ValueError("give `weekend`, or a date such as 2024-03-31") from None


class TimingSettings(PeriodSettings, WeightSettings):
    periods: Annotated[
        list[Annotated[str, BeforeValidator(_weekend_or_date)]],
        BeforeValidator(lambda value: [value] if isinstance(value, date) else listed(value)),
        AfterValidator(lambda values: list(dict.fromkeys(["weekend", *values]))),
    ] = ["weekend"]  # which is always first


def rows(prepared: Prepared, settings: TimingSettings) -> Rows:
    """A step belongs to the local time of the item that is predicted."""
    best = best_for(settings.dataset)
    for name, task in prepared.tasks(settings).items():
        clock = Clock(*(part[task.targets] for part in cast(Clock, task.clock)))
        hits, slots_a_day = score(best, task).hits, 24 // SLOT_HOURS
        slots = clock.weekday * slots_a_day + clock.hour // SLOT_HOURS
        for slot, means in _scores(slots, hits, expected_by_trend(hits)).items():
            when = {"weekday": slot // slots_a_day, "hour": slot % slots_a_day * SLOT_HOURS}
            yield "person_week", {"task": name, **when, **means}
        for model in (ALL_PREDICTORS[trivial_guess(name, settings.repeats)], best):
            for row in _periods(task, model, clock, settings.periods):
                yield "person_periods", {"task": name, "model": model.name, **row}


def _periods(
    task: Task, model: Model, clock: Clock, periods: list[str]
) -> Iterator[dict[str, Any]]:
    hits, by_rotation = score(model, task).hits, cache(lambda: expected_by_rotation(task, model))
    for each in periods:
        is_weekly = each == "weekend"
        is_in = clock.weekday >= 5 if is_weekly else clock.day >= np.datetime64(each).astype(int)
        if np.bincount(is_in, minlength=2).min() >= MIN_PREDICTIONS:
            expected = expected_by_trend(hits, is_in) if is_weekly else by_rotation()
            names = ("weekdays", "weekends") if is_weekly else ("before", "after")
            for name, means in zip(names, _scores(is_in, hits, expected).values(), strict=True):
                yield {"periods": each, "period": name, **means}


def _scores(
    parts: np.ndarray, hits: np.ndarray, expected: np.ndarray
) -> dict[int, dict[str, float]]:
    counts, right, usual = (
        np.bincount(parts, weights).tolist() for weights in (None, hits, expected)
    )
    return {
        part: {
            "predictions": count,
            "accuracy": right[part] / count,
            "expected": usual[part] / count,
        }
        for part, count in enumerate(counts)
        if count
    }


ANALYSIS = Analysis(
    rows,
    TimingSettings,
    TABLES,
    needs=("best",),
    minutes_per_million_fixes=10,
    asked_by=("periods",),
)
