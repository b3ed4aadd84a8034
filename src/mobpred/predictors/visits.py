"""The next visit, from what the sequence model expects and from all that is known of the visits.

Online, a conditional logit adapts shared weights to the person. With a training split, a network is
fitted on the cohort, and other people's visits are evidence too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from threadpoolctl import threadpool_limits

from mobpred.predictors import sequence
from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.visits import visit_questions
from mobpred.predictors.network import Network
from mobpred.predictors.protocol import History, Ranking, ranked
from mobpred.predictors.weights import visit_weights_for

# How far, as a variance, a person's weights may lie from the shared ones. The sequence model finds
# cycles and routes that the other evidence misses, so the trust in it must be free to grow.
SPREAD, HABIT_SPREAD = 0.003, 0.05
HEDGE_START, HEDGE_RATE = 1, 1  # log odds for the logit, and their change with each squared error
MAX_FITTED_STEPS = 60_000  # their features take 0.8 GB
SEED = 0


class Cohort(NamedTuple):
    crowd: Crowd
    network: Network


def rank(history: History, top: int) -> Ranking:
    habits, cohort = sequence.rank(history, sequence.OPTIONS), history.fitted
    first = history.first_asked if cohort else 0  # a learner needs every step
    steps = np.arange(first, len(history.codes) - 1)
    model = cohort.network if cohort else _learner(history)
    pieces = visit_questions(history, habits, steps, cohort and cohort.crowd)
    found = [(places, model.chances(choices)) for choices, places in pieces]
    places, chances = map(np.concatenate, zip(*found, strict=True))
    if not cohort:
        chances = _hedged(chances, habits.chances_of(places), places == history.codes[1:, None])
    places, chances = ranked(places, chances, top)
    unasked = [(first, 0), (0, 0)]
    return Ranking(np.pad(places, unasked, constant_values=-1), np.pad(chances, unasked))


def _learner(history: History) -> Learner:
    weights = visit_weights_for(history)
    return Learner(
        weights, np.array([HABIT_SPREAD if name == "habit" else SPREAD for name in weights])
    )


def _hedged(ours: np.ndarray, habits: np.ndarray, is_taken: np.ndarray) -> np.ndarray:
    """A mixture that leans to the sequence model for as long as that has done better.

    The shared weights suit people, and would mislead on a bus or a robot.
    """
    own, other = (((each - is_taken) ** 2).sum(axis=1) for each in (ours, habits))
    lead = np.append(0, np.cumsum(other - own)[:-1])
    share = 1 / (1 + np.exp(-np.clip(HEDGE_START + HEDGE_RATE * lead, -4, 4)))[:, None]
    return share * ours + (1 - share) * habits


def questions(history: History, steps: np.ndarray, crowd: Crowd | None = None) -> Iterator[Choices]:
    habits = sequence.rank(history, sequence.OPTIONS)
    return (choices for choices, _ in visit_questions(history, habits, steps, crowd))


def fit(histories: Sequence[History]) -> Cohort | None:
    """None if there is no move to learn from."""
    rng = np.random.default_rng(SEED)
    steps = [np.flatnonzero(cast(np.ndarray, each.is_training)[1:]) for each in histories]
    if not (count := sum(map(len, steps))):
        return None
    steps = [own[rng.random(len(own)) < MAX_FITTED_STEPS / count] for own in steps]
    crowd, count, filled = Crowd(histories), sum(map(len, steps)), 0
    for history, own in zip(histories, steps, strict=True):
        for piece in questions(history, own, crowd) if len(own) else []:
            if not filled:  # filled in place, as joining the pieces would take twice the memory
                arrays = [np.empty((count, *part.shape[1:]), part.dtype) for part in piece[1:]]
            for whole, part in zip(arrays, piece[1:], strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(piece.chosen)
    start = visit_weights_for(histories[0])
    with threadpool_limits(
        1
    ):  # on a busy machine, threads make its small products many times slower
        return Cohort(crowd, Network(Choices(piece.names, *arrays), start, rng))
