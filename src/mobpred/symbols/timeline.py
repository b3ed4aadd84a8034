"""Where a person was as time passed: at a stay, under way, or unknown. It gives the next cell."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.units import MINUTE_US
from mobpred.symbols.codes import run_ages
from mobpred.symbols.sampling import JITTER, spread, supports

USUAL_STEP_MINUTES = 15
ROUND_MINUTES = (2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 1440)
MAX_INFERRED_FIXES = 20_000_000  # 570 years of them at the usual step
LEAST_Z = 2.5  # standard errors, so that a few lucky silences are not taken for sleep
MOMENTS = spread(1000)


@dataclass
class Timeline:
    """`rows` are in time order. Each stay has a first and a last row, a start, an end and a place."""

    rows: Person
    first: np.ndarray
    last: np.ndarray
    start_us: np.ndarray
    end_us: np.ndarray
    place: np.ndarray
    longest_wait_us: float  # that a stay may hold

    def __post_init__(self) -> None:
        self.waits_us = np.diff(self.rows.time_us)

    def stay_at(self, time_us: np.ndarray) -> np.ndarray:
        """The stay that holds each time, or -1."""
        stay = np.searchsorted(self.start_us, time_us, "right") - 1
        return np.where(time_us <= np.append(self.end_us, 0)[stay], stay, -1)

    def sleeps(self, minutes: int) -> np.ndarray:
        """The waits of over `minutes` in which the device was silent because the person stayed.

        Silences that fall at random end elsewhere as often as any other stretch of their length
        does. Filling those that end nearby would then keep the hits and lose the misses.
        """
        waits_us, step_us = self.waits_us, JITTER * USUAL_STEP_MINUTES * MINUTE_US
        silences = np.flatnonzero(
            (waits_us > JITTER * minutes * MINUTE_US) & (waits_us <= self.longest_wait_us)
        )
        is_held = self._stay_in(silences) >= 0
        octaves = np.floor(np.log2(waits_us[silences] / step_us))
        is_sure = False
        for octave in np.unique(octaves[is_held]):
            alike = octaves == octave
            share, count = self._moving_share(np.median(waits_us[silences[alike]])), alike.sum()
            moves = count - is_held[alike].sum()
            is_held[alike] &= (are_few := moves <= count * share / 2)
            is_sure |= are_few and count * share - moves > LEAST_Z * np.sqrt(count * share)
        asleep = silences[is_held]
        is_much = waits_us[asleep].sum() > waits_us[waits_us <= self.longest_wait_us].sum() / 4
        return asleep if is_sure or (is_much and len(asleep) >= 3) else asleep[:0]

    def logging_minutes(self, least: int) -> int | None:
        """The time step that gives the most guesses: `least`, or the device's usual longer wait."""
        waits = self.waits_us / MINUTE_US
        is_short, asleep = waits <= JITTER * least, self.sleeps(least)
        long = np.sort(np.delete(np.where(is_short, 0, waits), asleep))
        long = long[(long > 0) & (long <= JITTER * ROUND_MINUTES[-1])]
        alike = np.searchsorted(long, long * JITTER**2) - np.arange(len(long))
        if alike.max(initial=0) <= waits[is_short].sum() / least:
            return least if is_short.any() or len(asleep) else None
        usual = long[alike.argmax() + alike.max() // 2]
        return next(minutes for minutes in ROUND_MINUTES if supports(usual, minutes))

    def filled(self, rows: Person, minutes: int) -> Person:
        """Those rows, which are ours with any positions, and one more every `minutes` of each sleep."""
        asleep, time_us, step_us = self.sleeps(minutes), rows.time_us, minutes * MINUTE_US
        if not len(asleep):
            return rows
        stay = self._stay_in(asleep)
        from_us, counts, source = (
            time_us.copy(),
            np.ones(len(time_us), int),
            np.arange(len(time_us)),
        )
        from_us[asleep] = np.maximum(time_us[asleep], self.start_us[stay])
        until_us = np.minimum(time_us[asleep + 1] - 1, self.end_us[stay])
        counts[asleep] += until_us // step_us - from_us[asleep] // step_us
        if counts.sum() - len(counts) > MAX_INFERRED_FIXES:
            raise MobpredError(
                f"Its silences would give over {MAX_INFERRED_FIXES:,} fixes: check its times."
            )
        source[asleep] = np.maximum(asleep, self.first[stay])
        before = np.repeat(np.arange(len(time_us)), counts)
        ticks = run_ages(before)
        spots = np.where(ticks > 0, source[before], before)
        return replace(
            rows.take(before),
            time_us=np.where(
                ticks > 0, (from_us[before] // step_us + ticks) * step_us, time_us[before]
            ),
            lat=rows.lat[spots] if rows.has_positions else rows.lat,
            lon=rows.lon[spots] if rows.has_positions else rows.lon,
            trajectory=None if rows.trajectory is None else rows.trajectory[before],
        )

    @cached_property
    def row_places(self) -> np.ndarray:
        """Each row's place. A row outside any stay has a negative number of its own."""
        places = -1 - np.arange(len(self.rows.time_us))
        counts = self.last - self.first + 1
        stay = np.repeat(np.arange(len(counts)), counts)
        places[self.first[stay] + run_ages(stay)] = self.place[stay]
        return places

    def _stay_in(self, waits: np.ndarray) -> np.ndarray:
        return self.stay_at(self.rows.time_us[waits] + self.waits_us[waits] // 2)

    @cached_property
    def _moments_us(self) -> np.ndarray:
        """From all over the trace, but for its long gaps."""
        passed_us = np.cumsum(self.waits_us * (self.waits_us <= self.longest_wait_us))
        chosen_us = MOMENTS * passed_us[-1]
        wait = np.searchsorted(passed_us, chosen_us)
        return self.rows.time_us[wait + 1] - (passed_us[wait] - chosen_us).astype(np.int64)

    def _moving_share(self, lag_us: float) -> float:
        """How often the place where the person was last seen is another one that much later."""
        now, then = (
            self.row_places[np.searchsorted(self.rows.time_us, self._moments_us + lag, "right") - 1]
            for lag in (0, int(lag_us))
        )
        return float(np.mean(now != then))


def is_one_step(time_us: np.ndarray, minutes: int) -> np.ndarray:
    """Whether each item but the first comes about `minutes` after the one before."""
    return np.abs(np.diff(time_us) / (minutes * MINUTE_US) - 1) <= 0.5
