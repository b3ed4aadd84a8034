"""One person's sequences on the grid of samplings, spatial orders and time steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mobpred.core.person import Person
from mobpred.core.settings import Minutes, Section, Some
from mobpred.symbols.cells import FINEST_ORDER, coarsen, healpix_cells
from mobpred.symbols.codes import encode
from mobpred.symbols.sampling import Sampler, sampling_interval_minutes, supports

Order = Annotated[int, Field(ge=0, le=FINEST_ORDER)]
NO_SAMPLES = np.empty(0, np.intc)


class GridSettings(Section):
    """The grid of Smith et al. The first sampling is the one that the main figures show."""

    samplings: Annotated[list[Literal["observed", "released", "filled"]], *Some] = ["observed"]
    orders: Annotated[list[Order], *Some] = [18, 17, 16, 15, 14, 13, 12, 11, 10]
    minutes: Annotated[list[Minutes], *Some] = [5, 10, 15, 30, 45, 60]
    focus_order: Order = 16
    focus_minutes: Minutes = 15


class Sampled(NamedTuple):
    sampling: str
    order: int | None  # None for location ids
    minutes: int | None  # None for the fixes as they were recorded
    codes: np.ndarray
    fixes: np.ndarray  # the index of each sample's fix
    refusal: str | None = None  # a status, if the data cannot give this sequence

    @property
    def key(self) -> dict[str, Any]:
        return {"sampling": self.sampling, "order": self.order, "minutes": self.minutes}


@dataclass
class Grid:
    person: Person
    settings: GridSettings

    def __post_init__(self) -> None:
        self.sampler = Sampler(self.person.time_us, self.person.trajectory)
        self.interval_minutes = sampling_interval_minutes(self.person.time_us)

    @cached_property
    def sequences(self) -> list[Sampled]:
        return [
            sampled
            for sampling, minutes in product(self.settings.samplings, self.settings.minutes)
            for sampled in self._at_step(sampling, minutes, self.settings.orders)
        ]

    @cached_property
    def focus(self) -> Sampled:
        """The one sequence that the costlier measures use.

        Its step is the first from `focus_minutes` up that the data supports. Call records and
        check-ins may support none, and are then taken as recorded.
        """
        settings = self.settings
        steps = {
            settings.focus_minutes,
            *(m for m in settings.minutes if m > settings.focus_minutes),
        }
        minutes = min((m for m in steps if supports(self.interval_minutes, m)), default=None)
        sampling = (
            "observed" if self._refusal(settings.samplings[0], minutes) else settings.samplings[0]
        )
        return next(self._at_step(sampling, minutes, [settings.focus_order]))

    def as_recorded(self) -> Sampled:
        return next(self._at_step("observed", None, [self.settings.focus_order]))

    def _at_step(self, sampling: str, minutes: int | None, orders: list[int]) -> Iterator[Sampled]:
        person, refusal = self.person, self._refusal(sampling, minutes)
        if refusal:
            for order in orders if person.has_positions else [None]:
                yield Sampled(sampling, order, minutes, NO_SAMPLES, NO_SAMPLES, refusal)
            return
        if minutes is None:
            sampling, fixes = "recorded", np.arange(len(person.time_us))
        else:
            fixes = self.sampler.sample(minutes, sampling)
        if not person.has_positions:
            yield Sampled(
                sampling, None, minutes, encode(np.asarray(person.location)[fixes]), fixes
            )
            return
        finest = healpix_cells(person.lat[fixes], person.lon[fixes], max(orders))
        for order in orders:
            codes = encode(coarsen(finest, max(orders) - order))
            yield Sampled(sampling, order, minutes, codes, fixes)

    def _refusal(self, sampling: str, minutes: int | None) -> str | None:
        if minutes is not None and not supports(self.interval_minutes, minutes):
            return "unsupported"
        return (
            "needs_trajectories"
            if sampling == "filled" and self.person.trajectory is None
            else None
        )
