"""What a kind of evidence is. At step i it uses nothing after item i."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mobpred.predictors.task import Task


class Options(NamedTuple):
    """The places on offer, as steps × options, filled up with -1."""

    keys: np.ndarray
    codes: np.ndarray  # -1 also for a place that the person has not visited yet


# By name, steps × options, or steps × 1 if all options share the value. A tuple of names has a
# third axis. A name starts with its group and a colon, as in "clock: same hour".
Features = dict[Any, np.ndarray]


class Opinion(NamedTuple):
    """On some steps: the features of any options, and the keys that it would offer, best first."""

    features: Callable[[Options], Features]
    proposals: np.ndarray | None = None


# A kind of evidence gives an opinion on each piece of a task's steps, in order.
Evidence = Callable[[Task, list[np.ndarray]], Iterator[Opinion]]
Votes = tuple[np.ndarray, np.ndarray]  # places and their weights, as steps × voters × votes


def keys_of(task: Task) -> np.ndarray:
    """By code, and -1 for the code -1. Bare symbols are their own keys."""
    keys = task.space.keys if task.space else np.arange(len(task.first_items))
    return np.append(keys, -1)


def joined(features: Features, shape: tuple[int, ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """The names, and the values as steps × options × features."""
    names = tuple(name for key in features for name in ([key] if isinstance(key, str) else key))
    whole, at = np.empty((*shape, len(names)), np.float32), 0
    for values in map(np.atleast_3d, features.values()):
        whole[:, :, at : (at := at + values.shape[2])] = values
    return names, whole
