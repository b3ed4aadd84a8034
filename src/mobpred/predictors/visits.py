"""The next visit, from what the sequence model expects and from all that is known of the visits.

Online, a conditional logit adapts shared weights to the person. With a training split, a network is
fitted on the cohort, and other people's visits are evidence too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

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
MAX_FITTED_STEPS = 60_000  # their features take 0.8 GB
SEED = 0


class Cohort(NamedTuple):
    crowd: Crowd
    network: Network


def rank(history: History, top: int) -> Ranking:
    cohort: Cohort | None = history.fitted
    first = history.first_asked if cohort else 0  # a learner needs every step
    if cohort:
        chances = cohort.network.chances
    else:
        weights = visit_weights_for(history)
        spreads = [HABIT_SPREAD if name == "habit" else SPREAD for name in weights]
        chances = Learner(weights, np.array(spreads)).chances
    parts = [Ranking(np.full((first, top), -1), np.zeros((first, top)))]
    for choices, places in questions(
        history, np.arange(first, len(history.codes) - 1), cohort and cohort.crowd
    ):
        parts.append(ranked(places, chances(choices), top))
    return Ranking(*map(np.concatenate, zip(*parts, strict=True)))


def questions(
    history: History, steps: np.ndarray, crowd: Crowd | None = None
) -> Iterator[tuple[Choices, np.ndarray]]:
    return visit_questions(history, sequence.rank(history, sequence.OPTIONS), steps, crowd)


def fit(histories: Sequence[History]) -> Cohort | None:
    """None if there is no move to learn from."""
    rng = np.random.default_rng(SEED)
    steps = [np.flatnonzero(cast(np.ndarray, each.is_training)[1:]) for each in histories]
    if not (count := sum(map(len, steps))):
        return None
    steps = [own[rng.random(len(own)) < MAX_FITTED_STEPS / count] for own in steps]
    crowd, count, filled = Crowd(histories), sum(map(len, steps)), 0
    for history, own in zip(histories, steps, strict=True):
        for piece, _ in questions(history, own, crowd) if len(own) else []:
            if not filled:  # filled in place, as joining the pieces would take twice the memory
                arrays = [np.empty((count, *part.shape[1:]), part.dtype) for part in piece[1:]]
            for whole, part in zip(arrays, piece[1:], strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(piece.chosen)
    start = visit_weights_for(histories[0])
    return Cohort(crowd, Network(Choices(piece.names, *arrays), start, rng))
