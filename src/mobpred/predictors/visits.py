"""The next visit, from what the sequence model expects and from all that is known of the visits.

Online, conditional logits adapt shared weights to the person. With a training split, a network is
fitted on the cohort, and other people's visits are evidence too.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from threadpoolctl import threadpool_limits

from mobpred.predictors import sequence
from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.visits import visit_questions
from mobpred.predictors.network import Network
from mobpred.predictors.protocol import Ranking, ranked
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights

# How far, as a variance, a person's weights may lie from the shared ones: for most people little.
SPREADS = (0.003, 0.2)
# The log odds with which the two learners and the sequence model start, and the most that one lags.
HEDGE_START, HEDGE_LIMIT = (0, -1.5, -1), 4
MAX_FITTED_STEPS = 60_000  # their features take 0.8 GB
MAX_NETWORKS = 4  # a small cohort has time for several, whose mean is steadier
SEED = 0


class Cohort(NamedTuple):
    crowd: Crowd
    networks: list[Network]

    def chances(self, choices: Choices) -> np.ndarray:
        return np.mean([network.chances(choices) for network in self.networks], axis=0)


def question_of(task: Task) -> str:
    """The name of the weights that suit it."""
    return f"{'check-ins' if task.ends is None else 'stays'}, {task.information.known or 'order'}"


def rank(task: Task, weights: Weights, cohort: Cohort | None, first: int, top: int) -> Ranking:
    """The steps before `first` may be left unranked."""
    habits = sequence.rank(task, weights, sequence.OPTIONS)
    first = first if cohort else 0  # a learner needs every step
    models: list[Cohort | Learner] = (
        [cohort] if cohort else [Learner(weights[question_of(task)], each) for each in SPREADS]
    )
    pieces = visit_questions(
        task, habits, np.arange(first, len(task.codes) - 1), cohort.crowd if cohort else None
    )
    found = [(places, *(model.chances(choices) for model in models)) for choices, places in pieces]
    places, chances, *others = map(np.concatenate, zip(*found, strict=True))
    if not cohort:
        opinions = np.stack([chances, *others, habits.chances_of(places)])
        chances = _hedged(opinions, places == task.codes[1:, None])
    places, chances, _ = ranked(places, chances, top)
    unasked = [(first, 0), (0, 0)]
    return Ranking(np.pad(places, unasked, constant_values=-1), np.pad(chances, unasked))


def _hedged(opinions: np.ndarray, is_taken: np.ndarray) -> np.ndarray:
    """A mixture of models × steps × options, which leans to the least squared error so far.

    The shared weights suit most people, and would mislead on a bus or a courier.
    """
    errors = np.square(opinions - is_taken).sum(axis=2)
    so_far = np.pad(errors[:, :-1], [(0, 0), (1, 0)]).cumsum(axis=1)
    scores = np.array(HEDGE_START)[:, None] - so_far
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -HEDGE_LIMIT))
    return (opinions * (odds / odds.sum(axis=0))[:, :, None]).sum(axis=0)


def questions(
    task: Task, weights: Weights, steps: np.ndarray, crowd: Crowd | None = None
) -> Iterator[Choices]:
    habits = sequence.rank(task, weights, sequence.OPTIONS)
    return (choices for choices, _ in visit_questions(task, habits, steps, crowd))


def fit(tasks: Sequence[Task], weights_for: Callable[[Task], Weights]) -> Cohort | None:
    """None if there is no move to learn from."""
    rng = np.random.default_rng(SEED)
    steps = [np.flatnonzero(cast(np.ndarray, each.is_training)[1:]) for each in tasks]
    if not (count := sum(map(len, steps))):
        return None
    steps = [own[rng.random(len(own)) < MAX_FITTED_STEPS / count] for own in steps]
    crowd, count, filled = Crowd(tasks), sum(map(len, steps)), 0
    for task, own in zip(tasks, steps, strict=True):
        for piece in questions(task, weights_for(task), own, crowd) if len(own) else []:
            if not filled:  # filled in place, as joining the pieces would take twice the memory
                arrays = [np.empty((count, *part.shape[1:]), part.dtype) for part in piece[1:]]
            for whole, part in zip(arrays, piece[1:], strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(piece.chosen)
    start = weights_for(tasks[0])[question_of(tasks[0])]
    # On a busy machine, threads make the networks' small products many times slower.
    with threadpool_limits(1):
        members = range(np.clip(MAX_FITTED_STEPS // (2 * count), 1, MAX_NETWORKS))
        return Cohort(crowd, [Network(Choices(piece.names, *arrays), start, rng) for _ in members])
