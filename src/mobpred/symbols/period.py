"""The period of one person's data that is studied, and its cells, stops and places."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from mobpred.core.person import Person
from mobpred.core.settings import Metres, Minutes, Some
from mobpred.core.units import DAY_US, HOUR_US, MINUTE_US
from mobpred.symbols.bins import bin_numbers, first_in_bins, longest_covered
from mobpred.symbols.cells import grid_cells
from mobpred.symbols.check_ins import are_check_ins, is_clocked
from mobpred.symbols.codes import changes, encode, first_visits
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.places import cluster_places, places_so_far
from mobpred.symbols.sampling import sampling_interval_minutes, supports
from mobpred.symbols.stays import KEPT, find_stays
from mobpred.symbols.stops import StopSettings, find_stops
from mobpred.symbols.timeline import USUAL_STEP_MINUTES, Timeline, is_one_step


class PeriodSettings(StopSettings):
    bin_minutes: Annotated[
        Minutes | None, BeforeValidator(lambda v: None if v == "auto" else v)
    ] = None
    min_coverage: Annotated[float, Field(ge=0, le=1)] = 0
    min_days: Annotated[float, Field(ge=0)] = 0
    min_items: Annotated[int, Field(ge=2)] = 5
    positions: Literal["auto", "fixes", "check-ins"] = "auto"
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

    @cached_property
    def kind(self) -> Literal["stays", "check-ins", "fixes"]:
        """What the rows are taken for. Fixes may have location ids, if a clock took them."""
        person, settings = self.person, self.settings
        if person.end_us is not None:
            return "stays"
        if settings.silences == "ignore":
            return "fixes"
        if person.location is not None:
            return "fixes" if is_clocked(person.time_us)[0] else "check-ins"
        if settings.positions != "auto":
            return settings.positions
        is_visits = len(person.time_us) >= settings.min_items and are_check_ins(person)
        return "check-ins" if is_visits else "fixes"

    @cached_property
    def logging_minutes(self) -> int | None:
        """The shortest time step, from ours up, that the fixes can serve."""
        least = min(self.settings.bin_minutes or USUAL_STEP_MINUTES, USUAL_STEP_MINUTES)
        return self.timeline.logging_minutes(least) if self.kind == "fixes" else None

    @cached_property
    def step_minutes(self) -> int:
        return self.settings.bin_minutes or self.logging_minutes or USUAL_STEP_MINUTES

    @cached_property
    def rows(self) -> slice:
        """The longest run of time bins that is covered well enough."""
        time_us = self.person.time_us
        if not self.settings.min_coverage:
            return slice(0, len(time_us))
        first = first_in_bins(time_us, self.step_minutes)
        bins = bin_numbers(time_us[first], self.step_minutes)
        covered = longest_covered(bins, self.settings.min_coverage)
        return slice(first[covered.start], np.append(first, len(time_us))[covered.stop])

    @cached_property
    def days(self) -> float:
        first, last = bin_numbers(self.person.time_us[self.rows][[0, -1]], self.step_minutes)
        return int(last - first + 1) * self.step_minutes * MINUTE_US / DAY_US

    @cached_property
    def interval_minutes(self) -> float:
        return sampling_interval_minutes(self.person.time_us)

    @property
    def is_regular(self) -> bool:
        """Whether the rows can tell where the person is at each step."""
        if self.settings.silences == "ignore":
            return self.kind == "fixes" and supports(self.interval_minutes, self.step_minutes)
        return supports(self.logging_minutes or np.inf, self.step_minutes)

    @property
    def qualifies(self) -> bool:
        """Whether the person passes the settings' filters. Each task also needs enough items."""
        can_stop = self.settings.silences == "infer" or self.kind == "stays" or self.is_regular
        has_rows = len(self.person.time_us[self.rows]) >= 2
        return can_stop and has_rows and self.days >= self.settings.min_days

    @property
    def finds_stays(self) -> bool:
        """Otherwise the rows are stops as they stand, or the papers' rules apply."""
        return self._infers and self.person.location is None

    @cached_property
    def stays(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the whole trace, with a verdict on each fix."""
        return find_stays(self.person, self.settings)

    @cached_property
    def timeline(self) -> Timeline:
        """For the next cell, a stay is any quarter of an hour within `noise_m`."""
        person, settings = self.person, self.settings
        longest_us = settings.stop_gap_hours * HOUR_US
        if not person.has_positions:
            first = np.flatnonzero(changes(np.asarray(person.location)))
            last = np.append(first[1:], len(person.time_us)) - 1
            ends = first, last, person.time_us[first], person.time_us[last]
            return Timeline(person, *ends, np.asarray(person.location)[first], longest_us)
        rules = StopSettings.of(settings).model_copy(
            update={"stop_m": settings.noise_m or settings.stop_m, "stop_minutes": 15}
        )
        is_alike = rules == StopSettings.of(settings)
        stays, verdicts = self.stays if is_alike else find_stays(person, rules)
        place = places_so_far(
            unit_vectors(stays["lat"], stays["lon"]), rules.stop_m, stays["error_m"]
        )
        if not (is_kept := verdicts == KEPT).all():
            trajectory = None if person.trajectory is None else person.trajectory[is_kept]
            person = replace(person.take(is_kept), trajectory=trajectory)
        first, last = (np.cumsum(is_kept)[stays[end]] - 1 for end in ("first", "last"))
        timeline = Timeline(
            person, first, last, stays["start_us"], stays["end_us"], place, longest_us
        )
        if settings.noise_m:  # each place keeps the position of its first stay, and so its cell
            at, centres = timeline.row_places, stays[first_visits(place)]
            lat, lon = person.lat.copy(), person.lon.copy()
            lat[at >= 0], lon[at >= 0] = (centres[axis][at[at >= 0]] for axis in ("lat", "lon"))
            timeline.rows = replace(person, lat=lat, lon=lon)
        return timeline

    @cached_property
    def steady(self) -> Person:
        """The whole trace, without its noise and with its sleeps filled in."""
        if self._infers:
            return self.timeline.filled(self.timeline.rows, self.step_minutes)
        is_steadied = self.kind == "fixes" and self.settings.noise_m
        return self.timeline.rows if is_steadied else self.person

    @cached_property
    def binned(self) -> Person:
        """The first fix of each time bin."""
        return self._first_in_bins(self.steady)

    @cached_property
    def is_observed(self) -> np.ndarray:
        """Which time bins have a fix. The others were filled in."""
        seen, steps = (
            bin_numbers(rows.time_us, self.step_minutes) for rows in (self.person, self.binned)
        )
        return seen.take(np.searchsorted(seen, steps), mode="clip") == steps

    @property
    def usual_wait_us(self) -> int:
        """A row accounts for this much time, and a wait that is half as long again is a silence."""
        return max(self.logging_minutes or 0, USUAL_STEP_MINUTES) * MINUTE_US

    @cached_property
    def gaps_us(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the times at which we do not know where the person was."""
        rows, half_us = self.timeline.rows if self._infers else self.person, self.usual_wait_us // 2
        starts_us = rows.time_us if rows.end_us is None else np.maximum.accumulate(rows.end_us)
        is_gap = rows.time_us[1:] - starts_us[:-1] > 3 * half_us
        if self._infers:
            is_gap[self.timeline.sleeps(USUAL_STEP_MINUTES)] = False
        return starts_us[:-1][is_gap] + half_us, rows.time_us[1:][is_gap] - half_us

    @property
    def accounted_share(self) -> float:
        """Of the time from the first row to the last, that which is in no gap."""
        (starts_us, ends_us), span_us = self.gaps_us, np.ptp(self.person.time_us)
        return 1 - (ends_us - starts_us).sum() / span_us if span_us else np.nan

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
        """One row a stop, with its end. Stays, check-ins and rows with location ids are stops already.

        A stop that was found among fixes has its error as its accuracy.
        """
        if self.finds_stays:
            stays = self.stays[0]
            stays = stays[(stays["first"] >= self.rows.start) & (stays["first"] < self.rows.stop)]
            names = {"time_us": "start_us", "accuracy_m": "error_m"}
            found = {to: stays[names.get(to, to)].copy() for to in (*names, "end_us", "lat", "lon")}
            return replace(self.person.take(stays["first"]), **found)
        if self.kind == "stays" or self.settings.silences == "infer":
            return self.person.take(self.rows)
        fixes = self._first_in_bins(self.person)
        if fixes.location is not None:
            return fixes
        first, last, lat, lon = find_stops(fixes.time_us, fixes.lat, fixes.lon, self.settings)
        return replace(fixes.take(first), lat=lat, lon=lon, end_us=fixes.time_us[last])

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
            error_m = self.stops.accuracy_m if self.finds_stays else None
            places = places_so_far(self.stop_points, radius_m, error_m)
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
        return self.settings.silences == "infer" and self.kind == "fixes"

    def _first_in_bins(self, rows: Person) -> Person:
        """Within the period."""
        start_us, end_us = self.person.time_us[self.rows][[0, -1]]
        start = np.searchsorted(rows.time_us, start_us)
        within_us = rows.time_us[start : np.searchsorted(rows.time_us, end_us, "right")]
        return rows.take(start + first_in_bins(within_us, self.step_minutes))
