"""The user's own columns: what came more often than usual when a column had its present value."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from mobpred.predictors._counts import occurrences
from mobpred.predictors.evidence.protocol import Features, Opinion, Options
from mobpred.predictors.task import Task

PRIOR_COUNT = 2
TERCILE = 0.43  # of a normal distribution


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    following, moves = task.codes[1:], task.codes[1:] != task.codes[:-1]
    levels = {name: values[:-1].astype(np.intc) for name, values in _levels(task.context)}

    def features(steps: np.ndarray, options: Options) -> Features:
        found, is_here = {}, options.codes == task.codes[steps, None]
        for name, level in levels.items():
            found[f"columns: {name}, place"] = _lift(level, following, steps, options.codes)
            found[f"columns: {name}, stay"] = is_here * (
                _lift(level, moves, steps, np.tile([0, 1], (len(steps), 1))) @ [[1], [-1]]
            )
        return found

    return (Opinion(partial(features, steps)) for steps in pieces)


def _lift(
    level: np.ndarray, outcomes: np.ndarray, steps: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    """The log of how often each `asked` outcome had followed this level, against pure chance."""
    size, at = np.int64(len(level) + 2), steps[:, None]

    def earlier(groups: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        order = np.sort(groups * size + np.arange(len(groups)))
        return np.searchsorted(order, wanted * size + at) - np.searchsorted(order, wanted * size)

    seen = earlier(level * size + outcomes, level[at] * size + asked)
    expected = earlier(outcomes, asked) * occurrences(level)[at] / at.clip(1)
    return np.log((seen + PRIOR_COUNT) / (expected + PRIOR_COUNT))


def _levels(context: Mapping[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """Each value is a level. A number is also low, usual or high among the values so far."""
    for name, values in context.items():
        yield f"{name}, value", pd.factorize(values, use_na_sentinel=False)[0]
        if values.dtype != object:
            so_far = pd.Series(values).expanding()
            scores = ((values - so_far.mean()) / so_far.std()).to_numpy()
            sizes = np.digitize(scores, [-TERCILE, TERCILE])
            yield f"{name}, size", np.where(np.isnan(scores), 3, sizes)
