"""The blind kinds. They were written before the estimator, and nothing is fitted or chosen on them.

Whoever looks into their errors to improve the estimator must write new ones.
"""

from cmath import rect
from itertools import count
from math import cos, pi, sin

import numpy as np

from mobpred.synthetic.sources.moving import Track, moving_on, setting_out
from mobpred.synthetic.sources.odds import NEW, Rng, Steps, among, favouring, over, surely
from mobpred.synthetic.sources.parameters import habitual_moves, log_uniform, whole, zipf

HOME = 0


def carer(arrivals: list[float], rng: Rng) -> Steps:
    """Each day of the week has its own round of 3 to 7 among 8 to 25 clients, from 8:00 and then home.
    Each call but the day's last is cancelled with probability 0.05 to 0.35.
    """
    clients, cancelled = log_uniform(8, 25, rng), rng.uniform(0.05, 0.35)
    rounds = [(1 + rng.permutation(clients)[: whole(3, 7, rng)]).tolist() for _ in range(7)]
    arrivals.append(0)
    yield surely(HOME)
    for day in count():
        ahead, now = rounds[day % 7], 24 * day + 8.0
        while ahead:
            kept = [(1 - cancelled) * cancelled**skipped for skipped in range(len(ahead) - 1)]
            here = yield among(ahead, [*kept, 1 - sum(kept)])
            arrivals.append(now)
            ahead, now = ahead[ahead.index(here) + 1 :], now + rng.uniform(0.5, 1.5)
        yield surely(HOME)
        arrivals.append(now)


def shopper(arrivals: list[float], rng: Rng) -> Steps:
    """Each of 5 to 30 needs has a usual interval of 1 to 14 days, and pulls by (time since ÷ interval)
    to the power 1 to 4. Home comes next 40 to 80% of the time. Visits are 1 to 8 hours apart.
    """
    needs, urgency, homing = log_uniform(5, 30, rng), rng.uniform(1, 4), rng.uniform(0.4, 0.8)
    intervals = 24 * 14 ** rng.random(1 + needs)
    last, now = -intervals * rng.random(1 + needs), 0.0
    here = yield surely(HOME)
    while True:
        arrivals.append(now)
        last[[HOME, here]] = now
        here = yield favouring(HOME, homing * (here != HOME), ((now - last) / intervals) ** urgency)
        now += rng.uniform(1, 8)


def two_homes(length: int, rng: Rng) -> Steps:
    """Lives by one of two chains on 8 to 30 places, which stay with probability 0.2 to 0.7 and differ in
    their home and habits. They take turns every 2 to 7 days.
    """
    places, stay, turn = log_uniform(8, 30, rng), rng.uniform(0.2, 0.7), 24 * whole(2, 7, rng)
    swapped = np.array([1, 0, *range(2, places)])
    tables = habitual_moves(places, rng), habitual_moves(places, rng)[np.ix_(swapped, swapped)]
    odds = [[favouring(at, stay, row) for at, row in enumerate(table)] for table in tables]
    here = yield surely(HOME)
    for hour in count():
        here = yield odds[hour // turn % 2][here]


def fads(length: int, rng: Rng) -> Steps:
    """5 to 25% a new place, 20 to 50% home, or else another place by its appeal. That starts log-normal,
    grows by 0 to 1 with each visit, and fades by e every 10 to 100 steps.
    """
    exploring, homing, growth = rng.uniform([0.05, 0.2, 0], [0.25, 0.5, 1]).tolist()
    fading, appeal = 1 - 1 / log_uniform(10, 100, rng), dict[int, float]()
    here = yield surely(HOME)
    while True:
        appeal = {place: fading * w for place, w in appeal.items() if w > 0.02}
        others = {place: w for place, w in appeal.items() if place != here}
        total = sum(others.values()) / (1 - exploring - homing)
        weights = [exploring, homing * (here != HOME), *(w / total for w in others.values())]
        here = yield among([NEW, HOME, *others], weights)
        if here != HOME:
            appeal[here] = appeal[here] + growth if here in appeal else rng.lognormal()


def cab(length: int, rng: Rng) -> Steps:
    """From one of 2 to 5 ranks a fare goes to any of 30 to 300 addresses, by Zipf(0.8 to 1.4) and
    nearness. The cab then drives to the nearest rank (60 to 95%), or to any.
    """
    ranks, addresses, nearest = whole(2, 5, rng), log_uniform(30, 300, rng), rng.uniform(0.6, 0.95)
    distances = np.abs(rng.random((ranks, 1, 2)) - rng.random((addresses, 2))).sum(axis=2)
    fares = zipf(addresses, rng.uniform(0.8, 1.4)) * np.exp(-3 * distances)
    outward = [over(np.append(np.zeros(ranks), row)) for row in fares]
    back = [favouring(rank, nearest, np.ones(ranks)) for rank in distances.argmin(axis=0)]
    here = yield surely(0)
    while True:
        here = yield outward[here] if here < ranks else back[here - ranks]


def watchman(length: int, rng: Rng) -> Steps:
    """Each of 8 to 40 rooms in a ring has doors to its neighbours and to 1 to 3 others. He picks a door
    by the time since he saw that room, to the power 0.5 to 3.
    """
    rooms, diligence, seen = log_uniform(8, 40, rng), rng.uniform(0.5, 3), dict[int, int]()
    doors = [
        [(room + step) % rooms for step in (-1, 1, *rng.integers(2, rooms - 1, whole(1, 3, rng)))]
        for room in range(rooms)
    ]
    here = yield surely(0)
    for step in count():
        seen[here] = step
        waits = [(step - seen.get(room, -rooms)) ** diligence for room in doors[here]]
        here = yield among(doors[here], waits)


def buoy(track: Track, rng: Rng) -> Steps:
    """Drifts in steady eddies 8 to 40 cells wide, at up to 0.5 to 2 cells a step, and on a tide of 0 to
    0.7 with a period of 12.4 steps. It strays by 0.05 to 0.25.
    """
    width, speed, tide, spread = rng.uniform([8, 0.5, 0, 0.05], [40, 2, 0.7, 0.25]).tolist()
    yield from setting_out(track, complex(*rng.uniform(0, width, 2)))
    for step in count():
        x, y = pi * track[-1].real / width, pi * track[-1].imag / width
        current = speed * complex(sin(x) * cos(y), -cos(x) * sin(y))
        aim = track[-1] + current + rect(tide, 2 * pi * step / 12.4)
        yield from moving_on(track, [(1, aim, spread)], rng)


def stork(track: Track, rng: Rng) -> Steps:
    """From 8:00 it flies for 4 to 10 hours at 1 to 3 cells a step, give or take 0.1 to 0.4, on a heading
    that goes round in 10 to 60 days. An hour is skipped with probability 0 to 0.3. At rest it shifts by
    0.02 to 0.1.
    """
    speed, spread, pausing, shift = rng.uniform([1, 0.1, 0, 0.02], [3, 0.4, 0.3, 0.1]).tolist()
    hours, year = whole(4, 10, rng), 24 * rng.uniform(10, 60)
    yield from setting_out(track)
    for step in count():
        flying = (1 - pausing) * (8 <= step % 24 < 8 + hours)
        onward = track[-1] + rect(speed, 2 * pi * step / year)
        aims = [(flying, onward, spread), (1 - flying, track[-1], shift)]
        yield from moving_on(track, [aim for aim in aims if aim[0]], rng)
