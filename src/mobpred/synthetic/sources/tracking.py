"""Sources as a tracker would record them: ticket machines, transponders, collars and phones."""

from functools import cache
from itertools import count
from math import exp, inf

import numpy as np

from mobpred.synthetic.sources.odds import Odds, Rng, Steps, among, filtered, over, surely
from mobpred.synthetic.sources.parameters import habitual_moves, log_uniform, whole, zipf

HOME = 0
COMPASS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
HEXAGON = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


def bus(length: int, rng: Rng) -> Steps:
    """From a terminus along 2 to 5 shared stops, out on one of 2 to 4 branches of 5 to 18 and back, then
    on another by habit. Only halts are recorded: always at the ends, and elsewhere with a chance for
    each stop and direction, drawn from a Beta with a mean of 0.3 to 0.97 and a concentration of 6.
    """
    branches, demand = whole(2, 4, rng), rng.uniform(0.3, 0.97)
    trunk = list(range(1 + whole(2, 5, rng)))
    calls: list[tuple[int, int]] = []  # a stop, and whether it is passed inbound
    stops, starts, ends = len(trunk), [], [HOME]
    for _ in range(branches):
        line = [*trunk, *range(stops, stops + log_uniform(5, 18, rng))]
        stops = line[-1] + 1
        starts.append(len(calls))
        ends.append(line[-1])
        calls += [(stop, 0) for stop in line] + [(stop, 1) for stop in line[-2:0:-1]]
    at, inbound = np.array(calls).T
    chances = rng.beta(6 * demand, 6 * (1 - demand), (stops, 2))
    chances[ends] = 1
    halting = chances[at, inbound]

    onward, lasts = np.eye(len(calls), k=1), np.array([*starts[1:], len(calls)]) - 1
    onward[lasts] = 0
    onward[np.ix_(lasts, starts)] = habitual_moves(branches, rng)
    # Going backwards, the call after one that may be skipped has its row already.
    moves = onward * halting
    for call in reversed(range(len(calls) - 1)):
        moves[call] += (1 - halting[call + 1]) * moves[call + 1]
    return filtered(moves, np.eye(stops)[at])


def trawler(track: list[complex], rng: Rng) -> Steps:
    """A boat moves to one of 8 neighbours in a square sea of side 15 to 100, by exp(κ · cos(turn)). It
    keeps a hidden mode with probability 0.85 to 0.98: steaming, where κ is 2 to 10, or fishing, where
    κ is 0 to 1.5 and the favourite turn is 45° to its usual side.
    """
    side, keeping = log_uniform(15, 100, rng), rng.uniform(0.85, 0.98)
    firmness = rng.uniform([2, 0], [10, 1.5])[:, None]
    favourite = np.array([[0], [rng.choice([-1, 1])]])
    edges = [-1, *[0] * (side - 2), 1]  # the step that would leave the sea, if there is one

    @cache
    def choices(heading: int, edge_x: int, edge_y: int) -> tuple[list[int], list[list[float]]]:
        """The headings that stay at sea, and each mode's shares of them."""
        ways = [way for way, (x, y) in enumerate(COMPASS) if x * edge_x < 1 and y * edge_y < 1]
        weights = np.exp(firmness * np.cos((np.array(ways) - heading - favourite) * np.pi / 4))
        return ways, (weights / weights.sum(axis=1, keepdims=True)).tolist()

    strides = [x * side + y for x, y in COMPASS]
    here, heading, steaming = (yield surely(side // 2)), 0, 1.0
    while True:
        track.append(complex(*divmod(here, side)) + 0.5 + 0.5j)
        ways, (straight, circling) = choices(heading, edges[here // side], edges[here % side])
        cells, fishing = [here + strides[way] for way in ways], 1 - steaming
        forecast = [steaming * s + fishing * c for s, c in zip(straight, circling, strict=True)]
        here = yield among(cells, forecast)
        taken = cells.index(here)
        heading, steaming = ways[taken], steaming * straight[taken] / forecast[taken]
        steaming = keeping * steaming + (1 - keeping) * (1 - steaming)


def trail_maker(track: list[complex], rng: Rng) -> Steps:
    """An animal on a wrapped hexagonal grid of side 6 to 30 never turns straight back. A link that it has
    just trodden, either way, gains 2 to 60 times the weight of fresh ground (log-uniform), and the
    gain fades by e for every 30 to 1,000 steps (log-uniform) since it was last used.
    """
    side, gain = log_uniform(6, 30, rng), log_uniform(2, 60, rng)
    memory = log_uniform(30, 1000, rng)
    trodden = [
        {(row + x) % side * side + (column + y) % side: -inf for x, y in HEXAGON}
        for row in range(side)
        for column in range(side)
    ]
    before = here = yield surely(0)
    for step in count():
        track.append(complex(*divmod(here, side)) + 0.5 + 0.5j)
        links = trodden[here]
        cells = [cell for cell in links if cell != before]
        weights = [1 + gain * exp((links[cell] - step) / memory) for cell in cells]
        before, here = here, (yield among(cells, weights))
        trodden[before][here] = trodden[here][before] = step


def shared_account(length: int, rng: Rng) -> Steps:
    """2 to 5 people are recorded as one. Each goes on from their own last place, among 4 to 25 of their
    own: 30 to 95% along a round, or else by habit. The next record is the same person's with
    probability 0 to 0.5, or else anyone's by Zipf(0 to 1).
    """
    people, again, regular = whole(2, 5, rng), rng.uniform(0, 0.5), rng.uniform(0.3, 0.95)
    sizes = [log_uniform(4, 25, rng) for _ in range(people)]
    owners, firsts = np.repeat(np.arange(people), sizes), np.cumsum([0, *sizes]).tolist()
    turns = (again * np.eye(people) + (1 - again) * zipf(people, rng.uniform(0, 1)))[:, owners]
    rows: list[np.ndarray] = []
    for size in sizes:
        along = np.roll(np.eye(size), 1, axis=1)
        rows.extend(regular * along + (1 - regular) * habitual_moves(size, rng))
    pending = np.concatenate([rows[first] for first in firsts[:-1]])  # everyone's next place
    here = yield surely(0)
    while True:
        person = owners[here]
        pending[firsts[person] : firsts[person + 1]] = rows[here]
        here = yield over(turns[person] * pending)


def call_records(arrivals: list[float], rng: Rng) -> Steps:
    """A chain on 10 to 80 towers, with stays of 0.3 to 6 hours (log-uniform), is seen only at calls. Gaps
    are about 2 · 3^k minutes, where k is 0 to 5, discounted by e for every 0.7 to 2 from the last k.
    After a call from 21:00 to 6:00, half of all moves lead home, which is left a fifth as often.
    """
    towers, stay = log_uniform(10, 80, rng), 0.3 * 20 ** rng.random()
    scales = np.arange(6)
    gaps = (3.0**scales / 30).tolist()
    rhythm = np.exp(-np.abs(scales[:, None] - scales) / rng.uniform(0.7, 2))
    by_day = habitual_moves(towers, rng)
    by_night = (by_day + np.eye(towers)[HOME]) / 2
    by_night[HOME] = 0.2 * by_day[HOME] + 0.8 * np.eye(towers)[HOME]
    leaving, tables = gaps[0] / stay, []
    for moves in by_day, by_night:
        tick = (1 - leaving) * np.eye(towers) + leaving * moves
        tables.append(np.array([np.linalg.matrix_power(tick, 3**k) for k in range(len(gaps))]))

    @cache
    def odds_from(tower: int, scale: int, late: bool) -> Odds:
        return over(rhythm[scale].dot(tables[late][:, tower]))

    @cache
    def scale_between(tower: int, reached: int, scale: int, late: bool) -> Odds:
        """The tower is drawn first, so the gap that led to it is drawn by Bayes' rule."""
        weights = rhythm[scale] * tables[late][:, tower, reached]
        return among(range(len(gaps)), weights.tolist())

    here, now, scale = (yield surely(HOME)), 0.0, 0
    while True:
        arrivals.append(now)
        before, late = here, not 6 <= now % 24 < 21
        here = yield odds_from(before, scale, late)
        scale = scale_between(before, here, scale, late).pick(rng)
        now += gaps[scale] * (0.7 + 0.6 * rng.random())  # no overlap, so the times reveal the scale


def park_and_walk(length: int, rng: Rng) -> Steps:
    """A driver goes by habit among home and 3 to 20 car parks. From each they walk by habit among the
    same 10 to 150 venues, and after every venue 15 to 60% of the time back to wherever the car is.
    From there 30 to 80% of drives lead straight home.
    """
    parks, venues = log_uniform(3, 20, rng), log_uniform(10, 150, rng)
    fetching, homing = rng.uniform(0.15, 0.6), rng.uniform(0.3, 0.8)
    drives = habitual_moves(1 + parks, rng)
    drives[1:] *= 1 - homing
    drives[1:, HOME] += homing
    driving, first = [over(row) for row in drives], 1 + parks
    walks = np.pad((1 - fetching) * habitual_moves(venues, rng), ((first, 0), (first, 0)))
    walks[1:first, first:] = zipf(venues, 1) * rng.lognormal(0, 1.5, (parks, venues))

    @cache
    def walking(place: int, car: int) -> Odds:
        weights = walks[place].copy()
        if place != car:
            weights[car] = fetching
        return over(weights)

    car = yield surely(HOME)
    while True:
        car = yield driving[car]
        if car != HOME:
            here = yield walking(car, car)
            while here != car:
                here = yield walking(here, car)
