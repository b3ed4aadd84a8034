"""A scikit-learn classifier, fitted for each person on their own earlier moves."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_clock
from mobpred.evaluation.models.blame import at_step, blamed
from mobpred.predictors.baselines import toploc
from mobpred.predictors.protocol import Ranking, ranked, stacked
from mobpred.predictors.task import Task
from mobpred.symbols.codes import lagged

MIN_MOVES = 10  # with fewer, or with one destination, the most frequent places stand in
AMPLE_MOVES = 200  # a classifier that fails on this many, evenly spread, does not lack data
GROWTH = 1.25  # online, it is fitted again each time the history has grown this much
MAX_LEVELS = 100  # of a one-hot column: its commonest values


@dataclass(eq=False)
class Classifier:
    name: str
    estimator: Any
    remembers = False

    def fit(self, tasks: Sequence[Task]) -> "Classifier":
        """Nothing is shared between people."""
        return self

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        columns, stand_in, parts, is_refused = _columns(task), toploc(task, MIN_MOVES), [], False
        for moves, items in _rounds(task, targets):
            parts.append(stand_in.at(task.last_known(items)))
            following, is_refused = task.codes[moves], False
            if len(moves) >= MIN_MOVES and following.min() < following.max():
                X, asked = np.split(_matrix(columns, moves - 1, items - 1), [len(moves)])
                with blamed(self.name, at_step(task, items[0])):
                    try:
                        parts[-1] = self._rank(X, following, asked)
                    except ValueError:  # such as fewer moves than folds or neighbours
                        ample = np.arange(max(AMPLE_MOVES, len(X)))
                        self._rank(X[ample % len(X)], ample % 2, asked)  # raises any other fault
                        is_refused = True
        if is_refused:
            warnings.warn(
                f"For some people the model {self.name} could not be fitted even on all their "
                "earlier moves, as there were too few of them, so `toploc` answered in its place.",
                stacklevel=1,
            )
        return stacked(parts)

    def _rank(self, X: np.ndarray, following: np.ndarray, asked: np.ndarray) -> Ranking:
        from sklearn.base import clone  # slow to import

        places, classes = np.unique(following, return_inverse=True)
        estimator = clone(self.estimator)
        seeds = (
            n
            for n, value in estimator.get_params().items()
            if n.endswith("random_state") and value is None
        )
        with warnings.catch_warnings():  # rare classes are usual for places
            warnings.filterwarnings("ignore", "The number of unique classes|The least populated")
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
        if chances.shape != (len(asked), len(places)) or not np.isfinite(chances).all():
            raise ValueError("it did not give a probability for each class")
        return ranked(np.where(chances > 0, places, -1), chances, len(places))


def _rounds(task: Task, targets: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The items to fit on, and the targets that are then asked."""
    steps, items = task.last_known(targets), np.arange(1, len(task.codes))
    items = items[task.last_known(items) >= 0]
    if task.is_training is not None:
        yield items[task.is_training[items]], targets
        return
    ends = [0, MIN_MOVES]
    while ends[-1] <= steps[-1]:
        ends.append(int(ends[-1] * GROWTH))
    for start, end in pairwise(ends):
        if len(asked := targets[(steps >= start) & (steps < end)]):
            yield items[items <= start], asked


def _columns(task: Task) -> pd.DataFrame:
    """Row i is what is known for item i + 1. Floats are numbers, and the others are categories."""
    steps = task.last_known(np.arange(1, len(task.codes))).clip(0)
    here, told = task.codes[steps], task.arrivals[1:] if task.is_ahead else task.told
    clock = wall_clock(told, len(here))
    angle, waits = clock.minute * (2 * np.pi / 1440), told - task.arrivals[steps]
    columns = {
        "here": here,
        "before": lagged(task.codes + 1)[steps],
        "hour": clock.hour,
        "weekday": clock.weekday,
        "sine": np.sin(angle),
        "cosine": np.cos(angle),
        "wait": np.log1p(waits.total_seconds() / 3600),
    }
    return pd.DataFrame(
        columns | {f"context {n}": values[steps] for n, values in task.context.items()}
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
