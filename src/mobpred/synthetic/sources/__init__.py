"""Random sources of symbols whose best possible accuracy, the truth, is known exactly.

The truth belongs to a predictor that knows the source's parameters, and sees the symbols so far
and the time of the latest. Each draw has parameters of its own, from the ranges that the kind's
docstring gives. They are uniform, except that numbers of symbols and places are log-uniform.
"""

from collections.abc import Callable
from zlib import crc32

import numpy as np

from mobpred.synthetic.sources import (
    chains,
    exploring,
    lifestyles,
    noise,
    plans,
    tracking,
    unsteady,
)
from mobpred.synthetic.sources.drawing import Drawn, hourly, irregular, untimed

__all__ = ["KINDS", "Drawn", "draw"]

KINDS: dict[str, Callable[[int, np.random.Generator], Drawn]] = {
    "first_order": untimed(chains.first_order),
    "second_order": untimed(chains.second_order),
    "next_place": untimed(chains.next_place),
    "routes": untimed(chains.routes),
    "shifts": hourly(chains.shifts),
    "hidden_markov": hourly(chains.hidden_markov),
    "iid": untimed(noise.iid),
    "uniform_noise": hourly(noise.uniform_noise),
    "schedule": hourly(plans.schedule),
    "noisy_cycle": hourly(plans.noisy_cycle),
    "weekly_timetable": hourly(plans.weekly_timetable),
    "explore_and_return": untimed(exploring.explore_and_return),
    "recency": hourly(exploring.recency),
    "out_and_back": hourly(exploring.out_and_back),
    "lattice_walk": hourly(exploring.lattice_walk),
    "drifting_habits": hourly(unsteady.drifting_habits),
    "moving_house": hourly(unsteady.moving_house),
    "flicker": hourly(unsteady.flicker),
    "check_ins": irregular(unsteady.check_ins),
    "long_lag": hourly(unsteady.long_lag),
    "long_stays": hourly(unsteady.long_stays),
    "errands": irregular(lifestyles.errands),
    "day_and_night": irregular(lifestyles.day_and_night),
    "shift_worker": hourly(lifestyles.shift_worker),
    "traveller": hourly(lifestyles.traveller),
    "courier": hourly(lifestyles.courier),
    "forager": hourly(lifestyles.forager),
    "bus": untimed(tracking.bus),
    "trawler": hourly(tracking.trawler),
    "trail_maker": hourly(tracking.trail_maker),
    "shared_account": untimed(tracking.shared_account),
    "call_records": irregular(tracking.call_records),
    "park_and_walk": untimed(tracking.park_and_walk),
}


def draw(kind: str, length: int, seed: int) -> Drawn:
    """One run of a kind. Runs that differ in any argument are independent, parameters and all."""
    if length < 2:
        raise ValueError(f"A draw needs at least 2 symbols, not {length}.")
    return KINDS[kind](length, np.random.default_rng([seed, crc32(kind.encode()), length]))
