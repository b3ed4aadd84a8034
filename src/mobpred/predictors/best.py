"""The `best` model: kinds of evidence, and one learner that weighs them.

A conditional logit starts from shared weights, and adapts them to the person after each step. With
training rows, other people's visits are evidence too, and a network that is fitted on the cohort
corrects the logit.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from mobpred.datasets import dataset_named
from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.protocol import keys_of
from mobpred.predictors.network import Network
from mobpred.predictors.protocol import Predictor, Ranking, ranked, stacked
from mobpred.predictors.questions import Questions
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights, held_out_weights, shared_weights

# By group of evidence, how far one person's weights may lie from the shared ones, as a variance.
SPREADS = {"base": 0.1, "contexts": 0.1, "cycles": 1, "motion": 0.05, "columns": 0.1}
OTHER_SPREAD = 0.01
# The shared weights for visits suit most people, but would mislead on a bus or a courier.
VISIT_SCALES, CELL_SCALES, SYMBOL_SCALES = (0.3, 3), (1,), (2.5,)
EXPLORATION_THRESHOLD = 0.3  # for F1, a rare class is worth predicting well below one half
LEARNED = "learner: log odds"
ALL = 99  # more places than are ever on offer
MAX_FITTED_STEPS = 60_000  # their features take 1 GB


@dataclass(frozen=True, eq=False)
class Best(Predictor):
    name: str = "best"
    description: str = "a model that learns which kinds of evidence to trust"
    rank_steps: None = None  # type: ignore[assignment]
    weights: Mapping[str, Weights] = field(default_factory=dict)  # by user, if not the shared ones
    without: tuple[str, ...] = ()  # groups of evidence, or "network", to see what they are worth
    crowd: Crowd | None = None
    network: Network | None = None

    def fit(self, tasks: Sequence[Task]) -> "Best":
        count = sum(task.predictions for task in tasks)
        if not tasks[0].are_visits or not count:
            return self
        # The fit draws at random, so people are put in an order that their names do not change.
        tasks = sorted(
            tasks, key=lambda t: [a.tobytes() for a in (t.arrivals.asi8, t.codes, keys_of(t))]
        )
        rng, fitted = np.random.default_rng(0), replace(self, crowd=Crowd(tasks))
        drawn = [t.steps[rng.random(t.predictions) < MAX_FITTED_STEPS / count] for t in tasks]
        pieces = (
            c
            for t, at in zip(tasks, drawn, strict=True)
            if len(at)
            for c, _ in fitted._for_network(t, at)
        )
        choices = Choices.joined(pieces, sum(map(len, drawn)))
        with threadpool_limits(1):  # on a busy machine, threads make small products far slower
            network = Network(choices, {LEARNED: 1}, rng, has_layers="network" not in self.without)
        return replace(fitted, network=network)

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        steps = task.last_known(targets)
        if self.network and self.crowd:
            asked, rows = np.unique(steps, return_inverse=True)
            found = [
                ranked(keys, self.network.chances(c), top)
                for c, keys in self._for_network(task, asked)
            ]
            return stacked(found).at(rows)._replace(space=self.crowd.places)
        # That of visits is kept, as `explores` reads it too.
        ranking = (
            task.once((self, ALL), lambda: self._online(task, ALL))
            if task.are_visits
            else self._online(task, top)
        )
        return Ranking(ranking.places[steps, :top], ranking.chances[steps, :top], task.space)

    def explores(self, task: Task) -> np.ndarray:
        """Whether each next place will be new, going by the chance that it is none of those on offer."""
        return 1 - self.rank(task, task.targets, ALL).chances.sum(axis=1) > EXPLORATION_THRESHOLD

    def learned(
        self, questions: Questions, steps: np.ndarray
    ) -> Iterator[tuple[Choices, np.ndarray, np.ndarray]]:
        """A piece at a time, the choices, the keys on offer, and the learner's chances for them."""
        start, learner = (
            (self.weights.get(questions.task.user) or shared_weights())[questions.name],
            None,
        )
        scales = (
            VISIT_SCALES
            if questions.task.are_visits
            else CELL_SCALES
            if questions.has_cells
            else SYMBOL_SCALES
        )
        for choices, keys in questions.at(steps):
            if learner is None:
                spreads = [
                    SPREADS.get(name.partition(":")[0], OTHER_SPREAD) for name in choices.names
                ]
                learner = Learner(
                    [start.get(name, 0) for name in choices.names], np.array(spreads), scales
                )
            yield choices, keys, learner.chances(choices)

    def _online(self, task: Task, top: int) -> Ranking:
        """A row for every step."""
        questions = Questions(task, without=self.without)
        steps = questions.open_steps()
        found = stacked(
            [ranked(keys, chances, top) for _, keys, chances in self.learned(questions, steps)]
        )
        return found if len(steps) == len(task.codes) - 1 else _held(found, task, steps)

    def _for_network(self, task: Task, steps: np.ndarray) -> Iterator[tuple[Choices, np.ndarray]]:
        """The choices at those steps, with the learner's log odds as one more feature."""
        every, done = np.arange(steps[-1] + 1), 0
        for choices, keys, chances in self.learned(
            Questions(task, self.crowd, self.without), every
        ):
            rows = np.flatnonzero(np.isin(every[done : (done := done + len(keys))], steps))
            if len(rows):
                some, chances = choices.taken(rows), chances[rows]
                odds = np.log((chances + 0.003) / (1.003 - chances.sum(axis=1, keepdims=True)))
                features = np.dstack([some.features, odds.astype(np.float32)])
                yield some._replace(names=(*some.names, LEARNED), features=features), keys[rows]


def _held(ranking: Ranking, task: Task, steps: np.ndarray) -> Ranking:
    """At the other steps, a move is as likely as it has been at those, and leads where it last would."""
    is_open = np.zeros(len(task.codes) - 1, bool)
    is_open[steps] = True
    rows, quiet = np.cumsum(is_open) - 1, np.flatnonzero(~is_open)
    here, top = keys_of(task)[task.codes[steps], None], ranking.places.shape[1]
    is_here = ranking.places == here
    away = (
        ranking.chances
        * ~is_here
        / (1 - (ranking.chances * is_here).sum(axis=1, keepdims=True)).clip(1e-9)
    )
    staying = ranked(
        np.hstack([here, np.where(is_here, -1, ranking.places)]),
        np.hstack([np.full(here.shape, 2), away]),
        top,
    )
    found = stacked([ranking, staying]).at(rows + len(steps) * ~is_open)
    moves = task.codes[quiet + 1] != task.codes[quiet]
    moving = np.minimum((np.cumsum(moves) - moves + 1) / (np.arange(len(quiet)) + 5), 0.5)
    found.chances[quiet] *= moving[:, None]
    found.chances[quiet, 0] = 1 - moving
    return found


BEST = Best()
PREDICTORS = [BEST]


@cache
def best_for(dataset: str | None) -> Best:
    """Nobody is scored by weights that have seen them, so a data set may bring its own."""
    file = dataset_named(dataset).weights
    return Best(weights=held_out_weights(file)) if file else BEST
