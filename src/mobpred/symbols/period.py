"""One person's longest well-covered period, and its cells, stops and places, as in Cuttone et al."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from mobpred.core.person import Person
from mobpred.core.settings import Metres, Minutes, Some
from mobpred.core.units import DAY_US, MINUTE_US
from mobpred.symbols.bins import bin_numbers, longest_covered
from mobpred.symbols.cells import grid_cells
from mobpred.symbols.codes import changes, encode
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.places import cluster_places
from mobpred.symbols.sampling import sampling_interval_minutes, supports
from mobpred.symbols.stops import Stops, StopSettings, find_stops


class PeriodSettings(StopSettings):
    bin_minutes: Minutes = 15
    min_coverage: Annotated[float, Field(ge=0, le=1)] = 0.9
    min_days: Annotated[float, Field(ge=0)] = 90
    cell_m: Annotated[list[Metres], *Some] = [50, 500, 5000]
    place_m: Metres = 50
    place_min_stops: Annotated[int, Field(ge=1)] = 2


class Visits(NamedTuple):
    """Stops at places, after consecutive stops at one place have merged."""

    place: np.ndarray
    arrival_us: np.ndarray
    stop: np.ndarray  # the first of the merged stops


def covered_period(person: Person, minutes: int, min_coverage: float) -> tuple[Person, float]:
    """The binned fixes of the longest well-covered period, and its length in days."""
    bins = bin_numbers(person.time_us, minutes)
    if not (is_first := changes(bins)).all():
        person, bins = person.take(np.flatnonzero(is_first)), bins[is_first]
    period = longest_covered(bins, min_coverage)
    bin_count = int(bins[period.stop - 1] - bins[period.start]) + 1
    return person.take(period), bin_count * minutes * MINUTE_US / DAY_US


@dataclass
class Period:
    """Each step is worked out when it is first needed."""

    person: Person
    settings: PeriodSettings

    def __post_init__(self) -> None:
        limits = self.settings.bin_minutes, self.settings.min_coverage
        self.binned, self.days = covered_period(self.person, *limits)

    @cached_property
    def interval_minutes(self) -> float:
        return sampling_interval_minutes(self.person.time_us)

    @property
    def qualifies(self) -> bool:
        return (
            self.days >= self.settings.min_days
            and len(self.binned.time_us) >= 2
            and supports(self.interval_minutes, self.settings.bin_minutes)
        )

    @property
    def cell_sizes_m(self) -> list[int | None]:
        """Location ids have no size."""
        return list(self.settings.cell_m) if self.binned.location is None else [None]

    def cells(self, size_m: int | None) -> np.ndarray:
        if size_m is None:
            return encode(np.asarray(self.binned.location))
        return encode(grid_cells(self.binned.lat, self.binned.lon, size_m))

    @cached_property
    def stops(self) -> Stops:
        """With location ids, each run of one id is a stop."""
        binned, settings = self.binned, self.settings
        if binned.location is not None:
            first = np.flatnonzero(changes(binned.location))
            last = np.append(first[1:], len(binned.location)) - 1
            return Stops(first, last, binned.lat, binned.lon)
        return find_stops(binned.time_us, binned.lat, binned.lon, settings)

    @cached_property
    def stop_points(self) -> np.ndarray:
        return unit_vectors(self.stops.lat, self.stops.lon)

    @cached_property
    def visits(self) -> Visits:
        return self.visits_within(self.settings.place_m)

    def visits_within(self, radius_m: int) -> Visits:
        if self.binned.location is not None:
            places = encode(self.binned.location[self.stops.first])
        else:
            places = cluster_places(self.stop_points, radius_m, self.settings.place_min_stops)
        first = np.flatnonzero(changes(places))
        return Visits(places[first], self.binned.time_us[self.stops.first[first]], first)
