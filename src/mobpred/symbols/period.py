"""The period of one person's data that is studied, and its cells, stops and places."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, cast

import numpy as np
from pydantic import BeforeValidator, Field

from mobpred.core.person import Person
from mobpred.core.settings import Metres, Minutes, Some
from mobpred.core.units import DAY_US, MINUTE_US
from mobpred.symbols.bins import bin_numbers, first_in_bins, longest_covered
from mobpred.symbols.cells import grid_cells
from mobpred.symbols.codes import changes, encode
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.noise import steadied
from mobpred.symbols.places import cluster_places, places_so_far
from mobpred.symbols.sampling import logging_minutes, sampling_interval_minutes, supports
from mobpred.symbols.silences import blur_m, is_one_step, with_silent_stays
from mobpred.symbols.stops import StopSettings, find_stops

USUAL_STEP_MINUTES = 15


class PeriodSettings(StopSettings):
    bin_minutes: Annotated[
        Minutes | None, BeforeValidator(lambda v: None if v == "auto" else v)
    ] = None
    min_coverage: Annotated[float, Field(ge=0, le=1)] = 0
    min_days: Annotated[float, Field(ge=0)] = 0
    min_items: Annotated[int, Field(ge=2)] = 5
    silences: Literal["infer", "ignore"] = "infer"
    noise_m: Annotated[int, Field(ge=0, le=100_000)] = 50
    cell_m: Annotated[list[Metres], *Some] = [50, 500, 5000]
    places: Literal["so_far", "whole_period"] = "so_far"
    place_m: Metres = 50
    place_min_stops: Annotated[int, Field(ge=1)] = 2
    repeats: Literal["merge", "keep"] = "merge"


class Visits(NamedTuple):
    """Stops at places. Consecutive stops at one place have merged, unless repeats are kept."""

    place: np.ndarray
    arrival_us: np.ndarray
    stop: np.ndarray  # the first of the merged stops


@dataclass
class Period:
    """Each step is worked out when it is first needed."""

    person: Person
    settings: PeriodSettings

    def __post_init__(self) -> None:
        time_us, is_stays = self.person.time_us, self.person.end_us is not None
        self.logging_minutes = (
            None if is_stays else logging_minutes(time_us, self.person.location is not None)
        )
        self.step_minutes = self.settings.bin_minutes or max(
            self.logging_minutes or 0, USUAL_STEP_MINUTES
        )
        # The longest run of time bins that is covered well enough.
        first = first_in_bins(time_us, self.step_minutes)
        bins = bin_numbers(time_us[first], self.step_minutes)
        covered = longest_covered(bins, self.settings.min_coverage)
        self.days = (
            int(bins[covered.stop - 1] - bins[covered.start] + 1)
            * self.step_minutes
            * MINUTE_US
            / DAY_US
        )
        self.rows = slice(first[covered.start], np.append(first, len(time_us))[covered.stop])

    @cached_property
    def interval_minutes(self) -> float:
        return sampling_interval_minutes(self.person.time_us)

    @property
    def is_regular(self) -> bool:
        """Whether the rows can tell where the person is at each step."""
        if self.settings.silences == "ignore":
            return self.person.end_us is None and supports(self.interval_minutes, self.step_minutes)
        return supports(self.logging_minutes or np.inf, self.step_minutes)

    @property
    def qualifies(self) -> bool:
        """Whether the person passes the settings' filters. Each task also needs enough items."""
        can_stop = self._rows_are_visits or self.is_regular or self._infers
        return (
            self.days >= self.settings.min_days
            and can_stop
            and len(self.person.time_us[self.rows]) >= 2
        )

    @cached_property
    def filled(self) -> Person:
        """The whole trace with its silent stays."""
        if not self._infers:
            return self.person
        return with_silent_stays(
            self.person, cast(int, self.logging_minutes), self.settings.stop_gap_hours
        )

    @property
    def steady(self) -> Person:
        """The whole trace, with its silent stays and without its noise."""
        return steadied(self.filled, self.settings.noise_m)

    @cached_property
    def binned(self) -> Person:
        """The first fix of each time bin."""
        return steadied(
            self.filled.take(self._first_rows(self.step_minutes)), self.settings.noise_m
        )

    @property
    def inferred_share(self) -> float:
        """Of the time steps that have a position, those that have no fix."""
        with_fix = first_in_bins(self.person.time_us[self.rows], self.step_minutes)
        return 1 - len(with_fix) / len(self.binned.time_us)

    def scored(self, time_us: np.ndarray, minutes: int) -> np.ndarray | None:
        """Which steps between those times count as predictions `minutes` ahead. None is all."""
        return is_one_step(time_us, minutes) if self.settings.silences == "infer" else None

    @property
    def cell_sizes_m(self) -> list[int | None]:
        """Location ids have no size."""
        return list(self.settings.cell_m) if self.person.has_positions else [None]

    def cells(self, size_m: int | None) -> np.ndarray:
        if size_m is None:
            return encode(np.asarray(self.binned.location))
        return encode(grid_cells(self.binned.lat, self.binned.lon, size_m))

    @cached_property
    def stops(self) -> Person:
        """One row a stop, with its end. Stays, check-ins and rows with location ids are stops already."""
        if self._rows_are_visits:
            return self.person.take(self.rows)
        minutes = (
            self.settings.bin_minutes
            or (self.logging_minutes if self._infers else None)
            or self.step_minutes
        )
        fixes = self.filled.take(self._first_rows(minutes))
        if fixes.location is not None:
            return fixes
        found = find_stops(fixes.time_us, fixes.lat, fixes.lon, self.settings)
        return replace(
            fixes.take(found.first), lat=found.lat, lon=found.lon, end_us=fixes.time_us[found.last]
        )

    @cached_property
    def stop_points(self) -> np.ndarray:
        return unit_vectors(self.stops.lat, self.stops.lon)

    @cached_property
    def visits(self) -> Visits:
        return self.visits_within(self.settings.place_m)

    def visits_within(self, radius_m: int) -> Visits:
        if self.stops.location is not None:
            places = encode(self.stops.location)
        elif self.settings.places == "so_far":
            is_blurred = self._infers and not self._rows_are_visits
            least_m = (
                blur_m(self.person, self.stops, cast(int, self.logging_minutes))
                if is_blurred
                else 0
            )
            places = places_so_far(self.stop_points, np.maximum(radius_m, least_m))
        else:
            places = cluster_places(self.stop_points, radius_m, self.settings.place_min_stops)
        first = np.flatnonzero(changes(places) | (self.settings.repeats == "keep"))
        return Visits(places[first], self.stops.time_us[first], first)

    @property
    def departures_us(self) -> np.ndarray | None:
        """The end of each visit. Check-ins have none. A stay that overlaps the next is cut short."""
        if self.stops.end_us is None:
            return None
        last_stops = np.append(self.visits.stop, len(self.stops.end_us))[1:] - 1
        ends_us = self.stops.end_us[last_stops]
        return np.minimum(ends_us, np.append(self.visits.arrival_us[1:], ends_us[-1:]))

    @property
    def _infers(self) -> bool:
        return self.settings.silences == "infer" and self.logging_minutes is not None

    @property
    def _rows_are_visits(self) -> bool:
        """The papers' rules put all but stays through time bins."""
        is_visits = self.person.location is not None or (
            self.logging_minutes is None and len(self.person.time_us) >= self.settings.min_items
        )
        return self.person.end_us is not None or (is_visits and self.settings.silences == "infer")

    def _first_rows(self, minutes: int) -> np.ndarray:
        """Of the filled trace: each time bin's first, within the period."""
        time_us, (start_us, end_us) = (
            self.filled.time_us,
            self.person.time_us[self.rows][[0, -1]],
        )
        start, end = np.searchsorted(time_us, start_us), np.searchsorted(time_us, end_us, "right")
        return start + first_in_bins(time_us[start:end], minutes)
