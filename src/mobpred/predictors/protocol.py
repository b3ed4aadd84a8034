"""What a predictor is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.clock import Clock, wall_clock

TASKS = ("next_cell", "next_place")


@dataclass
class History:
    """A sequence of two or more items. A prediction made at item i may use items 0 to i."""

    codes: np.ndarray  # as `encode` numbers them
    local_times: Callable[[], pd.DatetimeIndex | None] = lambda: None  # only worked out if used
    features: Mapping[str, np.ndarray] = field(default_factory=dict)
    fitted_as: str | None = None  # who this is, if shared weights were fitted on them

    @cached_property
    def clock(self) -> Clock | None:
        times = self.local_times()
        return None if times is None else wall_clock(times, len(self.codes))


class Ranking(NamedTuple):
    """Row i holds the likeliest values of item i + 1, best first, and their probabilities.

    A row with too few places to offer ends in -1, with probability 0.
    """

    places: np.ndarray
    chances: np.ndarray


class Predictor(NamedTuple):
    name: str
    description: str
    rank: Callable[[History, int], Ranking]  # the second argument is how many places to give
    analysis: str = "best"  # the one that scores it: `baselines`, `regression` or `best`
    tasks: tuple[str, ...] = TASKS
    features: tuple[str, ...] = ()  # those that it needs


def ranked(places: np.ndarray, chances: np.ndarray, top: int) -> Ranking:
    """The `top` likeliest of each row's places. On a tie, the one that is listed first wins."""
    order = np.argsort(-chances, axis=1, kind="stable")[:, :top]
    places, chances = (np.take_along_axis(each, order, axis=1) for each in (places, chances))
    padding = [(0, 0), (0, top - order.shape[1])]
    return Ranking(np.pad(places, padding, constant_values=-1), np.pad(chances, padding))


def only(guesses: np.ndarray, top: int) -> Ranking:
    """The ranking of a model that is sure of one place at each step."""
    found = Ranking(np.full((len(guesses), top), -1, np.intc), np.zeros((len(guesses), top)))
    found.places[:, 0], found.chances[:, 0] = guesses, 1
    return found
