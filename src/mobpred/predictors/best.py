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
from mobpred.predictors._counts import leaders
from mobpred.predictors.choice import Choices
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.protocol import keys_of
from mobpred.predictors.network import Network
from mobpred.predictors.protocol import Predictor, Ranking, ranked, stacked, without
from mobpred.predictors.questions import Questions, stay_ages
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights, held_out_weights, shared_weights
from mobpred.symbols.codes import changes, combine

EXPLORATION_THRESHOLD = 0.3  # for F1, a rare class is worth predicting well below one half
LEARNED = "learner: log odds"
SUMMED_UP = ("contexts", "cycles")  # the network does better with the learner's opinion of these
ALL = 99  # more places than are ever on offer
MAX_FITTED_STEPS = 60_000  # their features take 0.9 GB
MAX_NETWORKS = 4  # a small cohort has time for several, whose mean is steadier


@dataclass(frozen=True, eq=False)
class Best(Predictor):
    name: str = "best"
    description: str = "a model that learns which kinds of evidence to trust"
    rank_steps: None = None  # type: ignore[assignment]
    weights: Mapping[str, Weights] = field(default_factory=dict)  # by user, if not the shared ones
    without: tuple[str, ...] = ()  # groups of evidence, or "network", to see what they are worth
    crowd: Crowd | None = None
    networks: tuple[Network, ...] = ()

    def fit(self, tasks: Sequence[Task]) -> "Best":
        count = sum(task.predictions for task in tasks)
        if not tasks[0].are_visits or not count:
            return self
        tasks, rng = sorted(tasks, key=_content), np.random.default_rng(0)
        fitted, share = replace(self, crowd=Crowd(tasks)), MAX_FITTED_STEPS / count
        drawn = {task: task.steps[rng.random(task.predictions) < share] for task in tasks}
        pieces = (c for task, at in drawn.items() for c, _ in fitted._for_network(task, at))
        choices = Choices.joined(pieces, count := sum(map(len, drawn.values())))
        members = range(int(np.clip(2 * MAX_FITTED_STEPS // count, 1, MAX_NETWORKS)))
        with threadpool_limits(1):  # on a busy machine, threads make small products far slower
            networks = tuple(Network(choices, {LEARNED: 1}, rng) for _ in members)
        for network in networks if "network" in self.without else ():
            network.trust = 0
        return replace(fitted, networks=networks)

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        steps = task.last_known(targets)
        if self.networks and self.crowd:
            asked, rows = np.unique(steps, return_inverse=True)
            found = [
                ranked(keys, np.mean([each.chances(c) for each in self.networks], axis=0), top)
                for c, keys in self._for_network(task, asked)
            ]
            return stacked(found).at(rows)._replace(space=self.crowd.places)
        places, chances, _ = self._whole(task) if task.are_visits else self._online(task, top)
        return Ranking(places[steps, :top], chances[steps, :top], task.space)

    def explores(self, task: Task) -> np.ndarray:
        """Whether each next place will be new, going by the chance that it is none of those on offer."""
        return 1 - self._whole(task).chances.sum(axis=1) > EXPLORATION_THRESHOLD

    def weights_for(self, task: Task) -> Weights:
        return self.weights.get(task.user) or shared_weights()

    def _whole(self, task: Task) -> Ranking:
        return task.once((self, ALL), lambda: self._online(task, ALL))

    def _online(self, task: Task, top: int) -> Ranking:
        """A row for every step."""
        questions = Questions(task, without=self.without)
        steps = questions.open_steps()
        pieces = questions.answered(steps, self.weights_for(task))
        found = stacked([ranked(keys, chances, top) for _, keys, chances in pieces])
        return found if len(steps) == len(task.codes) - 1 else _held(found, task, steps)

    def _for_network(self, task: Task, steps: np.ndarray) -> Iterator[tuple[Choices, np.ndarray]]:
        """The choices at those steps, with the learner's log odds as one more feature."""
        every, done = np.arange(steps.max(initial=-1) + 1), 0
        pieces = Questions(task, self.crowd, self.without).answered(every, self.weights_for(task))
        for choices, keys, chances in pieces if len(steps) else ():
            rows = np.flatnonzero(np.isin(every[done : (done := done + len(keys))], steps))
            odds = np.log((chances + 0.003) / (1.003 - chances.sum(axis=1, keepdims=True)))
            names, features, *answers = choices.taken(rows)
            kept = [at for at, name in enumerate(names) if not name.startswith(SUMMED_UP)]
            features = np.dstack([features[:, :, kept], odds[rows].astype(np.float32)])
            yield Choices((*(names[at] for at in kept), LEARNED), features, *answers), keys[rows]


def _content(task: Task) -> list[bytes]:
    """Puts people in an order that their names do not change, as a fit draws from them at random."""
    return [part.tobytes() for part in (task.arrivals.asi8, task.codes, keys_of(task))]


def _held(ranking: Ranking, task: Task, steps: np.ndarray) -> Ranking:
    """Fills in the other steps, at which a stay is likely to go on.

    The guess is the cell that most often followed this one within stays. It is as sure as such
    guesses have been right, and the other places keep their order from the latest of `steps`.
    """
    codes, keys, top = task.codes, keys_of(task), ranking.places.shape[1]
    is_open = np.bincount(steps, minlength=len(codes) - 1) > 0
    found, quiet = ranking.at(np.cumsum(is_open) - 1), np.flatnonzero(~is_open)
    guessed, moves = codes[quiet], stay_ages(task)[1:] == 0
    if (changes(codes)[1:] != moves).any():
        here, after = codes[:-1], np.where(moves, codes[:-1], codes[1:])
        followed = leaders(here, combine(here, after), after, 1)[0][quiet, 0]
        guessed = np.where(followed < 0, guessed, followed)
    misses = guessed != codes[quiet + 1]
    missing = ((np.cumsum(misses) - misses + 1) / (np.arange(len(quiet)) + 5))[:, None]
    places, chances = keys[guessed, None], 1 - missing
    if top > 1:
        others = found.at(quiet)
        is_same = others.places == places
        rest = (1 - (others.chances * is_same).sum(axis=1, keepdims=True)).clip(1e-9)
        others = without(others, is_same, top - 1)
        places = np.hstack([places, others.places])
        chances = np.hstack([chances, np.minimum(others.chances / rest * missing, chances)])
    found.places[quiet], found.chances[quiet] = places, chances
    return found


BEST = Best()
PREDICTORS = [BEST]


@cache
def best_for(dataset: str | None) -> Best:
    """Nobody is scored by weights that have seen them, so a data set may bring its own."""
    file = dataset_named(dataset).weights
    return Best(weights=held_out_weights(file)) if file else BEST
