"""The `best` model: strictly online, from shared starting weights that each person then adapts."""

from typing import cast

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors import _choice
from mobpred.predictors.protocol import History, Predictor, Ranking, ranked
from mobpred.predictors.questions import (
    Choices,
    destination_choices,
    exploration_choices,
    stay_choices,
)
from mobpred.predictors.weights import Weights, weights_for

# How far, as a variance, one person's weights are expected to lie from the shared ones.
SPREAD = {"stay": 0.03, "destination": 0.01, "exploration": 0.01}
EXPLORATION_THRESHOLD = 0.3  # for F1, a rare class is worth predicting well below one half
STEPS_AT_ONCE = 100_000  # bounds the memory of the destinations' features


def rank(history: History, top: int) -> Ranking:
    """Staying here, and the likely destinations."""
    codes, clock, weights = history.codes, history.clock, weights_for(history)
    staying = _Learner("stay", weights).chances(stay_choices(codes, clock))[:, 0]
    # Someone who has never stayed, as in a sequence of places, is not expected to.
    staying[~np.logical_or.accumulate(np.append(False, codes[1:-1] == codes[:-2]))] = 0
    found = ranked(codes[:-1, None], staying[:, None], top)
    # Destinations matter where one could be ranked, and are learnt from where a move came about.
    asked = np.flatnonzero((top > 1) | (staying < 0.5) | (codes[1:] != codes[:-1]))
    learner = _Learner("destination", weights)
    for start in range(0, len(asked), STEPS_AT_ONCE):
        steps = asked[start : start + STEPS_AT_ONCE]
        choices, places = destination_choices(codes, clock, steps)
        going = (1 - staying[steps, None]) * learner.chances(choices)
        found.places[steps], found.chances[steps] = ranked(
            np.column_stack([codes[steps], places]), np.column_stack([staying[steps], going]), top
        )
    return found


def exploration_questions(history: History, weights: Weights) -> Choices:
    places, clock = history.codes, cast(Clock, history.clock)
    destinations, _ = destination_choices(places, clock, np.arange(len(places) - 1))
    unforeseen = 1 - _Learner("destination", weights).chances(destinations).sum(axis=1)
    from_home = history.features.get("d_from_home", np.zeros(len(places)))
    return exploration_choices(places, clock, unforeseen, from_home)


def explores(history: History) -> np.ndarray:
    """Whether each next place will be new."""
    weights = weights_for(history)
    chances = _Learner("exploration", weights).chances(exploration_questions(history, weights))
    return chances[:, 0] > EXPLORATION_THRESHOLD


class _Learner:
    def __init__(self, question: str, weights: Weights) -> None:
        self.weights = np.array(weights[question])
        self.spread = SPREAD[question] * np.eye(len(self.weights))

    def chances(self, choices: Choices) -> np.ndarray:
        return _choice.chances(*choices, self.weights, self.spread)


PREDICTORS = [
    Predictor("best", "a learning model of whether someone stays and where they go", rank)
]
