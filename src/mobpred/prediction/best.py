"""The `best` model: strictly online, from shared starting weights that each person then adapts.

`mobpred.study.training` fits the starting weights, and says on whom.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np

from mobpred.prediction import _choice
from mobpred.prediction.clock import Clock
from mobpred.prediction.questions import (
    Choices,
    destination_choices,
    exploration_choices,
    stay_choices,
)

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# How far, as a variance, one person's weights are expected to lie from the shared ones.
SPREAD = {"stay": 0.03, "destination": 0.01, "exploration": 0.01}
EXPLORATION_THRESHOLD = 0.3  # for F1, a rare class is worth predicting well below one half
STEPS_AT_ONCE = 100_000  # bounds the memory of the destinations' features
_UNSEEN: ContextVar[str | None] = ContextVar("unseen", default=None)


def best_guesses(codes: np.ndarray, clock: Clock | None) -> np.ndarray:
    """Guesses of `codes[1:]`: stay, unless one destination is likelier."""
    guesses = codes[:-1].copy()
    staying = _Learner("stay", clock).chances(stay_choices(codes, clock))[:, 0]
    # Someone who has never stayed, as in a sequence of places, is not expected to.
    staying[~np.logical_or.accumulate(np.append(False, codes[1:-1] == codes[:-2]))] = 0
    # Destinations matter where a move is likely, and are learnt from where one came about.
    asked = np.flatnonzero((staying < 0.5) | (codes[1:] != codes[:-1]))
    learner = _Learner("destination", clock)
    for start in range(0, len(asked), STEPS_AT_ONCE):
        steps = asked[start : start + STEPS_AT_ONCE]
        choices, places = destination_choices(codes, clock, steps)
        chance = learner.chances(choices)
        moves = (1 - staying[steps]) * chance.max(axis=1) > staying[steps]
        guesses[steps[moves]] = places[moves, chance[moves].argmax(axis=1)]
    return guesses


def exploration_questions(places: np.ndarray, clock: Clock, from_home: np.ndarray) -> Choices:
    destinations, _ = destination_choices(places, clock, np.arange(len(places) - 1))
    unforeseen = 1 - _Learner("destination", clock).chances(destinations).sum(axis=1)
    return exploration_choices(places, clock, unforeseen, from_home)


def best_exploration(places: np.ndarray, clock: Clock, from_home: np.ndarray) -> np.ndarray:
    """Whether each of `places[1:]` will be new."""
    choices = exploration_questions(places, clock, from_home)
    return _Learner("exploration", clock).chances(choices)[:, 0] > EXPLORATION_THRESHOLD


@contextmanager
def unseen(user: str | None) -> Iterator[None]:
    """Start from weights that were not fitted on this StudentLife person."""
    token = _UNSEEN.set(user)
    try:
        yield
    finally:
        _UNSEEN.reset(token)


def weights_name(question: str, is_timed: bool, without: str | None = None) -> str:
    return (
        question + ("" if is_timed else ", no clock") + (f", without {without}" if without else "")
    )


@cache
def shared_weights() -> dict[str, list[float]]:
    return json.loads(WEIGHTS_FILE.read_text())


class _Learner:
    def __init__(self, question: str, clock: Clock | None) -> None:
        shared, is_timed = shared_weights(), clock is not None
        for_all = shared[weights_name(question, is_timed)]
        self.weights = np.array(
            shared.get(weights_name(question, is_timed, _UNSEEN.get()), for_all)
        )
        self.spread = SPREAD[question] * np.eye(len(self.weights))

    def chances(self, choices: Choices) -> np.ndarray:
        return _choice.chances(*choices, self.weights, self.spread)
