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
from mobpred.predictors.protocol import History, Ranking, ranked
from mobpred.predictors.weights import Weights, weights_for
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


def rank(history: History, top: int) -> Ranking:
    mixer, parts = None, []
    for choices, places in questions(history):
        mixer = mixer or _mixer(choices.names)
        parts.append(ranked(places, mixer.chances(choices), top))
    return Ranking(*map(np.concatenate, zip(*parts, strict=True)))


def questions(history: History) -> Iterator[tuple[Choices, np.ndarray]]:
    """A piece at a time, the evidence for each place on offer, and those places."""
    is_asked = run_ages(history.codes[:-1]) % STEPS_BETWEEN_DESTINATIONS == 0
    likely = _destinations(history, weights_for(history), np.flatnonzero(is_asked))
    return next_choices(
        history.codes, history.clock, *likely, np.cumsum(is_asked, dtype=np.intc) - 1
    )


def _mixer(names: tuple[str, ...]) -> Learner:
    weights, spreads = np.array([MIXING.get(name, OTHER_MIXING) for name in names], float).T
    return Learner(dict(zip(names, weights, strict=True)), spreads, MIXING_DRIFT)


def exploration_questions(history: History, weights: Weights) -> Choices:
    places = history.codes
    unforeseen = 1 - _destinations(history, weights, np.arange(len(places) - 1))[1].sum(axis=1)
    from_home = history.features.get("d_from_home", np.zeros(len(places)))
    return exploration_choices(places, cast(Clock, history.clock), unforeseen, from_home)


def explores(history: History) -> np.ndarray:
    """Whether each next place will be new."""
    weights = weights_for(history)
    learner = Learner(weights["exploration"], SPREAD)
    return learner.chances(exploration_questions(history, weights))[:, 0] > EXPLORATION_THRESHOLD


def _destinations(
    history: History, weights: Weights, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likely destinations after each of `steps`, and their chances if there is a move."""
    learner, places, chances = Learner(weights["destination"], SPREAD), [], []
    until = np.append(steps[1:], steps[-1] + 1)
    for start in range(0, len(steps), MOVES_AT_ONCE):
        some = slice(start, start + MOVES_AT_ONCE)
        choices, offered = destination_choices(
            history.codes, history.clock, steps[some], until[some]
        )
        places.append(offered)
        chances.append(learner.chances(choices))
    return np.concatenate(places), np.concatenate(chances)
