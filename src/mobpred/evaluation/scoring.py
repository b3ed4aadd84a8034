"""Asks a model, and tests its guesses. Every table of scores reads what is kept here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from mobpred.evaluation.aims import WEIGHED, aimed
from mobpred.predictors.protocol import Model, Ranking, stacked
from mobpred.predictors.task import Task
from mobpred.symbols.earth import distances_m, unit_vectors
from mobpred.symbols.spaces import Space


class Outcomes(NamedTuple):
    """How each of a task's targets turned out. Only `missed_at` tells of a place."""

    rank: np.ndarray  # of the true place, from 1, or 0 if the model did not name it
    probability: np.ndarray  # that it gave the true place
    confidence: np.ndarray  # the probability of its first guess
    error_m: np.ndarray  # from its first guess to the true place; NaN with no positions
    missed_at: np.ndarray  # for `paths`: a unit vector for each wrong first guess, in order

    @property
    def hits(self) -> np.ndarray:
        return self.rank == 1


def score(model: Model, task: Task, top: int = 1) -> Outcomes:
    return score_all(model, [task], top)[0]


def score_all(model: Model, tasks: Sequence[Task], top: int) -> list[Outcomes]:
    """The model ranks a task again only if more places are wanted than it gave before."""
    unranked = [task for task in tasks if task.kept.get(model, (0,))[0] < top]
    found: dict[Task, list[Outcomes]] = defaultdict(list)
    for task, targets, ranking in answers(model, unranked, top):
        found[task].append(_outcomes(task, targets, ranking))
    for task, parts in found.items():
        task.kept[model] = top, parts[0] if len(parts) == 1 else _joined(parts)
    return [task.kept[model][1] for task in tasks]


def _joined(parts: list[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def accuracy(model: Model, task: Task) -> float:
    """NaN with nothing to predict. It keeps the number alone, as a grid has millions of steps."""

    def hits() -> int:
        if model in task.kept:
            return int(np.count_nonzero(score(model, task).hits))
        asked = answers(model, [task], 1)
        return sum(int(np.count_nonzero(_is_true(*answer)[:, 0])) for answer in asked)

    if not task.predictions:
        return np.nan
    return task.once((model, "accuracy"), lambda: hits() / task.predictions)


def answers(
    model: Model, tasks: Sequence[Task], top: int
) -> Iterator[tuple[Task, np.ndarray, Ranking]]:
    """A model that remembers is asked in time order across people, so that it sees no future."""
    asked = [(task, task.targets) for task in tasks]
    if model.remembers:
        cases = sorted(
            (moment, person, target)
            for person, task in enumerate(tasks)
            for moment, target in zip(
                (task.arrivals if task.is_ahead else task.told).asi8[task.steps].tolist(),
                task.targets,
                strict=True,
            )
        )
        asked = [(tasks[person], np.array([target])) for _, person, target in cases]
    waiting = defaultdict(list)
    for task, targets in asked:
        if task.aim == "accuracy":
            yield task, targets, model.rank(task, targets, top)
        else:
            ranking = model.rank(task, targets, max(top, WEIGHED))
            waiting[task].append(ranking.in_keys(task, task.last_known(targets)))
            if targets[-1] == task.targets[-1]:
                yield task, task.targets, aimed(task, stacked(waiting.pop(task)))


def _is_true(task: Task, targets: np.ndarray, ranking: Ranking) -> np.ndarray:
    """The hit test. Codes count up as places appear, so one that is still to come is no guess."""
    truth = task.codes.take(targets)
    if ranking.space:
        return ranking.places == cast(Space, task.space).keys.take(truth)[:, None]
    is_known = task.first_items.take(truth) <= task.last_known(targets)
    return (ranking.places == truth[:, None]) & is_known[:, None]


def _outcomes(task: Task, targets: np.ndarray, ranking: Ranking) -> Outcomes:
    is_true, error_m = _is_true(task, targets, ranking), np.full(len(targets), np.nan)
    guessed = np.empty((0, 3))
    if task.lat is not None:
        error_m[:], missed = 0, np.flatnonzero(~is_true[:, 0])
        first = Ranking(ranking.places[missed, :1], ranking.chances[missed, :1], ranking.space)
        guessed = _points(task, targets[missed], first)
        error_m[missed] = distances_m(guessed, task.points[task.codes[targets[missed]]])
    rank, probability = is_true @ np.arange(1, is_true.shape[1] + 1), ranking.chances * is_true
    return Outcomes(rank, probability.sum(axis=1), ranking.chances[:, 0].copy(), error_m, guessed)


def _points(task: Task, targets: np.ndarray, ranking: Ranking) -> np.ndarray:
    """The centres of first guesses. No guess, or one with no known position, counts as no move."""
    steps = task.last_known(targets)
    if not ranking.space:
        codes = ranking.places[:, 0]
        return task.points[np.where(task.has_seen(codes, steps), codes, task.codes[steps])]
    guessed = unit_vectors(*ranking.centres(task, targets)[:, :, 0])
    return np.where(np.isnan(guessed), task.points[task.codes[steps]], guessed)
