"""Sources that keep to a repeating plan, and stray from it at random."""

from itertools import cycle

import numpy as np

from mobpred.synthetic.sources.odds import Rng, Steps, favouring
from mobpred.synthetic.sources.parameters import exponent_shift, log_uniform, whole, zipf


def _follow(plan: np.ndarray, chance: float, strays: np.ndarray) -> Steps:
    odds = {place: favouring(place, chance, strays) for place in np.unique(plan)}
    for place in cycle(plan):
        yield odds[place]


def schedule(length: int, rng: Rng) -> Steps:
    """80% a daily plan of five places in blocks of hours, or else Zipf(0.9 to 1.6) over 60 to 500."""
    size = log_uniform(60, 500, rng)
    block_starts = np.sort(rng.choice(np.arange(1, 24), 4, replace=False))
    plan = rng.choice(size, 5, replace=False)[block_starts.searchsorted(np.arange(24), "right")]
    return _follow(plan, 0.8, zipf(size, 1.2 + exponent_shift(rng)))


def noisy_cycle(length: int, rng: Rng) -> Steps:
    """55 to 85% a plan with a period of 7 to 35 steps over 8 to 20 symbols, or else any of them."""
    size = log_uniform(8, 20, rng)
    plan = rng.integers(size, size=whole(7, 35, rng))
    return _follow(plan, rng.uniform(0.55, 0.85), np.ones(size))


def weekly_timetable(length: int, rng: Rng) -> Steps:
    """50 to 80% a weekly plan of 2- to 4-hour blocks over 8 to 25 places, or else Zipf(0.8 to 1.2)
    over 30 to 120 places that include those.
    """
    block = whole(2, 4, rng)
    plan = rng.integers(log_uniform(8, 25, rng), size=168 // block).repeat(block)
    strays = zipf(log_uniform(30, 120, rng), rng.uniform(0.8, 1.2))
    return _follow(plan, rng.uniform(0.5, 0.8), strays)
