"""Silences: a logger that stops and starts again in one place saw a stay, and any other a gap."""

from dataclasses import replace

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.units import HOUR_US, MINUTE_US
from mobpred.symbols.codes import run_ages
from mobpred.symbols.earth import distances_m, unit_vectors

SILENT_INTERVALS = 1.5
NEAR_M = 200
RECENT_STEPS = 50
BLUR_STEPS = 20, 1000  # the fewest that tell a logger's shortest step, and the most that it needs
MAX_BLUR_M = 600  # a longer last step would merge whole neighbourhoods
BLUR_MARGIN = 1.25  # for the noise of the fixes
MAX_INFERRED_FIXES = 20_000_000  # 190 years of them


def with_silent_stays(person: Person, minutes: int, max_hours: float) -> Person:
    """The person with a fix every `minutes` in each silence that was a stay."""
    time_us, step_us = person.time_us, minutes * MINUTE_US
    waits_us = np.diff(time_us)
    is_silence = waits_us > SILENT_INTERVALS * step_us
    before = np.flatnonzero(is_silence & (waits_us <= max_hours * HOUR_US))
    before = before[_ends_nearby(person, before, np.flatnonzero(~is_silence))]
    if not len(before):
        return person
    counts = np.ones(len(time_us), int)
    counts[before] += (time_us[before + 1] - 1) // step_us - time_us[before] // step_us
    if counts.sum() - len(counts) > MAX_INFERRED_FIXES:
        raise MobpredError(
            f"Its silences would give over {MAX_INFERRED_FIXES:,} fixes: check its times."
        )
    rows = np.repeat(np.arange(len(time_us)), counts)
    steps_in = run_ages(rows)
    times = np.where(steps_in > 0, (time_us[rows] // step_us + steps_in) * step_us, time_us[rows])
    trajectory = None if person.trajectory is None else person.trajectory[rows]
    return replace(person.take(rows), time_us=times, trajectory=trajectory)


def _ends_nearby(person: Person, silences: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Both give the fix before each wait: those that are silences, and the ordinary ones.

    A logger that is seen mostly on the move wakes only after the person has left, so for it, near
    is two of the steps that they have lately made: one before the stay and one after.
    """
    if not person.has_positions:
        return np.asarray(person.location)[silences] == np.asarray(person.location)[silences + 1]

    jumps_m = _moved_m(person, silences)
    is_near = jumps_m <= NEAR_M
    counts = np.searchsorted(steps, silences)
    if len(far := np.flatnonzero(~is_near & (counts > 0))):
        # Early on there are too few steps, and those that there are stand in for the rest.
        recent = steps[counts[far, None] - 1 - np.arange(RECENT_STEPS) % counts[far, None]]
        median_m, long_m = np.quantile(
            _moved_m(person, recent.ravel()).reshape(recent.shape), [0.5, 0.9], axis=1
        )
        is_near[far] = (median_m > NEAR_M / 4) & (jumps_m[far] <= 2 * long_m)
    return is_near


def is_one_step(time_us: np.ndarray, minutes: int) -> np.ndarray:
    """Whether each item but the first comes about `minutes` after the one before."""
    return np.abs(np.diff(time_us) / (minutes * MINUTE_US) - 1) <= 0.5


def blur_m(person: Person, stops: Person, minutes: int) -> np.ndarray:
    """How far each stop may lie from others at the same spot, because it was inferred.

    A logger that sleeps during stays may last see a person one step short of their stop. That step
    is about as long as the one before it, and at least as long as the logger's shortest. The two
    ends of the silence show it too.
    """
    fewest, most = BLUR_STEPS
    steps_m = _moved_m(person, np.arange(min(len(person.time_us) - 1, most)))
    shortest_m = np.append(np.zeros(fewest), np.minimum.accumulate(steps_m)[fewest:])
    middle_us = (stops.time_us + np.asarray(stops.end_us)) // 2
    rows = np.searchsorted(person.time_us, middle_us, "right") - 1
    silent_us = SILENT_INTERVALS * minutes * MINUTE_US
    is_silent, was_silent = (np.diff(person.time_us)[at] > silent_us for at in (rows, rows - 1))
    jumps_m, last_m = _moved_m(person, rows), _moved_m(person, rows - 1) * (rows > 0) * ~was_silent
    own_m = is_silent * np.maximum(jumps_m * (jumps_m <= NEAR_M), np.minimum(last_m, MAX_BLUR_M))
    return np.maximum(2 * shortest_m[(rows - 1).clip(0, len(shortest_m) - 1)], BLUR_MARGIN * own_m)


def _moved_m(person: Person, rows: np.ndarray) -> np.ndarray:
    return distances_m(*(unit_vectors(person.lat[at], person.lon[at]) for at in (rows, rows + 1)))
