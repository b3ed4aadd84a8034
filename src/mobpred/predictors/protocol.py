"""What a predictor is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from mobpred.core.clock import Clock, wall_clock

TASKS = ("next_cell", "next_place")
# The latest time that a model is told: of the arrival here, the departure, or the next arrival.
Known = Literal["arrival", "departure", "next_arrival"]


@dataclass(frozen=True)
class Details:
    """What is known of each item beyond its place and the time of arrival."""

    departures: pd.DatetimeIndex | None = None
    lat: np.ndarray | None = None
    lon: np.ndarray | None = None
    context: Mapping[str, np.ndarray] = field(default_factory=dict)  # floats, or text and None
    # By code: what the data calls each place, or else its number, and what other people call it.
    names: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    shared_names: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    are_visits: bool = True  # and not time steps
    may_repeat: bool = False


@dataclass
class History:
    """A sequence of two or more items. A prediction made at item i may use items 0 to i."""

    codes: np.ndarray  # as `encode` numbers them
    local_times: Callable[[], pd.DatetimeIndex | None] = lambda: None  # only worked out if used
    features: Mapping[str, np.ndarray] = field(default_factory=dict)
    fitted_as: str | None = None  # who this is, if shared weights were fitted on them
    details: Details | None = None
    known: Known = "arrival"
    is_training: np.ndarray | None = None  # by item, if there is a training split
    fitted: Any = None  # what the predictor's `fit` gave
    first_asked: int = 0  # a predictor may leave the steps before this one unranked

    @cached_property
    def told_clock(self) -> Clock | None:
        """Item i has the latest time that is known at step i."""
        if self.known == "arrival" or self.clock is None:
            return self.clock
        return wall_clock(self.told.append(self.told[-1:]), len(self.codes))

    @property
    def arrivals(self) -> pd.DatetimeIndex:
        """With no clock, the items come a week apart, which tells nothing."""
        times = self.local_times()
        return (
            pd.DatetimeIndex(np.arange(len(self.codes)).astype("M8[W]").astype("M8[s]"))
            if times is None
            else times
        )

    @property
    def told(self) -> pd.DatetimeIndex:
        """The latest time that is known at each step."""
        arrivals = self.arrivals
        if self.known == "departure":
            return cast(pd.DatetimeIndex, cast(Details, self.details).departures)[:-1]
        return arrivals[1:] if self.known == "next_arrival" else arrivals[:-1]

    @cached_property
    def clock(self) -> Clock | None:
        times = self.local_times()
        return None if times is None else wall_clock(times, len(self.codes))

    def taken(self, items: np.ndarray) -> "History":
        """Those items, which start 0, 1, 2, …, with nothing about others. The last has no end yet."""
        details, codes = cast(Details, self.details), self.codes[items]

        def some(values: Any) -> Any:
            return None if values is None else values[items]

        times, ends = some(self.local_times()), some(details.departures)
        return replace(
            self,
            codes=codes,
            local_times=lambda: times,
            features={name: some(values) for name, values in self.features.items()},
            is_training=some(self.is_training),
            details=replace(
                details,
                departures=None
                if ends is None
                else ends.where(np.arange(len(ends)) < len(ends) - 1),
                lat=some(details.lat),
                lon=some(details.lon),
                context={name: some(values) for name, values in details.context.items()},
                names=details.names[: codes.max() + 1],
                shared_names=details.shared_names[: codes.max() + 1],
            ),
        )


class Ranking(NamedTuple):
    """Row i holds the likeliest values of item i + 1, best first, and their probabilities.

    A row with too few places to offer ends in -1, with probability 0. Numbers above the person's
    own stand for places that they never visit.
    """

    places: np.ndarray
    chances: np.ndarray

    def chances_of(self, places: np.ndarray) -> np.ndarray:
        """For other rows of places. One that is not ranked has 0."""
        return np.einsum("ijk,ik->ij", places[:, :, None] == self.places[:, None, :], self.chances)


class Predictor(NamedTuple):
    name: str
    description: str
    rank: Callable[[History, int], Ranking]  # the second argument is how many places to give
    analysis: str = "best"  # the one that scores it: `baselines`, `regression` or `best`
    tasks: tuple[str, ...] = TASKS
    features: tuple[str, ...] = ()  # those that it needs
    fit: Callable[[Sequence[History]], Any] | None = None  # on everyone's training items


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
