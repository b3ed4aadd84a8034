"""Cuttone et al.'s logistic regressions, for the next place and for exploration."""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows
from mobpred.analyses.scores import EXPLORATION, SCORES, exploration_rows, score_rows
from mobpred.core.settings import Minutes, Section, SeedSettings
from mobpred.predictors import predictors_of
from mobpred.predictors.features import event_features, stop_features
from mobpred.predictors.regressions import MODELS, explores
from mobpred.predictors.task import Task
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import PeriodSettings

FEW_PLACES = 50


class RegressionLimit(Section):
    max_regression_stops: Annotated[int, Field(ge=2)] = 3000


def stops_by_cost(places: np.ndarray) -> int:
    """How many stops at few places would take the regressions as long as these.

    Each refit goes through every earlier stop and every place.
    """
    return math.ceil(len(places) * math.sqrt(max((places.max() + 1) / FEW_PLACES, 1)))


class WindowSettings(Section):
    window_minutes: Minutes = 30


class RegressionSettings(PeriodSettings, SeedSettings, RegressionLimit, WindowSettings):
    pass


def rows(prepared: Prepared, settings: RegressionSettings) -> Rows:
    period = prepared.period(settings)
    if (
        "next_place" not in prepared.tasks(settings)
        or stops_by_cost(period.visits.place) > settings.max_regression_stops
    ):
        return
    # A task of its own: asked for one place, the solver stops early, and may settle a tie otherwise.
    task = prepared.next_place(settings)
    task = replace(task, features=features_of(task, prepared, settings))
    yield from score_rows(
        task, "next_place", predictors_of("regression", "next_place"), None, period.step_minutes
    )
    explored = first_visits(task.codes)[1:]
    rng = np.random.default_rng([settings.seed, abs(int(period.visits.arrival_us[0]))])
    yield from exploration_rows(random_exploration(task.codes, rng), explored, "random")
    for model, names in MODELS.items():
        if task.features.keys() >= set(names):
            yield from exploration_rows(explores(names, task), explored, model)


def features_of(task: Task, prepared: Prepared, settings: Any) -> dict[str, np.ndarray]:
    arrival_us = prepared.period(settings).visits.arrival_us
    return stop_features(task) | event_features(
        prepared.person.events, arrival_us, settings.window_minutes
    )


def random_exploration(places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Guess that the next place is new, at the rate of exploration so far."""
    rate = np.cumsum(first_visits(places)) / np.arange(1, len(places) + 1)
    return (rng.random(len(places)) < rate)[:-1]


ANALYSIS = Analysis(
    rows,
    RegressionSettings,
    SCORES | EXPLORATION,
    needs=("baselines",),
    uses_events=True,
    minutes_per_million_fixes=30,
)
