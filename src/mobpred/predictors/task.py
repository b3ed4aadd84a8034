"""One person, and one question about them: all that a model is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from mobpred.core.clock import Clock, wall_clock
from mobpred.entropy.bounds import Measures, measure
from mobpred.entropy.rates import Estimator
from mobpred.symbols.codes import encode, first_visits
from mobpred.symbols.spaces import Space

TASKS = ("next_cell", "next_place")
# The latest time that a model is told: of the arrival here, the departure, or the next arrival.
Known = Literal["arrival", "departure", "next_arrival"]
Made = TypeVar("Made")


class Information(NamedTuple):
    """What a model is told. With no `known`, it has no clock at all."""

    known: Known | None = "arrival"
    context: tuple[str, ...] = ()  # the user's own columns


@dataclass(eq=False)
class Task:
    """A sequence of items, which are visits or time steps. A guess at step i may use items 0 to i."""

    codes: np.ndarray  # as `encode` numbers them
    local_times: Callable[[], pd.DatetimeIndex | None] = lambda: None  # only worked out if used
    user: str = ""
    space: Space | None = None  # None for bare symbols
    step_minutes: int | None = None  # for time steps
    are_visits: bool = False
    may_repeat: bool = True
    information: Information = Information()  # noqa: RUF009 (it is a tuple)
    # The rest are by item.
    lat: np.ndarray | None = None
    lon: np.ndarray | None = None
    ends: pd.DatetimeIndex | None = None
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # floats, or text and None
    features: Mapping[str, np.ndarray] = field(default_factory=dict)  # those of the regressions
    is_scored: np.ndarray | None = None  # None for all. An item after a gap is history only.
    is_training: np.ndarray | None = None  # None without a split
    _kept: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def targets(self) -> np.ndarray:
        """The items that are guessed and scored."""
        items = np.arange(1, len(self.codes))
        return items if self.is_scored is None else items[self.is_scored[1:]]

    def last_known(self, targets: np.ndarray) -> np.ndarray:
        """The step at which each is guessed."""
        return targets - 1

    @property
    def steps(self) -> np.ndarray:
        return self.last_known(self.targets)

    @cached_property
    def predictions(self) -> int:
        return len(self.targets)

    @cached_property
    def first_items(self) -> np.ndarray:
        """By code, the item at which it first appears."""
        return np.flatnonzero(first_visits(self.codes))

    @property
    def context(self) -> dict[str, np.ndarray]:
        return {name: self.columns[name] for name in self.information.context}

    @cached_property
    def times(self) -> pd.DatetimeIndex | None:
        return self.local_times() if self.information.known else None

    @property
    def arrivals(self) -> pd.DatetimeIndex:
        """With no clock, the items come a week apart, which tells nothing."""
        if self.times is None:
            return pd.DatetimeIndex(np.arange(len(self.codes)).astype("M8[W]").astype("M8[s]"))
        return self.times

    @property
    def told(self) -> pd.DatetimeIndex:
        """The latest time that is known at each step."""
        if self.information.known == "departure":
            return cast(pd.DatetimeIndex, self.ends)[:-1]
        return self.arrivals[1:] if self.information.known == "next_arrival" else self.arrivals[:-1]

    @cached_property
    def clock(self) -> Clock | None:
        return None if self.times is None else wall_clock(self.times, len(self.codes))

    @cached_property
    def told_clock(self) -> Clock | None:
        """Item i has the latest time that is known at step i."""
        if self.information.known == "arrival" or self.clock is None:
            return self.clock
        return wall_clock(self.told.append(self.told[-1:]), len(self.codes))

    def measures(self, estimator: Estimator) -> Measures:
        return self.once(estimator, lambda: measure(self.codes, estimator))

    def once(self, key: object, make: Callable[[], Made]) -> Made:
        """Whatever is worked out about a task is kept with it."""
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    @property
    def kept(self) -> dict[object, Any]:
        return self._kept.setdefault(self.information, {})

    def can_be_given(self, information: Information) -> bool:
        if information.known == "departure":
            return self.ends is not None
        return information.known != "next_arrival" or self.are_visits

    def given(self, information: Information) -> "Task":
        """The same cases with more or less to go on. What was worked out under it before is kept."""
        found = replace(self, information=information)
        found._kept = self._kept
        return found

    def taken(self, items: np.ndarray) -> "Task":
        """Those items, with nothing about others. The last has no end yet."""

        def some(values: Any) -> Any:
            return None if values is None else values[items]

        codes, times, ends = encode(self.codes[items]), some(self.local_times()), some(self.ends)
        return replace(
            self,
            codes=codes,
            local_times=lambda: times,
            space=self.space and self.space.taken(self.codes[items][first_visits(codes)]),
            ends=None if ends is None else ends.where(np.arange(len(ends)) < len(ends) - 1),
            columns={name: some(values) for name, values in self.columns.items()},
            features={name: some(values) for name, values in self.features.items()},
            **{n: some(getattr(self, n)) for n in ("lat", "lon", "is_scored", "is_training")},
        )

    def training(self) -> "Task | None":
        """Up to the last training item. When that one ended is left out, as test rows may say it."""
        items = np.flatnonzero(cast(np.ndarray, self.is_training))
        if not len(items):
            return None
        return replace(self, is_scored=self.is_training).taken(np.arange(items[-1] + 1))
