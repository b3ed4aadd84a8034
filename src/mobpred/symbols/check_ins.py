"""Whether bare positions are check-ins, each of which names a place, or fixes from a device."""

import numpy as np

from mobpred.core.person import Person
from mobpred.core.units import DAY_US, HOUR_US, MINUTE_US
from mobpred.symbols.codes import changes, encode, first_visits
from mobpred.symbols.earth import distances_m, unit_vectors
from mobpred.symbols.places import places_so_far
from mobpred.symbols.sampling import spread

SAMPLES = 48
ALIKE = 0.05
NEAR_M, SAME_M = 100, 25
FEW_ROWS = 50
QUICK_US = 16 * MINUTE_US
MOST_HOURS_A_DAY = 10  # in which someone checks in, on the days that they do


def is_clocked(time_us: np.ndarray, bounds: np.ndarray | None = None) -> np.ndarray:
    """For each person, whether a clock took their rows: many waits are like the one before."""
    bounds = np.array([0, len(time_us)]) if bounds is None else bounds
    counts = np.diff(bounds)[:, None]
    rows = bounds[:-1, None] + (spread(SAMPLES) * (counts - 2).clip(0)).astype(int)
    first, second, third = (time_us.take(rows + step, mode="clip") for step in range(3))
    is_alike = abs(third - 2 * second + first) < ALIKE * (second - first)
    return (is_alike.mean(axis=1) >= 0.3) & (counts[:, 0] > 2)


def are_check_ins(person: Person) -> bool:
    """Check-ins are few, and come back to the same spots. Fixes linger nearby, or follow a journey."""
    hours, days = (changes(person.time_us // us).sum() for us in (HOUR_US, DAY_US))
    rows = person.take(changes(person.time_us // MINUTE_US))
    if hours > MOST_HOURS_A_DAY * days or len(rows.time_us) < 2 or is_clocked(person.time_us)[0]:
        return False
    points = unit_vectors(rows.lat, rows.lon)
    is_near = distances_m(points[:-1], points[1:]) <= NEAR_M
    is_exact = ~first_visits(encode(rows.lat + 1j * rows.lon))[1:]
    is_return = ~first_visits(places_so_far(points, SAME_M))[1:] & ~is_near
    is_quick = np.diff(rows.time_us) <= QUICK_US
    lingers = np.mean(is_near & ~is_exact) > max(is_return.mean(), 1 / 5)
    follows = is_quick.mean() > 1 / 3 and np.mean(is_exact & ~is_near) < 1 / 10
    never_returns = is_return.mean() < 1 / 10 and len(is_return) >= FEW_ROWS
    return not (lingers or follows or never_returns)
