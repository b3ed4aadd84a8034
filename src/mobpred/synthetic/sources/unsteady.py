"""Sources without a steady, short memory: habits change, records waver, or the far past matters."""

from collections import deque
from functools import cache
from itertools import count

import numpy as np

from mobpred.synthetic.sources.odds import (
    NEW,
    Odds,
    Rng,
    Steps,
    among,
    favouring,
    filtered,
    over,
    surely,
)
from mobpred.synthetic.sources.parameters import habitual_moves, log_uniform, whole, zipf


def drifting_habits(length: int, rng: Rng) -> Steps:
    """Stays with probability 0 to 0.5, or else draws from 6 to 40 places by Zipf(1). Each log weight
    swings by 1 to 3 along its own sine, with a period of 0.5 to 2 times the length.
    """
    places, stay, swing = log_uniform(6, 40, rng), rng.uniform(0, 0.5), rng.uniform(1, 3)
    speeds = 2 * np.pi / (length * rng.uniform(0.5, 2, places))
    angles = np.outer(np.arange(length), speeds) + rng.uniform(0, 2 * np.pi, places)
    here = yield surely(0)
    for weights in zipf(places, 1) * np.exp(swing * np.sin(angles)):
        here = yield favouring(here, stay, weights)


def moving_house(length: int, rng: Rng) -> Steps:
    """A chain on 8 to 60 places that stays with probability 0.1 to 0.7. At 30 to 70% of the length,
    home and 30 to 80% of the other places are replaced, and all the moves are drawn anew.
    """
    places, stay = log_uniform(8, 60, rng), rng.uniform(0.1, 0.7)
    moving_day = int(length * rng.uniform(0.3, 0.7))
    replaced = np.append(True, rng.random(places - 1) < rng.uniform(0.3, 0.8))
    old = np.arange(places)
    for haunts, steps in (old, moving_day), (old + places * replaced, length):
        table = stay * np.eye(places) + (1 - stay) * habitual_moves(places, rng)
        names, rows = haunts.tolist(), table.tolist()
        odds = {name: among(names, row) for name, row in zip(names, rows, strict=True)}
        here = yield surely(names[0])
        for _ in range(steps):
            here = yield odds[here]


def flicker(length: int, rng: Rng) -> Steps:
    """A hidden chain on 5 to 20 places that stays with probability 0.85 to 0.98. A place shows as its
    own cell or, 10 to 50% of the time, as one of the four around it, on a wrapped 8 by 8 grid.
    """
    places, stay, astray = log_uniform(5, 20, rng), rng.uniform(0.85, 0.98), rng.uniform(0.1, 0.5)
    shows = np.zeros((places, 64))
    for place, cell in enumerate(rng.choice(64, places, replace=False)):
        around = (cell + np.array([1, -1, 8, -8])) % 64
        shows[place, cell], shows[place, around] = 1 - astray, astray * rng.dirichlet([0.5] * 4)
    return filtered(stay * np.eye(places) + (1 - stay) * habitual_moves(places, rng), shows)


def check_ins(arrivals: list[float], rng: Rng) -> Steps:
    """10 to 35% a new venue, or else one of 100 to 1,000 by Zipf(0.9 to 1.5), discounted by e for every
    3 to 12 hours until its usual hour. It is recorded near that hour, after a heavy tail of idle days.
    """
    venues, exploring = log_uniform(100, 1000, rng), rng.uniform(0.1, 0.35)
    popularity, patience = zipf(venues, rng.uniform(0.9, 1.5)), rng.uniform(3, 12)
    usual = rng.uniform(7, 23, venues)

    @cache
    def odds_at(hour: int) -> Odds:
        weights = popularity * np.exp(-((usual - hour - 1) % 24) / patience)
        weights *= (1 - exploring) / weights.sum()
        return among([NEW, *range(venues)], [exploring, *weights.tolist()])

    now = 0.0
    while True:
        venue = yield odds_at(int(now % 24))
        hour = float(usual[venue]) + rng.normal() if venue >= 0 else rng.uniform(7, 23)
        now += 0.05 + (hour - now) % 24 + 24 * int(rng.pareto(2.5))
        arrivals.append(now)


def long_lag(length: int, rng: Rng) -> Steps:
    """40 to 85% a copy of the symbol 10 to 200 steps ago (at most a quarter of the length), or else
    Zipf(0.6 to 1.2) over 15 to 100 places. A stray is copied in its turn, so no plan lasts.
    """
    lag, copying = whole(10, min(200, max(10, length // 4)), rng), rng.uniform(0.4, 0.85)
    strays = zipf(log_uniform(15, 100, rng), rng.uniform(0.6, 1.2))
    odds_after = [favouring(place, copying, strays) for place in range(len(strays))]
    past: deque[int] = deque(maxlen=lag)
    while True:
        past.append((yield odds_after[past[0]] if len(past) == lag else over(strays)))


def long_stays(length: int, rng: Rng) -> Steps:
    """A chain on 8 to 60 places whose stays have a power-law tail: after d steps at a place it leaves
    with probability a / (a + b + d), where a is 1.3 to 2.5, and b is 0 to 6 by the place.
    """
    places, tail = log_uniform(8, 60, rng), rng.uniform(1.3, 2.5)
    moves, comfort = habitual_moves(places, rng), rng.uniform(0, 6, places)

    @cache
    def odds_from(place: int, stayed: int) -> Odds:
        return favouring(place, 1 - tail / (tail + comfort[place] + stayed), moves[place])

    here = yield surely(0)
    while True:
        place = here
        for stayed in count(1):
            here = yield odds_from(place, stayed)
            if here != place:
                break
