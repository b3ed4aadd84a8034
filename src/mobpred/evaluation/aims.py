"""The likeliest place is not the best first guess by every measure. This chooses for the others."""

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.evaluation.paths import MATCH_M, apart_m, days_of
from mobpred.predictors.protocol import Ranking, without
from mobpred.predictors.task import Task
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.spaces import NOWHERE

WEIGHED = 16  # places of each target
SHARPENING = 1.3  # a power of the probabilities: a rare place seldom brings a whole run with it
MOST_AT_ONCE = 100  # targets of a day, as assigning them takes cubic time
FAR_M = 2e7  # from a place with no known position


def aimed(task: Task, ranking: Ranking) -> Ranking:
    """For all the task's targets, in keys. The chosen place goes first, and the rest keep their order."""
    if task.lat is None:
        raise MobpredError(f'`aim="{task.aim}"` needs positions, and user {task.user} has none.')
    if np.isnan(ranking.chances).any():
        raise MobpredError(f'`aim="{task.aim}"` needs a model that gives probabilities.')
    places, chances = ranking.places[:, :WEIGHED], ranking.chances[:, :WEIGHED]
    centres = ranking.centres(task, task.steps)[:, :, :WEIGHED]
    points = unit_vectors(*centres.reshape(2, -1)).reshape(*places.shape, 3)
    first = places[:, 0].copy()
    for day in days_of(task):
        for rows in np.array_split(day, -(-len(day) // MOST_AT_ONCE)):
            if (is_named := places[rows] != NOWHERE).any():
                keys, at, column = np.unique(places[rows][is_named], True, True)
                table, spots = np.zeros((len(rows), len(keys))), points[rows][is_named][at]
                table[np.nonzero(is_named)[0], column] = chances[rows][is_named]
                apart = np.nan_to_num(apart_m(spots, spots), nan=FAR_M) * (keys != keys[:, None])
                first[rows] = keys[CHOOSERS[task.aim](table, apart)]
    is_first = ranking.places == first[:, None]
    places = np.column_stack([first, np.where(is_first, NOWHERE, ranking.places)])
    chance = (ranking.chances * is_first).sum(axis=1)
    chances = np.column_stack([chance, ranking.chances * ~is_first])
    return without(Ranking(places, chances, ranking.space), places == NOWHERE, places.shape[1])


def _nearest(chances: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Of each target's own places, that with the least expected distance to the truth."""
    return np.where(chances > 0, chances @ apart, np.inf).argmin(axis=1)


def _mixed(chances: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Each place gets its expected share of the day's targets, and goes to those that suit it best."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    count, sharp = len(chances), chances**SHARPENING
    expected = (sharp / sharp.sum(axis=1, keepdims=True).clip(1e-12)).sum(axis=0)
    claims = expected[:, None] / (np.arange(count) + 0.5)  # as seats are shared out by votes
    seats = np.argsort(-claims.ravel(), kind="stable")[:count] // count
    nearby = chances @ np.exp(-2 * apart[:, seats] / MATCH_M)
    return seats[linear_sum_assignment(-np.log(nearby + 1e-3))[1]]


CHOOSERS = {"distance": _nearest, "geobleu": _mixed}
