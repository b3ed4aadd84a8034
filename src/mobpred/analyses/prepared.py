"""One person, prepared once for all the analyses."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mobpred.analyses.details import visit_details
from mobpred.core.person import Person
from mobpred.core.settings import Section
from mobpred.evaluation.task import Task
from mobpred.predictors.features import stop_features
from mobpred.predictors.protocol import History
from mobpred.predictors.weights import fitted_as
from mobpred.symbols.bins import first_in_bins
from mobpred.symbols.codes import encode
from mobpred.symbols.grid import Grid, GridSettings, Sampled
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.zones import local_times, zone_of

Made = TypeVar("Made")


class Prepared:
    """Each method takes the analysis's own settings, and fails if they lack any that it reads."""

    def __init__(
        self, person: Person, timezone: str | None, fitted: Mapping[str, Any] | None = None
    ) -> None:
        """`fitted` holds what analyses have fitted on everyone, by their names."""
        self.person, self._timezone, self.fitted = person, timezone, fitted or {}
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

    def focus(self, settings: Section) -> tuple[Sampled, Task]:
        """The sequence that the headline estimate rests on, with silences and noise dealt with."""
        period, grid = self.period(settings), self.grid(settings)
        if period.settings.silences == "ignore" and not period.settings.noise_m:
            return grid.focus, self.on_grid(grid.focus)
        person = period.steady
        if period.logging_minutes is None and person.location is not None:
            person = replace(person, lat=np.empty(0), lon=np.empty(0))  # the ids are the places
        cleaned = Grid(person, grid.settings)
        sampled = cleaned.focus if period.logging_minutes else cleaned.as_recorded()
        time_us = np.maximum.accumulate(person.time_us[sampled.fixes])
        is_scored = period.scored(time_us, sampled.minutes) if sampled.minutes else None
        return sampled, self._task(sampled.codes, lambda: time_us, is_scored)

    def tasks(self, settings: Section) -> dict[str, Task]:
        """Those of `next_cell` and `next_place` that the person has enough data for."""
        period = self.period(settings)
        if not period.qualifies:
            return {}
        found = {"next_cell": self.next_cell(settings)} if period.is_regular else {}
        found["next_place"] = self.next_place(settings)
        return {
            name: task
            for name, task in found.items()
            if task.predictions + 1 >= period.settings.min_items
        }

    def next_cell(self, settings: Section, size_m: int | None = None, multiple: int = 1) -> Task:
        """At the main cell size and time step, unless another is asked for."""
        period = self.period(settings)
        size_m, minutes = size_m or period.cell_sizes_m[0], multiple * period.step_minutes

        def make() -> Task:
            kept = first_in_bins(period.binned.time_us, minutes)
            time_us = period.binned.time_us[kept]
            return self._task(
                encode(period.cells(size_m)[kept]), lambda: time_us, period.scored(time_us, minutes)
            )

        return self._once(("next_cell", size_m, minutes), make)

    def next_place(self, settings: Section) -> Task:
        visits = self.period(settings).visits

        def make() -> Task:
            times = self.local(visits.arrival_us)
            details = replace(visit_details(self.period(settings), self.zone), context={})
            return Task(History(visits.place, lambda: times, {}, self._fitted_as, details))

        return self._once("next_place", make)

    def stop_features(self, settings: Section) -> dict[str, np.ndarray]:
        period = self.period(settings)
        visits = period.visits
        points = period.stop_points[visits.stop] if self.person.has_positions else None
        return self._once(
            "features", lambda: stop_features(visits.place, self.local(visits.arrival_us), points)
        )

    @cached_property
    def _fitted_as(self) -> str | None:
        return fitted_as(self.person)

    def _task(
        self,
        codes: np.ndarray,
        time_us: Callable[[], np.ndarray],
        is_scored: np.ndarray | None = None,
    ) -> Task:
        return Task(
            History(codes, lambda: self.local(time_us()), fitted_as=self._fitted_as), is_scored
        )

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def forget(self) -> None:
        """The tasks refer back to this object, so their memory would otherwise be freed late."""
        self._made.clear()
