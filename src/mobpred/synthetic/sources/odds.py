"""The distribution of the next symbol: how to draw from it, and how predictable it is."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from itertools import accumulate
from math import log2
from typing import NamedTuple

import numpy as np

Rng = np.random.Generator
NEW = -1  # the outcome "a brand-new place", which no guess can name


class Odds(NamedTuple):
    guess: int  # the likeliest symbol that can be named, or NEW if there is none
    accuracy: float
    entropy: float
    pick: Callable[[Rng], int]
    without: Callable[[int], "Odds"]  # the same, if that symbol cannot come


# A source yields the odds of each symbol, the first included, and is sent the one that was drawn.
Steps = Generator[Odds, int, None]


def among(symbols: Sequence[int], weights: Sequence[float]) -> Odds:
    """Odds in proportion to the weights. A symbol that is listed twice has both its weights."""
    merged = dict(zip(symbols, weights, strict=True))
    if len(merged) < len(symbols):
        merged = dict.fromkeys(symbols, 0.0)
        for symbol, weight in zip(symbols, weights, strict=True):
            merged[symbol] += weight
    outcomes, limits = list(merged), list(accumulate(merged.values()))
    total = limits[-1]
    entropy = log2(total) - sum([w * log2(w) for w in merged.values() if w]) / total
    nameable = list((merged | {NEW: 0}).values())
    top = max(nameable)

    def without(symbol: int) -> Odds:
        others = {other: weight for other, weight in merged.items() if other != symbol and weight}
        return among(list(others), list(others.values())) if others else surely(NEW)

    return Odds(
        outcomes[nameable.index(top)] if top else NEW,
        top / total,
        entropy,
        lambda rng: outcomes[bisect(limits, total * rng.random())],
        without,
    )


def over(weights: np.ndarray) -> Odds:
    """Odds of the symbols 0, 1, 2 and so on, in proportion to the weights."""
    limits, guess = weights.cumsum(), int(weights.argmax())
    total = float(limits[-1])
    return Odds(
        guess,
        float(weights[guess]) / total,
        log2(total) - float(weights.dot(np.log2(weights + 1e-300))) / total,  # 0 log 0 is 0
        lambda rng: int(limits.searchsorted(total * rng.random(), "right")),
        lambda symbol: over(weights * (np.arange(len(weights)) != symbol)),
    )


def surely(symbol: int) -> Odds:
    return among([symbol], [1])


def favouring(symbol: int, chance: float, otherwise: np.ndarray) -> Odds:
    """The symbol with this chance, or else a draw in proportion to the other weights."""
    shares = otherwise * ((1 - chance) / otherwise.sum())
    shares[symbol] += chance
    return over(shares)


def filtered(moves: np.ndarray, shows: np.ndarray) -> Steps:
    """A hidden Markov chain that starts anywhere. Both tables have a row of shares per state.

    Drawing from the forward algorithm's forecast gives the same law as simulating the state, and
    leaves no state to peek at.
    """
    belief = np.full(len(moves), 1 / len(moves))
    while True:
        forecast = belief.dot(shows)
        symbol = yield over(forecast)
        belief = (belief * shows[:, symbol]).dot(moves) / forecast[symbol]


class Urn:
    """Places weighted by their visits, with running totals so that a step takes constant time."""

    def __init__(self) -> None:
        self.visits: Counter[int] = Counter()
        self._history: list[int] = []
        self._leaders: list[int] = []  # two, because one may be the place being left
        self._sum_of_v_log_v = 0.0

    def visit(self, place: int) -> None:
        before = self.visits[place]
        self.visits[place] += 1
        self._history.append(place)
        self._sum_of_v_log_v += _x_log_x(before + 1) - _x_log_x(before)
        if place not in self._leaders:
            self._leaders.append(place)
        self._leaders = sorted(self._leaders, key=self.visits.__getitem__, reverse=True)[:2]

    def leaving(self, here: int, exploring: float) -> Odds:
        """A new place with the chance `exploring`, or else another known one by its visits."""
        total = len(self._history) - self.visits[here]
        if not total:
            return surely(NEW)

        def pick(rng: Rng) -> int:
            place = NEW if rng.random() < exploring else here
            while place == here:
                place = self._history[int(rng.random() * len(self._history))]
            return place

        returning = 1 - exploring
        guess = self._leaders[self._leaders[0] == here]
        where = log2(total) - (self._sum_of_v_log_v - _x_log_x(self.visits[here])) / total
        entropy = returning * where - _x_log_x(exploring) - _x_log_x(returning)
        odds: Odds = Odds(
            guess, returning * self.visits[guess] / total, entropy, pick, lambda _: odds
        )
        return odds


def _x_log_x(x: float) -> float:
    return x * log2(x) if x else 0.0
