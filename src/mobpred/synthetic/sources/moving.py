"""Sources that are under way on open ground. A position is x + iy, in cells.

The odds of the next cell follow from the exact positions so far, which a study sees too.
"""

from cmath import rect
from collections.abc import Sequence
from itertools import pairwise, product
from math import floor, pi
from statistics import NormalDist

from mobpred.synthetic.sources.odds import Rng, Steps, among, surely
from mobpred.synthetic.sources.parameters import habitual_moves, log_uniform, whole

Track = list[complex]
Aim = tuple[float, complex, float]  # its weight, its centre, and the deviation along each axis
ROW = 2**20
NORMAL = NormalDist()


def setting_out(track: Track, start: complex = 0.5 + 0.5j) -> Steps:
    yield surely(_cell(floor(start.real), floor(start.imag)))
    track.append(start)


def moving_on(track: Track, aims: Sequence[Aim], rng: Rng) -> Steps:
    """One step to a mixture of normal clouds: first the cell, and then a point in it."""
    pieces = [
        (_cell(x[0], y[0]), weight * (x[2] - x[1]) * (y[2] - y[1]), centre, spread, x, y)
        for weight, centre, spread in aims
        for x, y in product(_strips(centre.real, spread), _strips(centre.imag, spread))
    ]
    cell = yield among([piece[0] for piece in pieces], [piece[1] for piece in pieces])
    pieces = [piece for piece in pieces if piece[0] == cell]
    chosen = among(range(len(pieces)), [piece[1] for piece in pieces]).pick(rng)
    _, _, centre, spread, *strips = pieces[chosen]
    x, y = (NORMAL.inv_cdf(low + (high - low) * rng.random()) for _, low, high in strips)
    track.append(centre + spread * complex(x, y))


def _cell(x: int, y: int) -> int:
    return (y + ROW // 2) * ROW + x + ROW // 2


def _strips(centre: float, spread: float) -> list[tuple[int, float, float]]:
    """The cells along one axis within three deviations, and the normal quantiles of their edges."""
    edges = range(floor(centre - 3 * spread), floor(centre + 3 * spread) + 2)
    shares = [NORMAL.cdf((edge - centre) / spread) for edge in edges]
    return [(edge, *ends) for edge, ends in zip(edges, pairwise(shares), strict=False)]


def _unit(move: complex) -> complex:
    return move / abs(move) if move else 1


def ship(track: Track, rng: Rng) -> Steps:
    """Holds its course at 0.5 to 4 cells a step, give or take 0.02 to 0.2. With probability 0 to 0.1 it
    turns by 30° to 90°, and 50 to 500 cells from port it heads back.
    """
    speed, spread, turning = rng.uniform([0.5, 0.02, 0], [4, 0.2, 0.1]).tolist()
    turn, sea = rect(1, rng.uniform(pi / 6, pi / 2)), log_uniform(50, 500, rng)
    turns = [(1 - turning, 1), (turning / 2, turn), (turning / 2, 1 / turn)]
    yield from setting_out(track)
    course = rect(1, rng.uniform(0, 2 * pi))
    while True:
        here = track[-1]
        move = speed * _unit(-here if abs(here) > sea else course)
        yield from moving_on(track, [(w, here + move * by, spread) for w, by in turns], rng)
        course = track[-1] - here


def wanderer(track: Track, rng: Rng) -> Steps:
    """Keeps 30 to 95% of its last move, is drawn 0 to 3% of the way to its den, and strays by 0.1 to
    0.6 cells.
    """
    keeping, homing, spread = rng.uniform([0.3, 0, 0.1], [0.95, 0.03, 0.6]).tolist()
    yield from setting_out(track)
    while True:
        move = track[-1] - track[-2] if len(track) > 1 else 0
        aim = (1 - homing) * track[-1] + keeping * move
        yield from moving_on(track, [(1, aim, spread)], rng)


def commuter(track: Track, rng: Rng) -> Steps:
    """Stays at one of 3 to 10 places in a town of side 10 to 40 with probability 0.6 to 0.95, or sets out
    for another by habit, straight, at 1.5 to 5 cells a step. Each fix is off by 0.03 to 0.2 cells.
    """
    places, side = whole(3, 10, rng), rng.uniform(10, 40)
    stay, speed, spread = rng.uniform([0.6, 1.5, 0.03], [0.95, 5, 0.2]).tolist()
    spots = (side * rng.random((places, 2)) @ [1, 1j]).tolist()
    habits = habitual_moves(places, rng).tolist()
    yield from setting_out(track, spots[0])
    belief = {(0, 0, 0): 1.0}  # by origin, goal and steps taken; at a place, it is both
    while True:
        ahead: dict[tuple[int, int, int], float] = {}
        for (origin, goal, taken), chance in belief.items():
            ways = [(goal, 1.0)]
            if origin == goal:
                ways = [
                    (origin, stay),
                    *((to, (1 - stay) * w) for to, w in enumerate(habits[goal])),
                ]
            for to, share in ways:
                is_there = (taken + 1) * speed >= abs(spots[to] - spots[origin])
                state = (to, to, 0) if is_there else (origin, to, taken + 1)
                ahead[state] = ahead.get(state, 0) + chance * share
        aims = [
            (chance, spots[origin] + taken * speed * _unit(spots[goal] - spots[origin]), spread)
            for (origin, goal, taken), chance in ahead.items()
        ]
        yield from moving_on(track, aims, rng)
        fits = [w * NORMAL.pdf(abs(track[-1] - centre) / spread) for w, centre, _ in aims]
        least, total = 1e-3 * max(fits), sum(fits)
        belief = {state: fit / total for state, fit in zip(ahead, fits, strict=True) if fit > least}
