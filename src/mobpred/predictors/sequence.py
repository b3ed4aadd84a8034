"""What the order of places and the clock foretell: the first stage of `best`.

One model says where a move would lead. A second mixes that with the evidence of many contexts. Both
are strictly online, from shared starting weights that each person then adapts.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.evidence.contexts import next_choices
from mobpred.predictors.evidence.exploring import exploration_choices
from mobpred.predictors.evidence.moves import destination_choices
from mobpred.predictors.features import stop_features
from mobpred.predictors.protocol import Ranking, ranked, stacked
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights
from mobpred.symbols.codes import run_ages

# How far, as a variance, one person's weights are expected to lie from the shared ones.
SPREAD = 0.01
# The mixing starts by trusting the destinations, the rate of staying and exact repeats.
# By feature, these are its starting weight and its spread.
MIXING = {
    "destination": (1, 0.01),
    "staying": (1, 0.01),
    "repeat": (1, 0.3),
    "visits": (0, 0.3),
    **dict.fromkeys(
        ["one_lag_ago", "period"], (0, 1)
    ),  # these are offered only when they stand out
}
OTHER_MIXING = (0, 0.1)
MIXING_DRIFT = 0.003  # which evidence is best changes as it accumulates
EXPLORATION_THRESHOLD = 0.3  # for F1, a rare class is worth predicting well below one half
OPTIONS = 8  # the most places that it ranks
MOVES_AT_ONCE = 100_000  # bounds the memory of the destinations' features
STEPS_BETWEEN_DESTINATIONS = 32  # during a stay, where it will lead changes slowly


def rank(task: Task, weights: Weights, top: int) -> Ranking:
    mixer, parts = None, []
    for choices, places in questions(task, weights):
        mixer = mixer or _mixer(choices.names)
        parts.append(ranked(places, mixer.chances(choices), top))
    return stacked(parts)


def questions(task: Task, weights: Weights) -> Iterator[tuple[Choices, np.ndarray]]:
    """A piece at a time, the evidence for each place on offer, and those places."""
    is_asked = run_ages(task.codes[:-1]) % STEPS_BETWEEN_DESTINATIONS == 0
    likely = _destinations(task, weights, np.flatnonzero(is_asked))
    return next_choices(task.codes, task.clock, *likely, np.cumsum(is_asked, dtype=np.intc) - 1)


def _mixer(names: tuple[str, ...]) -> Learner:
    weights, spreads = np.array([MIXING.get(name, OTHER_MIXING) for name in names], float).T
    return Learner(dict(zip(names, weights, strict=True)), spreads, MIXING_DRIFT)


def exploration_questions(task: Task, weights: Weights) -> Choices:
    places = task.codes
    unforeseen = 1 - _destinations(task, weights, np.arange(len(places) - 1))[1].sum(axis=1)
    from_home = stop_features(task).get("d_from_home", np.zeros(len(places)))
    return exploration_choices(places, cast(Clock, task.clock), unforeseen, from_home)


def explores(task: Task, weights: Weights) -> np.ndarray:
    """Whether each next place will be new."""
    learner = Learner(weights["exploration"], SPREAD)
    return learner.chances(exploration_questions(task, weights))[:, 0] > EXPLORATION_THRESHOLD


def _destinations(task: Task, weights: Weights, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likely destinations after each of `steps`, and their chances if there is a move."""
    question = "destination" if task.clock else "destination, no clock"
    learner, places, chances = Learner(weights[question], SPREAD), [], []
    until = np.append(steps[1:], steps[-1] + 1)
    for start in range(0, len(steps), MOVES_AT_ONCE):
        some = slice(start, start + MOVES_AT_ONCE)
        choices, offered = destination_choices(task.codes, task.clock, steps[some], until[some])
        places.append(offered)
        chances.append(learner.chances(choices))
    return np.concatenate(places), np.concatenate(chances)
