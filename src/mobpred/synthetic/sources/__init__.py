"""Random sources of symbols whose best possible accuracy, the truth, is known exactly.

The truth belongs to a predictor that knows the source's parameters, and sees the symbols so far
and the time of the latest. Each draw has parameters of its own, from the ranges that the kind's
docstring gives. They are uniform, except that numbers of symbols and places are log-uniform.
"""

from zlib import crc32

import numpy as np

from mobpred.synthetic.sources import (
    blind,
    chains,
    exploring,
    lifestyles,
    moving,
    noise,
    plans,
    tracking,
    unsteady,
)
from mobpred.synthetic.sources.drawing import Drawn, Kind, hourly, irregular, tracked, untimed

__all__ = ["BLIND_KINDS", "KINDS", "KNOWN_KINDS", "Drawn", "draw", "has_map"]

KNOWN_KINDS: dict[str, Kind] = {
    "first_order": untimed(chains.first_order),
    "second_order": untimed(chains.second_order),
    "next_place": untimed(chains.next_place),
    "random_pairs": untimed(chains.random_pairs),
    "random_triples": untimed(chains.random_triples),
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
    "lattice_walk": tracked(exploring.lattice_walk),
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
    "courier": tracked(lifestyles.courier),
    "forager": hourly(lifestyles.forager),
    "bus": untimed(tracking.bus),
    "trawler": tracked(tracking.trawler),
    "trail_maker": tracked(tracking.trail_maker),
    "shared_account": untimed(tracking.shared_account),
    "call_records": irregular(tracking.call_records),
    "park_and_walk": untimed(tracking.park_and_walk),
    "ship": tracked(moving.ship),
    "wanderer": tracked(moving.wanderer),
    "commuter": tracked(moving.commuter),
}
BLIND_KINDS: dict[str, Kind] = {
    "carer": irregular(blind.carer),
    "shopper": irregular(blind.shopper),
    "two_homes": hourly(blind.two_homes),
    "fads": untimed(blind.fads),
    "cab": untimed(blind.cab),
    "watchman": untimed(blind.watchman),
    "buoy": tracked(blind.buoy),
    "stork": tracked(blind.stork),
}
KINDS = KNOWN_KINDS | BLIND_KINDS


def draw(kind: str, length: int, seed: int, may_repeat: bool = True) -> Drawn:
    """One run of a kind. Runs that differ in any argument are independent, parameters and all.

    With `may_repeat` off, no symbol follows itself, as with visits. That is for kinds with no map.
    """
    if length < 2:
        raise ValueError(f"A draw needs at least 2 symbols, not {length}.")
    rng = np.random.default_rng([seed, crc32(kind.encode()), length])
    return KINDS[kind](length, rng, may_repeat)


def has_map(kind: str) -> bool:
    """Whether its odds depend on where cells lie, which their labels do not show."""
    return draw(kind, 2, 0).track is not None
