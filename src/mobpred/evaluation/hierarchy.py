"""A hierarchy of contexts, fitted to a whole sequence. It is for estimating, not for predicting.

Each level splits the contexts of the level below by one more feature, and smooths its counts
towards that level as a Pitman-Yor process does. Levels are added while they shorten the
leave-one-out code length.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.evaluation import _hierarchy
from mobpred.symbols.codes import combine, first_visits

MAX_LEVELS = 6
MIN_GAIN_NATS = 2  # Akaike's price for a level's two parameters
FAVOURITES = 2  # per level: if the leader's own step is held out, the runner-up may win
MOST_FITTED_STEPS = 4000  # enough for two parameters
SCATTERED = np.sort(np.arange(MOST_FITTED_STEPS) * 5**0.5 % 1)  # in step with no daily rhythm


class Level:
    def __init__(self, context: np.ndarray, target: np.ndarray, below: np.ndarray) -> None:
        """Count `target` by `context`. `below` holds the level below's held-out probabilities."""
        self.context, self.target, self.below = context, target, below
        self.pair = combine(context, target)
        self.counted = _hierarchy.count(context, self.pair)
        is_long = len(target) > MOST_FITTED_STEPS
        some = (SCATTERED * len(target)).astype(int) if is_long else slice(None)
        own, total, kinds = self.counted[:, some].copy()
        fitted = _hierarchy.fit_smoothing(own - 1, total - 1, kinds - (own == 1), below[some])
        self.nats, self.discount, self.strength = fitted
        if is_long:
            self.nats = -np.log(self.held_out).sum()

    @cached_property
    def held_out(self) -> np.ndarray:
        own = self.counted[0, :, None]
        return self.blend(own, self.below[:, None], own > 0, hold_out=True)[:, 0]

    @cached_property
    def firsts(self) -> np.ndarray:
        """By pair, the step at which it first occurs."""
        return np.flatnonzero(first_visits(self.pair))

    def blend(
        self, counts: np.ndarray, below: np.ndarray, is_own: np.ndarray, hold_out: bool
    ) -> np.ndarray:
        """Probabilities of the symbols that have those counts, one row per step."""
        smoothing = self.counted, self.discount, self.strength
        return _hierarchy.blend(*smoothing, counts, below, is_own.view(np.uint8), hold_out)

    def counts_of(self, symbols: np.ndarray) -> np.ndarray:
        keys = self.context.astype(np.int64) << 32
        pairs = pd.Index((keys | self.target)[self.firsts])
        found = pairs.get_indexer((keys[:, None] | symbols).ravel())
        return np.append(self.counted[0, self.firsts], 0)[found].reshape(symbols.shape)

    def favourites(self) -> np.ndarray:
        """The most frequent symbols in each step's context."""
        context, target = self.context[self.firsts], self.target[self.firsts]
        order = np.lexsort((-self.counted[0, self.firsts], context))
        first = np.searchsorted(context[order], np.arange(context.max() + 1))[self.context]
        ranks = np.minimum(np.arange(FAVOURITES), self.counted[2].astype(int)[:, None] - 1)
        return target[order][first[:, None] + ranks]


class Forecast(NamedTuple):
    """For each step: the likeliest symbol, its probability, and that of the true symbol."""

    symbol: np.ndarray
    top: np.ndarray
    own: np.ndarray


class Hierarchy:
    def __init__(
        self,
        target: np.ndarray,
        ladders: Sequence[Sequence[np.ndarray]],
        symbols: int,
        min_levels: int = 1,
    ) -> None:
        """Each ladder lists features that only make sense in that order, such as ever older lags."""
        self.target, self.base = target, 1 / symbols
        self.levels = [Level(np.zeros_like(target), target, np.full(len(target), self.base))]
        rungs = [list(ladder) for ladder in ladders]
        while len(self.levels) < MAX_LEVELS and (rungs := [ladder for ladder in rungs if ladder]):
            top = self.levels[-1]
            trials = [
                Level(combine(top.context, ladder[0]), target, top.held_out) for ladder in rungs
            ]
            best = int(np.argmin([trial.nats for trial in trials]))
            if trials[best].nats > top.nats - MIN_GAIN_NATS:
                if len(self.levels) >= min_levels:
                    break
                best = 0
            self.levels.append(trials[best])
            del rungs[best][0]
        # In sample, a doubtful level shortens the code a little but can turn many misses into hits,
        # so the likeliest symbol comes only from the levels that BIC keeps.
        nats = [level.nats + depth * np.log(len(target)) for depth, level in enumerate(self.levels)]
        self.trusted = int(np.argmin(nats))

    def forecasts(self, barred: np.ndarray | None = None) -> tuple[Forecast, Forecast]:
        """Leaving each step out, and in sample. No step can have its `barred` symbol."""
        extra = [self.target] if barred is None else [barred, self.target]
        symbols = np.column_stack(
            [*(level.favourites() for level in self.levels[: self.trusted + 1]), *extra]
        )
        # The levels beyond those give only a code length, for which the last two columns are enough.
        columns = [slice(0 if at <= self.trusted else -2, None) for at in range(len(self.levels))]
        counts = [
            level.counts_of(symbols[:, at]) for level, at in zip(self.levels, columns, strict=True)
        ]
        steps, is_own, found = np.arange(len(symbols)), symbols == self.target[:, None], []
        for hold_out in (True, False):
            chances = [np.full(symbols.shape, self.base)]
            for level, count, at in zip(self.levels, counts, columns, strict=True):
                chances.append(level.blend(count, chances[-1][:, at], is_own[:, at], hold_out))
            trusted = _without(barred, symbols, chances[self.trusted + 1])
            deepest = _without(barred, symbols[:, -2:], chances[-1][:, -2:])
            # A symbol that occurs nowhere else could not have been named.
            nameable = trusted * ~(is_own & (counts[0] == 1))
            best = nameable[:, : -len(extra)].argmax(axis=1)
            found.append(Forecast(symbols[steps, best], nameable[steps, best], deepest[:, -1]))
        return found[0], found[1]


def _without(barred: np.ndarray | None, symbols: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Share out the chance of the barred symbol, which stands in the last column but one."""
    if barred is None:
        return chance
    return np.where(symbols == barred[:, None], 0, chance / (1 - chance[:, [-2]]))
