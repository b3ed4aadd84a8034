"""One person, prepared once for all the analyses."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from mobpred.analyses.tasks import by_item, cell_task, sample_task, sampled_rows, visit_task
from mobpred.core.person import Person
from mobpred.core.settings import Section
from mobpred.predictors.task import Task
from mobpred.symbols.grid import Grid, GridSettings, Sampled
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.zones import zone_of

Made = TypeVar("Made")


class Prepared:
    """Each method takes the analysis's own settings, which must hold all that it reads."""

    def __init__(
        self, person: Person, timezone: str | None, fitted: Mapping[str, Any] | None = None
    ) -> None:
        """`fitted` holds what analyses have fitted on everyone, by their names."""
        self.person, self._timezone, self.fitted = person, timezone, fitted or {}
        self._made: dict[Hashable, Any] = {}

    @cached_property
    def zone(self) -> str:
        return zone_of(self.person, self._timezone)

    def grid(self, settings: Section) -> Grid:
        return self._once("grid", lambda: Grid(self.person, GridSettings.of(settings)))

    def period(self, settings: Section) -> Period:
        return self._once("period", lambda: Period(self.person, PeriodSettings.of(settings)))

    def on_grid(self, sampled: Sampled) -> Task:
        step = sampled.sampling, sampled.minutes
        rows = self._once(step, partial(sampled_rows, self.person, sampled))
        task = self._once(
            (*step, sampled.order), lambda: sample_task(rows, sampled, lambda: self.zone)
        )
        task.of_rows = self._once((*step, "shared"), dict)
        return task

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
        rows = sampled_rows(person, sampled)
        is_scored = period.scored(rows.time_us, sampled.minutes) if sampled.minutes else None
        task = sample_task(rows, sampled, lambda: self.zone)
        return sampled, replace(task, is_scored=by_item(is_scored))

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
        return self._once(
            ("next_cell", size_m, minutes), lambda: cell_task(period, self.zone, size_m, minutes)
        )

    def next_place(self, settings: Section) -> Task:
        return self._once("next_place", partial(visit_task, self.period(settings), self.zone))

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def forget(self) -> None:
        """The tasks refer back to this object, so their memory would otherwise be freed late."""
        self._made.clear()
