"""A scikit-learn classifier, fitted for each person on their own earlier moves."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_clock
from mobpred.evaluation.cases import Answers, Cases
from mobpred.evaluation.models.protocol import at_step, blamed
from mobpred.predictors.baselines import toploc
from mobpred.predictors.protocol import History, Ranking, ranked
from mobpred.symbols.codes import lagged

MIN_MOVES = 10  # with fewer, or with one destination, the most frequent places stand in
GROWTH = 1.25  # online, it is fitted again each time the history has grown this much
MAX_LEVELS = 100  # of a one-hot column: its commonest values


@dataclass
class Classifier:
    name: str
    estimator: Any

    def fit(self, training: Sequence[Cases]) -> None:
        """Nothing is shared between people."""

    def answers(self, everyone: Sequence[Cases]) -> Iterator[Answers]:
        for person, cases in enumerate(everyone):
            names, columns = np.append(cases.details.names, [None]), _columns(cases)
            for moves, steps in _rounds(cases):
                with blamed(self.name, at_step(cases, steps[0])):
                    places, chances = self._rank(cases.history, columns, moves, steps)
                yield Answers(person, steps, names[places], chances)

    def _rank(
        self, history: History, columns: pd.DataFrame, moves: np.ndarray, steps: np.ndarray
    ) -> Ranking:
        from sklearn.base import clone  # slow to import

        targets = history.codes[moves + 1]
        if len(moves) < MIN_MOVES or targets.min() == targets.max():
            return Ranking(*(part[steps] for part in toploc(history, MIN_MOVES)))
        places, classes = np.unique(targets, return_inverse=True)
        X, asked = np.split(_matrix(columns, moves, steps), [len(moves)])
        estimator = clone(self.estimator)
        seeds = (
            n
            for n, value in estimator.get_params().items()
            if n.endswith("random_state") and value is None
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # usual for places
            estimator.set_params(**dict.fromkeys(seeds, 0)).fit(X, classes)
        if hasattr(estimator, "predict_proba"):
            chances = estimator.predict_proba(asked)
        elif hasattr(estimator, "decision_function"):  # it gives an order, but no probabilities
            scores = estimator.decision_function(asked)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            return Ranking(
                places[np.argsort(-scores, kind="stable")], np.full(scores.shape, np.nan)
            )
        else:
            chances = 1.0 * (estimator.predict(asked)[:, None] == np.arange(len(places)))
        if chances.shape != (len(steps), len(places)) or not np.isfinite(chances).all():
            raise ValueError("it did not give a probability for each class")
        return ranked(np.where(chances > 0, places, -1), chances, len(places))


def _rounds(cases: Cases) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The moves to fit on, and the steps that are then asked."""
    if cases.history.is_training is not None:
        yield np.flatnonzero(cases.history.is_training[1:]), cases.steps
        return
    ends = [0, MIN_MOVES]
    while ends[-1] <= cases.steps[-1]:
        ends.append(int(ends[-1] * GROWTH))
    for start, end in pairwise(ends):
        if len(steps := cases.steps[(cases.steps >= start) & (cases.steps < end)]):
            yield np.arange(start), steps


def _columns(cases: Cases) -> pd.DataFrame:
    """What is known at each step. Columns of floats are numbers, and the others are categories."""
    history, here = cases.history, cases.history.codes[:-1]
    clock = wall_clock(history.told, len(here))
    angle, waits = clock.minute * (2 * np.pi / 1440), history.told - history.arrivals[:-1]
    columns = {
        "here": here,
        "before": lagged(here + 1),
        "hour": clock.hour,
        "weekday": clock.weekday,
        "sine": np.sin(angle),
        "cosine": np.cos(angle),
        "wait": np.log1p(waits.total_seconds() / 3600),
    }
    return pd.DataFrame(
        columns | {f"context {n}": values[:-1] for n, values in cases.details.context.items()}
    )


def _matrix(columns: pd.DataFrame, moves: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Rows for `moves` and then `steps`, from 0 to 1 by what the moves alone show."""
    parts, rows = [], np.append(moves, steps)
    for _, values in columns.items():
        fitted = values.iloc[moves]
        if values.dtype.kind == "f":
            scaled = (values.iloc[rows] - fitted.min()) / (fitted.max() - fitted.min() or 1)
            parts.append(scaled.clip(0, 1).fillna(0.5))
        else:
            levels = fitted.value_counts().index[:MAX_LEVELS]
            parts.append(levels.get_indexer(values.iloc[rows])[:, None] == np.arange(len(levels)))
    return np.column_stack(parts).astype(float)
