"""Sources whose best accuracy and entropy are known. docs/methods.md defines them."""

from bisect import bisect
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.entropy.rates import shannon_bits

Rng = np.random.Generator
Odds = tuple[list, np.ndarray]  # the next states and their weights


class Drawn(NamedTuple):
    """A sequence, and the truth along it: means over its steps, given the source's state."""

    sequence: np.ndarray
    accuracy: float
    entropy: float
    times: pd.DatetimeIndex | None = None


@dataclass(frozen=True)
class Source:
    kind: str
    alphabet: int = 0
    exponent_shift: float = 0  # added to every Zipf exponent

    def draw(self, length: int, seed: int) -> Drawn:
        rng = np.random.default_rng([seed, list(KINDS).index(self.kind), self.alphabet])
        return KINDS[self.kind](self, length, rng)

    def zipf(self, count: int, exponent: float) -> np.ndarray:
        weights = np.arange(1.0, count + 1) ** -(exponent + self.exponent_shift)
        return weights / weights.sum()


def _walk(
    start: Hashable, odds_of: Callable[..., Odds], length: int, rng: Rng
) -> tuple[list, float, float]:
    """The states of a Markov chain, whose odds are drawn when a state is first reached."""

    @cache
    def row(state: Hashable) -> tuple[list, list[float], float, float]:
        targets, weights = odds_of(state)
        shares = weights / weights.sum()
        return targets, np.cumsum(shares)[:-1].tolist(), shares.max(), shannon_bits(shares)

    states, accuracy, entropy = [start], 0.0, 0.0
    for draw in rng.random(length - 1).tolist():
        targets, limits, top, bits = row(states[-1])
        states.append(targets[bisect(limits, draw)])
        accuracy, entropy = accuracy + top, entropy + bits
    return states, accuracy / (length - 1), entropy / (length - 1)


def _chain(source: Source, length: int, rng: Rng) -> Drawn:
    size, popularity = source.alphabet, source.zipf(source.alphabet, 1)

    @cache
    def successors(symbol: int) -> list[int]:
        most = min(3 + int(1.5 * size**0.6 / (symbol + 1) ** 0.7), size - 1)
        neighbour = (symbol + 1) % size
        by_popularity = np.argsort(rng.exponential(size=size) / popularity)[: most + 1].tolist()
        return [*[s for s in by_popularity if s not in (symbol, neighbour)][: most - 1], neighbour]

    def odds_of(state: tuple[int, int]) -> Odds:
        before, symbol = state
        targets = successors(symbol)
        weights = source.zipf(len(targets), 1.3)
        if source.kind == "second_order":
            stay = rng.beta(8, 2) if before == symbol else rng.beta(2, 3)
            weights, memory = rng.permutation(weights), symbol
        else:
            stay, memory = (0.02 + 0.93 * rng.beta(6, 3)) * (source.kind == "first_order"), -1
        return [(memory, s) for s in (symbol, *targets)], np.append(stay, (1 - stay) * weights)

    start = (0, 0) if source.kind == "second_order" else (-1, 0)
    states, accuracy, entropy = _walk(start, odds_of, length, rng)
    return Drawn(np.array(states)[:, 1], accuracy, entropy)


def _iid(source: Source, length: int, rng: Rng) -> Drawn:
    shares = source.zipf(source.alphabet, 1.2)
    return Drawn(rng.choice(len(shares), length, p=shares), shares[0], shannon_bits(shares))


def _explore_and_return(source: Source, length: int, rng: Rng) -> Drawn:
    sequence, visits, accuracy, entropy = [0, 1], np.ones(2), 0.0, 0.0
    for _ in range(length - 2):
        exploring = 0.6 * len(visits) ** -(0.21 + source.exponent_shift / 4)
        others = np.where(np.arange(len(visits)) == sequence[-1], 0, visits)
        shares = np.append((1 - exploring) * others / others.sum(), exploring)
        accuracy, entropy = accuracy + shares[:-1].max(), entropy + shannon_bits(shares)
        sequence.append(int(np.searchsorted(np.cumsum(shares)[:-1], rng.random(), "right")))
        if sequence[-1] == len(visits):
            visits = np.append(visits, 0)
        visits[sequence[-1]] += 1
    return Drawn(np.array(sequence), accuracy / (length - 1), entropy / (length - 1))


def _schedule(source: Source, length: int, rng: Rng) -> Drawn:
    block_starts = np.sort(rng.choice(np.arange(1, 24), 4, replace=False))
    plan = rng.choice(source.alphabet, 5, replace=False)[
        np.searchsorted(block_starts, range(24), "right")
    ]

    stray_shares = source.zipf(source.alphabet, 1.2)
    by_hour = 0.2 * stray_shares + 0.8 * (plan[:, None] == np.arange(source.alphabet))
    hours = np.arange(length) % 24
    strays = rng.choice(source.alphabet, length, p=stray_shares)
    return Drawn(
        np.where(rng.random(length) < 0.8, plan[hours], strays),
        by_hour.max(axis=1)[hours[1:]].mean(),
        np.array([shannon_bits(shares) for shares in by_hour])[hours[1:]].mean(),
        pd.date_range("2024-01-01", periods=length, freq="h", tz="UTC"),
    )


def _routes(source: Source, length: int, rng: Rng) -> Drawn:
    routes, shared = 30, source.alphabet
    cells = [[shared + route, *rng.choice(shared, 11, replace=False)] for route in range(routes)]

    def odds_of(state: tuple[int, int]) -> Odds:
        route, along = state
        if along < 11:
            return [state, (route, along + 1)], np.array([0.3, 0.7])
        onward = [(int(other), 0) for other in rng.choice(routes, 4, replace=False)]
        return [state, *onward], np.append(0.3, 0.7 * source.zipf(4, 1.3))

    states, accuracy, entropy = _walk((0, 0), odds_of, length, rng)
    return Drawn(np.array([cells[route][along] for route, along in states]), accuracy, entropy)


KINDS = {
    "first_order": _chain,
    "second_order": _chain,
    "next_place": _chain,
    "iid": _iid,
    "explore_and_return": _explore_and_return,
    "schedule": _schedule,
    "routes": _routes,
}
CHAINS = ("first_order", "second_order", "next_place")
MAIN_KINDS = (*CHAINS, "iid", "explore_and_return")


def _suite(alphabets: tuple[int, int, int], shared_cells: int, shift: float) -> list[Source]:
    return [
        *(Source(kind, size, shift) for kind in (*CHAINS, "iid") for size in alphabets),
        Source("explore_and_return", 0, shift),
        Source("schedule", alphabets[1], shift),
        Source("routes", shared_cells, shift),
    ]


SUITES = {
    "standard": _suite((20, 200, 2000), 40, 0),
    "flatter": _suite((8, 60, 700), 25, -0.3),
    "steeper": _suite((50, 500, 5000), 80, 0.4),
}
