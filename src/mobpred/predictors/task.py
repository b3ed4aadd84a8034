"""One person, and one question about them: all that a model is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from mobpred.core.clock import Clock, wall_clock
from mobpred.core.units import DAY_US, MINUTE_US
from mobpred.entropy.bounds import Measures, measure
from mobpred.entropy.rates import Estimator
from mobpred.symbols.codes import encode, first_visits
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.spaces import Space
from mobpred.symbols.timeline import is_one_step

TASKS = ("next_cell", "next_place")
# The latest time that a model is told: of the arrival here, the departure, or the next arrival.
# At a horizon it is always told its target's time, and `next_arrival` tells those of all targets.
Known = Literal["arrival", "departure", "next_arrival"]
Aim = Literal["accuracy", "distance", "geobleu"]  # what first guesses are chosen for
Made = TypeVar("Made")
BY_ITEM = ("lat", "lon", "is_scored", "is_training", "guessed_at")
REHEARSAL_US = 15 * DAY_US
GOLDEN = (5**0.5 - 1) / 2  # its multiples keep time with no routine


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
    aim: Aim = "accuracy"
    # The rest are by item.
    lat: np.ndarray | None = None
    lon: np.ndarray | None = None
    ends: pd.DatetimeIndex | None = None
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # floats, or text and None
    features: Mapping[str, np.ndarray] = field(default_factory=dict)  # those of the regressions
    is_scored: np.ndarray | None = None  # None for all. An item after a gap is history only.
    is_training: np.ndarray | None = None  # None without a split
    guessed_at: np.ndarray | None = None  # at a horizon, the last item that is known, or -1
    _kept: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    # What rests on the times and positions alone. Tasks that differ only in cell size may share it.
    of_rows: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def targets(self) -> np.ndarray:
        """The items that are guessed and scored."""
        items = np.arange(1, len(self.codes))
        return items if self.is_scored is None else items[self.is_scored[1:]]

    def last_known(self, targets: np.ndarray) -> np.ndarray:
        """The step at which each is guessed."""
        return targets - 1 if self.guessed_at is None else self.guessed_at[targets]

    @property
    def is_ahead(self) -> bool:
        return self.guessed_at is not None

    def ahead(self, lead_us: np.ndarray | int) -> "Task":
        """Each item is guessed that long before its time. One with no item so early is not scored."""
        time_us, before = self.time_us, np.arange(len(self.codes)) - 1
        known = np.minimum(np.searchsorted(time_us, time_us - lead_us, "right") - 1, before)
        if self.step_minutes:  # fixes come a little early or late, and a step is still a step
            is_step = np.append(False, is_one_step(time_us, self.step_minutes))
            known = np.where(is_step & (lead_us <= self.step_minutes * MINUTE_US), before, known)
        is_scored = known >= 0 if self.is_scored is None else self.is_scored & (known >= 0)
        return replace(self, guessed_at=known, is_scored=is_scored)

    def unseen_from(self, item: int) -> "Task":
        """That item and all later ones are guessed from those before it.

        The earlier ones are for fitting, so they rehearse all horizons, from minutes to two weeks.
        """
        shares = np.arange(len(self.codes)) * GOLDEN % 1
        leads_us = REHEARSAL_US * np.where(shares < 0.7, shares / 0.7, 1000 ** ((shares - 1) / 0.3))
        later_us = self.time_us[item:] - self.time_us[item - 1]
        found = self.ahead(np.append(leads_us[:item].astype(np.int64), later_us))
        cast(np.ndarray, found.guessed_at)[item:] = item - 1
        return found

    @cached_property
    def steps(self) -> np.ndarray:
        return self.last_known(self.targets)

    @cached_property
    def predictions(self) -> int:
        return len(self.targets)

    @cached_property
    def first_items(self) -> np.ndarray:
        """By code, the item at which it first appears."""
        return np.flatnonzero(first_visits(self.codes))

    def has_seen(self, codes: np.ndarray, items: np.ndarray | int) -> np.ndarray:
        """Whether each code has appeared by that item. The two broadcast, and -1 never has."""
        return (codes >= 0) & (codes < self.first_items.searchsorted(items, "right"))

    @cached_property
    def points(self) -> np.ndarray:
        """By code, the centre of the location, as a unit vector."""
        space = cast(Space, self.space)
        return unit_vectors(*space.centres(space.keys))

    @property
    def context(self) -> dict[str, np.ndarray]:
        return {name: self.columns[name] for name in self.information.context}

    @property
    def times(self) -> pd.DatetimeIndex | None:
        return self.shared("times", self.local_times) if self.information.known else None

    @property
    def arrivals(self) -> pd.DatetimeIndex:
        """With no clock, the items come a week apart, which tells nothing."""
        if self.times is None:
            return pd.DatetimeIndex(np.arange(len(self.codes)).astype("M8[W]").astype("M8[s]"))
        return self.times

    @property
    def time_us(self) -> np.ndarray:
        return self.once("time_us", lambda: self.arrivals.as_unit("us").asi8)

    def asked_about(self, targets: np.ndarray) -> pd.DatetimeIndex:
        """The time of each target, as nearly as a model is told it."""
        if self.is_ahead:
            return self.arrivals[targets]
        return self.told[targets - 1] + pd.Timedelta(minutes=self.step_minutes or 0)

    @property
    def told(self) -> pd.DatetimeIndex:
        """The latest time that is known at each step."""
        if self.information.known == "departure":
            return cast(pd.DatetimeIndex, self.ends)[:-1]
        return self.arrivals[1:] if self.information.known == "next_arrival" else self.arrivals[:-1]

    @property
    def clock(self) -> Clock | None:
        if (times := self.times) is None:
            return None
        return self.shared("clock", lambda: wall_clock(times, len(self.codes)))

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

    def shared(self, key: object, make: Callable[[], Made]) -> Made:
        if key not in self.of_rows:
            self.of_rows[key] = make()
        return self.of_rows[key]

    @property
    def kept(self) -> dict[object, Any]:
        return self._kept.setdefault(self.information, {})

    def can_be_given(self, information: Information) -> bool:
        if information.known == "departure":
            return self.ends is not None
        return information.known != "next_arrival" or self.are_visits or self.is_ahead

    def given(self, information: Information) -> "Task":
        """The same cases with more or less to go on. What was worked out under it before is kept."""
        found = replace(self, information=information)
        found._kept = self._kept
        return found

    def taken(self, items: np.ndarray) -> "Task":
        """Those items, with nothing about others. The last has no end yet.

        At a horizon, they must be the first ones.
        """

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
            **{name: some(getattr(self, name)) for name in BY_ITEM},
        )

    def training(self) -> "Task | None":
        """Up to the last training item. When that one ended is left out, as test rows may say it."""
        items = np.flatnonzero(is_training := cast(np.ndarray, self.is_training))
        if not len(items):
            return None
        is_scored = is_training & (self.last_known(np.arange(len(self.codes))) >= 0)
        return replace(self, is_scored=is_scored).taken(np.arange(items[-1] + 1))
