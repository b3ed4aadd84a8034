"""Cuttone et al.'s logistic regressions, for the next place and for exploration."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows
from mobpred.analyses.scores import EXPLORATION, SCORES, exploration_rows, score_rows
from mobpred.core.settings import Minutes, Section, SeedSettings
from mobpred.evaluation.task import Task
from mobpred.predictors.features import event_features
from mobpred.predictors.regressions import MODELS, explores
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import PeriodSettings


class RegressionLimit(Section):
    max_regression_stops: Annotated[int, Field(ge=2)] = 3000


class WindowSettings(Section):
    window_minutes: Minutes = 30


class RegressionSettings(PeriodSettings, SeedSettings, RegressionLimit, WindowSettings):
    pass


def rows(prepared: Prepared, settings: RegressionSettings) -> Rows:
    period = prepared.period(settings)
    if (
        "next_place" not in prepared.tasks(settings)
        or len(period.visits.place) > settings.max_regression_stops
    ):
        return
    around = event_features(
        prepared.person.events, period.visits.arrival_us, settings.window_minutes
    )
    features = prepared.stop_features(settings) | around
    history = replace(prepared.next_place(settings).history, features=features)
    yield from score_rows(Task(history), "next_place", "regression", None, period.step_minutes)
    explored = first_visits(history.codes)[1:]
    rng = np.random.default_rng([settings.seed, abs(int(period.visits.arrival_us[0]))])
    yield from exploration_rows(random_exploration(history.codes, rng), explored, "random")
    for model, names in MODELS.items():
        if features.keys() >= set(names):
            yield from exploration_rows(explores(names, history), explored, model)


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
