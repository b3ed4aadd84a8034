"""Running a source. The same odds draw each symbol and score it, so the truth cannot be off.

A source must keep to one rule: whatever its odds depend on is a parameter, a symbol that it was
sent, or a time so far. A parameter may be drawn when it is first needed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.synthetic.sources.odds import NEW, Rng, Steps

MONDAY_MIDNIGHT = np.datetime64("2024-01-01", "us")


class Drawn(NamedTuple):
    """A sequence, numbered by first appearance, and the truth: means over all items but the first."""

    sequence: np.ndarray
    accuracy: float
    entropy: float  # in bits, with "a new place" as one outcome
    times: pd.DatetimeIndex | None
    guesses: np.ndarray  # the ideal guess at sequence[1:], or -1 where nothing can be named
    track: np.ndarray | None = None  # positions as x + iy, in cells, if the source has a map


Kind = Callable[[int, Rng, bool], Drawn]  # from the length, and whether a symbol may repeat


def untimed(source: Callable[[int, Rng], Steps]) -> Kind:
    return lambda length, rng, may_repeat: _run(source(length, rng), length, rng, may_repeat)


def hourly(source: Callable[[int, Rng], Steps]) -> Kind:
    return lambda length, *how: untimed(source)(length, *how)._replace(times=at(np.arange(length)))


def irregular(source: Callable[[list[float], Rng], Steps]) -> Kind:
    """For a source that, when sent a symbol, appends its time in hours to the list it was given."""

    def draw(length: int, rng: Rng, may_repeat: bool) -> Drawn:
        arrivals: list[float] = []
        drawn = _run(source(arrivals, rng), length, rng, may_repeat)
        return drawn._replace(times=at(np.array(arrivals)))

    return draw


def tracked(source: Callable[[list[complex], Rng], Steps]) -> Kind:
    """For an hourly source that, when sent a cell, appends its position to the list it was given."""

    def draw(length: int, rng: Rng, may_repeat: bool) -> Drawn:
        track: list[complex] = []
        drawn = _run(source(track, rng), length, rng, may_repeat)
        return drawn._replace(times=at(np.arange(length)), track=np.array(track))

    return draw


def _run(steps: Steps, length: int, rng: Rng, may_repeat: bool) -> Drawn:
    """With repeats barred, a kind becomes another source, whose truth is as exact."""
    symbols, forecasts, odds = [], [], next(steps)
    for step in range(length):
        symbol = odds.pick(rng)
        # New places get numbers below NEW, where they cannot meet a source's own.
        symbols.append(NEW - 1 - step if symbol == NEW else symbol)
        forecasts.append((odds.guess, odds.accuracy, odds.entropy))
        odds = steps.send(symbols[-1])
        odds = odds if may_repeat else odds.without(symbols[-1])
    guesses, accuracies, entropies = map(np.array, zip(*forecasts[1:], strict=True))

    # A source's own numbers would give away which symbols are popular, and which are new.
    numbers, _ = pd.factorize(np.concatenate([symbols, guesses]))
    return Drawn(
        numbers[:length],
        float(accuracies.mean()),
        max(0.0, float(entropies.mean())),  # rounding can take a certainty below 0
        None,
        np.where(guesses == NEW, -1, numbers[length:]),
    )


def at(hours: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(MONDAY_MIDNIGHT + (hours * 3600).astype("timedelta64[s]"), tz="UTC")
