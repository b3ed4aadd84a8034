"""The `best` model, in three stages: the sequence, the visits, and the user's own columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import cast

import numpy as np

from mobpred.datasets import dataset_named
from mobpred.predictors import context, sequence, visits
from mobpred.predictors.protocol import Predictor, Ranking
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights, held_out_weights, shared_weights
from mobpred.symbols.spaces import NOWHERE, Places

CORRECTED_PLACES = 32


@dataclass(frozen=True, eq=False)
class Best(Predictor):
    name: str = "best"
    description: str = "a model that learns which kinds of evidence to trust"
    rank_steps: None = None  # type: ignore[assignment]
    weights: Mapping[str, Weights] = field(default_factory=dict)  # by user, if not the shared ones
    cohort: visits.Cohort | None = None

    def weights_for(self, task: Task) -> Weights:
        return self.weights.get(task.user) or shared_weights()

    def fit(self, tasks: Sequence[Task]) -> "Best":
        if not tasks[0].are_visits:
            return self
        return replace(self, cohort=visits.fit(sorted(tasks, key=_content), self.weights_for))

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        steps, weights = task.last_known(targets), self.weights_for(task)
        first, wanted = (0, CORRECTED_PLACES) if task.context else (steps.min(), top)
        if task.are_visits:
            ranking = visits.rank(task, weights, self.cohort, first, wanted)
        else:
            ranking = sequence.rank(task, weights, wanted)
        if task.context:
            ranking = context.corrected(ranking, task.codes, task.context, top)
        places, chances, _ = ranking.at(steps)
        if not self.cohort:
            return Ranking(places, chances)
        own, others = cast(Places, task.space), self.cohort.crowd.places
        keys = np.concatenate([own.keys, others.keys, [NOWHERE]])
        return Ranking(keys[places], chances, others)

    def explores(self, task: Task) -> np.ndarray:
        """Whether each next place will be new."""
        return sequence.explores(task, self.weights_for(task))


def _content(task: Task) -> list[bytes]:
    """Puts people in an order that their names do not change, as a fit draws from them at random."""
    keys = cast(Places, task.space).keys
    return [np.ascontiguousarray(part).tobytes() for part in (task.arrivals.asi8, task.codes, keys)]


BEST = Best()
PREDICTORS = [BEST]


@cache
def best_for(dataset: str | None) -> Best:
    """Nobody is scored by weights that have seen them, so a data set may bring its own."""
    file = dataset_named(dataset).weights
    return Best(weights=held_out_weights(file)) if file else BEST
