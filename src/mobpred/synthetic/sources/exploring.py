"""Sources that never run out of places."""

from mobpred.synthetic.sources.odds import NEW, Rng, Steps, Urn, among, surely
from mobpred.synthetic.sources.parameters import exponent_shift, log_uniform, whole, zipf


def explore_and_return(length: int, rng: Rng) -> Steps:
    """After S places, a new one with probability 0.6 · S^−γ, where γ is 0.135 to 0.31, or else another
    known one in proportion to its visits.
    """
    gamma, urn = 0.21 + exponent_shift(rng) / 4, Urn()
    here = yield surely(NEW)
    while True:
        urn.visit(here)
        here = yield urn.leaving(here, 0.6 * len(urn.visits) ** -gamma)


def recency(length: int, rng: Rng) -> Steps:
    """15 to 35% a new place, or else one of the last 25 to 50 other places, by Zipf(1 to 1.6) on how
    lately it was seen.
    """
    exploring, memory = rng.uniform(0.15, 0.35), log_uniform(25, 50, rng)
    exponent = rng.uniform(1, 1.6)
    shares = [((1 - exploring) * zipf(known, exponent)).tolist() for known in range(memory + 1)]
    others: list[int] = []  # the latest first
    here = yield surely(NEW)
    while True:
        before, here = here, (yield among([NEW, *others], [exploring, *shares[len(others)]]))
        if here in others:
            others.remove(here)
        others = [before, *others][:memory]


def out_and_back(length: int, rng: Rng) -> Steps:
    """From home through 3 to 9 new places, as many on every outing, and back through the same."""
    depth = whole(3, 9, rng)
    home = yield surely(0)
    while True:
        trail = [home]
        for _ in range(depth):
            trail.append((yield surely(NEW)))
        for place in reversed(trail[:-1]):
            yield surely(place)


def lattice_walk(track: list[complex], rng: Rng) -> Steps:
    """One of the 4 or 6 neighbours on an endless square or hexagonal lattice, uniformly."""
    row = 2**20  # too wide for a walk from the middle to reach an edge
    offsets = [1, -1, row, -row, row + 1, -row - 1][: rng.choice([4, 6])]
    here = yield surely((row + 1) * row // 2)
    while True:
        track.append(complex(*divmod(here, row)) - (row - 1) / 2 * (1 + 1j))
        here = yield among([here + offset for offset in offsets], [1.0] * len(offsets))
