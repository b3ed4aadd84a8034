"""Sources that each act out one way of life."""

from functools import cache
from itertools import cycle

import numpy as np

from mobpred.synthetic.sources.odds import NEW, Odds, Rng, Steps, among, favouring, over, surely
from mobpred.synthetic.sources.parameters import habitual_moves, log_uniform, whole, zipf

HOME = 0


def _next_morning(now: float, rng: Rng) -> float:
    """Between 7 and 9, and at least an hour from now."""
    return now + 1 + (6 - now) % 24 + rng.uniform(0, 2)


def errands(arrivals: list[float], rng: Rng) -> Steps:
    """Each morning starts a round of the same 4 to 12 errands, in an order drawn by Zipf(0 to 2) without
    repeats. After each, the rest are dropped for home with probability 0 to 0.2.
    """
    urgency = zipf(log_uniform(4, 12, rng), rng.uniform(0, 2)).tolist()
    carry_on = 1 - rng.uniform(0, 0.2)
    arrivals.append(0)
    yield surely(HOME)
    while True:
        to_do, now = dict(enumerate(urgency, 1)), _next_morning(arrivals[-1], rng)
        here = yield among(list(to_do), urgency)
        while here != HOME:
            arrivals.append(now)
            now += rng.uniform(0.2, 1.5)
            del to_do[here]
            giving_up = sum(to_do.values()) * (1 / carry_on - 1) if to_do else 1
            here = yield among([HOME, *to_do], [giving_up, *to_do.values()])
        arrivals.append(now)


def day_and_night(arrivals: list[float], rng: Rng) -> Steps:
    """Stops at 8 to 60 places, of typically 0.5 to 4 hours each, with a chain for each quarter of the
    day. An arrival from 20:00 to 5:00 is followed by home (70 to 95%), or at home by sleep.
    """
    places, homing = log_uniform(8, 60, rng), rng.uniform(0.7, 0.95)
    moves = [habitual_moves(places, rng) for _ in range(4)]
    stays = rng.uniform(0.5, 4, places).tolist()

    @cache
    def odds_from(place: int, quarter: int, late: bool) -> Odds:
        return favouring(HOME, homing if late and place != HOME else 0, moves[quarter][place])

    here, now = (yield surely(HOME)), 0.0
    while True:
        arrivals.append(now)
        late = not 5 <= now % 24 < 20
        asleep = late and here == HOME
        odds = odds_from(here, int(now % 24 // 6), late)
        now = _next_morning(now, rng) if asleep else now + stays[here] * rng.lognormal(0, 0.5)
        here = yield odds


def shift_worker(length: int, rng: Rng) -> Steps:
    """Early, late and night shifts of 2 to 4 days each, then 2 to 4 days off. An hour goes 70 to 97% to
    work or sleep if either is due, or else 30 to 70% to staying put; strays are Zipf(1.2) over 10 to 50.
    """
    days, days_off, work, free = whole(2, 4, rng), whole(2, 4, rng), 1, -1
    hours = np.repeat([6, 14, 22, 8], [days, days, days, days_off])  # a day off starts at 8
    starts, due = 24 * np.arange(len(hours)) + hours, np.full(24 * len(hours), free)
    due.put(starts[:, None] + np.arange(-9, -1), HOME, mode="wrap")
    due.put(starts[:-days_off, None] + np.arange(8), work, mode="wrap")  # work comes before sleep
    strays = np.insert(zipf(log_uniform(10, 50, rng), 1.2), work, 0)
    duty, lingering = rng.uniform(0.7, 0.97), rng.uniform(0.3, 0.7)
    odds = cache(lambda place, chance: favouring(place, chance, strays))
    here = HOME
    for place in cycle(np.roll(due, 24 * whole(0, 15, rng)).tolist()):
        here = yield odds(here, lingering) if place == free else odds(place, duty)


def traveller(length: int, rng: Rng) -> Steps:
    """A chain on 6 to 30 places that stays with probability 0.3 to 0.8, and 1 to 5% of the time leaves
    home for a new hotel. On a trip 20 to 50% of steps are to a new sight; a sight keeps 25%, the hotel
    sends 1 to 5% home, and the rest go to the hotel.
    """
    places, stay = log_uniform(6, 30, rng), rng.uniform(0.3, 0.8)
    leaving, returning, curiosity = rng.uniform([0.01, 0.01, 0.2], [0.05, 0.05, 0.5]).tolist()
    table = stay * np.eye(places) + (1 - stay) * habitual_moves(places, rng)
    in_town = [over(row) for row in table]
    in_town[HOME] = among([NEW, *range(places)], [leaving, *(1 - leaving) * table[HOME]])
    here = yield surely(HOME)
    while True:
        while here >= 0:  # only new places have negative numbers
            here = yield in_town[here]
        hotel = here
        while here != HOME:
            other, chance = (HOME, returning) if here == hotel else (here, 0.25)
            here = yield among([NEW, other, hotel], [curiosity, chance, 1 - curiosity - chance])


def courier(track: list[complex], rng: Rng) -> Steps:
    """A walk on a street grid of side 5 to 12 towards a hidden one of 4 to 12 addresses, where a step
    closer is 5 to 50 times as likely as one away. On arrival the next address is drawn by habit.
    """
    side, addresses, purpose = whole(5, 12, rng), log_uniform(4, 12, rng), rng.uniform(5, 50)
    goals, onward = rng.choice(side**2, addresses, replace=False), habitual_moves(addresses, rng)
    corners = np.indices((side, side)).reshape(2, -1).T
    blocks = np.abs(corners[:, None] - corners).sum(axis=2)

    @cache
    def junction(cell: int) -> tuple[list[int], np.ndarray, np.ndarray]:
        """Its exits, each goal's shares of them, and how each goal changes on reaching it."""
        exits = np.flatnonzero(blocks[cell] == 1)
        turns = np.where(blocks[goals][:, exits] < blocks[goals, cell, None], purpose, 1)
        handover = np.where((goals == cell)[:, None], onward, np.eye(addresses))
        return exits.tolist(), turns / turns.sum(axis=1, keepdims=True), handover

    here, belief = (yield surely(int(goals[0]))), np.eye(addresses)[0]
    while True:
        track.append(complex(*divmod(here, side)) + 0.5 + 0.5j)
        exits, turns, handover = junction(here)
        belief = belief.dot(handover)
        forecast = belief.dot(turns).tolist()
        here = yield among(exits, forecast)
        belief *= turns[:, exits.index(here)] / forecast[exits.index(here)]


def forager(length: int, rng: Rng) -> Steps:
    """An animal picks among 8 to 40 patches in a unit square by food^(1 to 4), discounted by e for every
    0.05 to 0.3 of distance. A visit eats 30 to 90% of a patch, which regrows over 20 to 200 steps.
    """
    patches, greed, reach = log_uniform(8, 40, rng), rng.uniform(1, 4), rng.uniform(0.05, 0.3)
    spared, regrowth = 1 - rng.uniform(0.3, 0.9), 1 / rng.uniform(20, 200)
    spots = rng.random((patches, 2))
    nearness = np.exp(-np.linalg.norm(spots[:, None] - spots, axis=2) / reach)
    food = np.ones(patches)
    here = yield surely(0)
    while True:
        food[here] *= spared
        food = food * (1 - regrowth) + regrowth
        here = yield over(nearness[here] * food**greed)
