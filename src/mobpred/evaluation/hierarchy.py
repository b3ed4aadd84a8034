"""A hierarchy of contexts, fitted to a whole sequence. It is for estimating, not for predicting.

Each level splits the contexts of the level below by one more feature, and smooths its counts
towards that level as a Pitman-Yor process does. Levels are added while they shorten the
leave-one-out code length.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mobpred.evaluation._hierarchy import held_out_nats
from mobpred.symbols.codes import combine, first_visits

MAX_LEVELS = 6
MIN_GAIN_NATS = 2  # Akaike's price for a level's two parameters
FAVOURITES = 2  # per level: if the leader's own step is held out, the runner-up may win
LIMITS = [(0.0, 0.98), (-4.0, 9.0)]  # discount, and the log of the strength
STARTS = [(0.2, 0.0), (0.7, 1.0), (0.5, 3.5)]
PRIOR_MEAN, PRIOR_SD = np.array([0.5, 0.5]), np.array([0.25, 1.5])  # it matters on short sequences


class Level:
    def __init__(self, context: np.ndarray, target: np.ndarray, below: np.ndarray) -> None:
        """Count `target` by `context`. `below` holds the level below's held-out probabilities."""
        self.context, self.target, self.below = context, target, below
        self.pair = combine(context, target)
        self.is_first = first_visits(self.pair)
        self.pair_count = np.bincount(self.pair).astype(float)
        self.total = np.bincount(context).astype(float)[context]
        self.kinds = np.bincount(context[self.is_first]).astype(float)[context]
        self.own = self.pair_count[self.pair]
        self.others = self.own - 1, self.total - 1, self.kinds - (self.own == 1), below
        # A rough fit is enough to choose among levels, and several times as quick.
        self.rough_loss, self.start = min((self._loss(point)[0], point) for point in STARTS)

    def fit(self) -> Self:
        """Fit the smoothing."""
        from scipy.optimize import minimize  # slow to import

        found = minimize(
            self._loss, self.start, jac=True, bounds=LIMITS, method="L-BFGS-B", tol=1e-4
        )
        self.discount, self.strength = found.x[0], np.exp(found.x[1])
        self.nats = found.fun * len(self.target)
        self.held_out = self.blend(self.own[:, None], self.below[:, None], True, True)[:, 0]
        return self

    def _loss(self, point: Sequence[float]) -> tuple[float, np.ndarray]:
        strength = np.exp(point[1])
        nats, by_discount, by_strength = held_out_nats(*self.others, point[0], strength)
        odd = (point - PRIOR_MEAN) / PRIOR_SD
        gradient = np.array([by_discount, by_strength * strength]) + odd / PRIOR_SD
        return (nats + odd @ odd / 2) / len(self.target), gradient / len(self.target)

    def blend(
        self, counts: np.ndarray, below: np.ndarray, is_own: np.ndarray | bool, hold_out: bool
    ) -> np.ndarray:
        """Probabilities of the symbols that have those counts, one row per step."""
        total, kinds = self.total - hold_out, self.kinds - (hold_out & (self.own == 1))
        escape = self.strength + self.discount * kinds
        kept = np.maximum(counts - (is_own & hold_out) - self.discount, 0)
        return (kept + escape[:, None] * below) / (total + self.strength)[:, None]

    def counts_of(self, symbols: np.ndarray) -> np.ndarray:
        keys = self.context.astype(np.int64) << 32
        pairs = pd.Index((keys | self.target)[self.is_first])
        found = pairs.get_indexer((keys[:, None] | symbols).ravel())
        return np.append(self.pair_count, 0)[found].reshape(symbols.shape)

    def favourites(self) -> np.ndarray:
        """The most frequent symbols in each step's context."""
        context, target = self.context[self.is_first], self.target[self.is_first]
        order = np.lexsort((-self.pair_count, context))
        first = np.searchsorted(context[order], np.arange(context.max() + 1))[self.context]
        ranks = np.minimum(np.arange(FAVOURITES), self.kinds.astype(int)[:, None] - 1)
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
        self.levels = [Level(np.zeros_like(target), target, np.full(len(target), self.base)).fit()]
        rungs = [list(ladder) for ladder in ladders]
        while len(self.levels) < MAX_LEVELS and (rungs := [ladder for ladder in rungs if ladder]):
            top = self.levels[-1]
            trials = [
                Level(combine(top.context, ladder[0]), target, top.held_out) for ladder in rungs
            ]
            best = int(np.argmin([trial.rough_loss for trial in trials]))
            if trials[best].fit().nats > top.nats - MIN_GAIN_NATS:
                if len(self.levels) >= min_levels:
                    break
                best = 0
                trials[best].fit()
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
        counts = [level.counts_of(symbols) for level in self.levels]
        steps, is_own, found = np.arange(len(symbols)), symbols == self.target[:, None], []
        for hold_out in (True, False):
            chances = [np.full(symbols.shape, self.base)]
            for level, count in zip(self.levels, counts, strict=True):
                chances.append(level.blend(count, chances[-1], is_own, hold_out))
            trusted, deepest = (
                _without(barred, symbols, chances[at]) for at in (self.trusted + 1, -1)
            )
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
