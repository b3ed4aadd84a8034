"""One person, prepared once for all the analyses."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mobpred.core.person import Person
from mobpred.core.settings import Section
from mobpred.evaluation.task import Task
from mobpred.predictors.features import stop_features
from mobpred.predictors.protocol import History
from mobpred.predictors.weights import fitted_as
from mobpred.symbols.grid import Grid, GridSettings, Sampled
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.zones import local_times, zone_of

Made = TypeVar("Made")


class Prepared:
    """Each method takes the analysis's own settings, and fails if they lack any that it reads."""

    def __init__(self, person: Person, timezone: str | None) -> None:
        self.person, self._timezone = person, timezone
        self._made: dict[Hashable, Any] = {}

    @cached_property
    def zone(self) -> str:
        return zone_of(self.person, self._timezone)

    def local(self, time_us: np.ndarray) -> pd.DatetimeIndex:
        return local_times(time_us, self.zone)

    def grid(self, settings: Section) -> Grid:
        return self._once("grid", partial(Grid, self.person, GridSettings.of(settings)))

    def period(self, settings: Section) -> Period:
        return self._once("period", partial(Period, self.person, PeriodSettings.of(settings)))

    def on_grid(self, sampled: Sampled) -> Task:
        def time_us() -> np.ndarray:  # trajectories may overlap
            return np.maximum.accumulate(self.person.time_us[sampled.fixes])

        return self._once(tuple(sampled.key.values()), lambda: self._task(sampled.codes, time_us))

    def next_cell(self, settings: Section) -> Task:
        period = self.period(settings)
        cells = partial(period.cells, period.cell_sizes_m[0])
        return self._once("next_cell", lambda: self._task(cells(), lambda: period.binned.time_us))

    def next_place(self, settings: Section) -> Task:
        visits = self.period(settings).visits
        return self._once("next_place", lambda: self._task(visits.place, lambda: visits.arrival_us))

    def stop_features(self, settings: Section) -> dict[str, np.ndarray]:
        period = self.period(settings)
        visits = period.visits
        points = period.stop_points[visits.stop] if self.person.location is None else None
        return self._once(
            "features", lambda: stop_features(visits.place, self.local(visits.arrival_us), points)
        )

    @cached_property
    def _fitted_as(self) -> str | None:
        return fitted_as(self.person)

    def _task(self, codes: np.ndarray, time_us: Callable[[], np.ndarray]) -> Task:
        return Task(History(codes, lambda: self.local(time_us()), fitted_as=self._fitted_as))

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def forget(self) -> None:
        """The tasks refer back to this object, so their memory would otherwise be freed late."""
        self._made.clear()
