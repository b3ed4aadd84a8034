"""Whether a result could be chance, allowing for people's amounts of data and for the comparisons made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05
LEAST_LEFT = 1e-6  # of a variable's variance, once the amount of data has explained what it can


class Tested(NamedTuple):
    """An estimate with its 95% interval, and the chance of one as far from zero if the truth is zero."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


def holm(p: ArrayLike) -> np.ndarray:
    """Under `LEVEL`, these give a false finding in at most that share of studies. NaN is no test."""
    p = np.array(p, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(0, 1)
    return p


def p_of(mean: ArrayLike, high: ArrayLike, people: ArrayLike) -> np.ndarray:
    """Of a mean over people, from the top of its 95% t interval."""
    from scipy.special import stdtr, stdtrit  # slow to import

    mean, freedom = np.asarray(mean, float), np.asarray(people, float) - 1
    error = np.maximum(np.asarray(high, float) - mean, 1e-12) / stdtrit(freedom, 0.975)
    return 2 * stdtr(freedom, -np.abs(mean) / error)


def difference(scores: np.ndarray, is_in: np.ndarray, amount: np.ndarray) -> Tested:
    """Between two groups with the same amount of data, by a regression on both.

    The standard error is the larger of two. One gives each person their own variance (HC2, which is
    Welch's if all amounts are equal). The other pools them, as a small group can be alike by chance.
    """
    from scipy.special import stdtr, stdtrit

    contrast = _beyond(is_in, amount)
    if contrast.var() < LEAST_LEFT:
        return Tested()
    weights, known = contrast / (contrast @ contrast), _basis(amount)
    value, free = weights @ scores, 1 - (known**2).sum(axis=1) - weights * contrast
    if free.min() < LEAST_LEFT:  # someone's score is fitted exactly, and shows nothing of its noise
        return Tested(value)
    residuals = _beyond(scores, amount) - value * contrast
    own, pooled = residuals**2 / free, residuals @ residuals / free.sum()
    error = np.sqrt(max(weights**2 @ own, weights @ weights * pooled, 1e-24))
    freedom = (weights @ weights) ** 2 / (weights**4 / free).sum()
    reach = error * stdtrit(freedom, 0.975)
    return Tested(value, value - reach, value + reach, 2 * stdtr(freedom, -abs(value) / error))


def rank_correlation(ranks: np.ndarray, other_ranks: np.ndarray, amount: np.ndarray) -> Tested:
    """Spearman's, of what the amount of data leaves of each, with Bonett and Wright's interval."""
    from scipy.special import ndtr, ndtri

    first, second = _beyond(ranks, amount), _beyond(other_ranks, amount)
    freedom = len(ranks) - 2 - _basis(amount).shape[1]
    if freedom < 1 or min(first.var(), second.var()) < LEAST_LEFT:
        return Tested()
    r = float(np.corrcoef(first, second)[0, 1])
    z, error = np.arctanh(np.clip(r, -1 + 1e-9, 1 - 1e-9)), np.sqrt((1 + r**2 / 2) / freedom)
    # No order of n people is rarer than one in n factorial.
    least_p = 2 * np.exp(-np.log(np.arange(1, len(ranks) + 1)).sum())
    low, high = np.tanh(z + error * ndtri([0.025, 0.975]))
    return Tested(r, low, high, max(2 * ndtr(-abs(z) / error), least_p))


def _basis(amount: np.ndarray) -> np.ndarray:
    """Orthonormal columns: a constant, and the amount if it varies."""
    columns = [np.ones(len(amount)), *[amount - amount.mean()] * bool(np.ptp(amount))]
    return np.column_stack([each / np.linalg.norm(each) for each in columns])


def _beyond(values: np.ndarray, amount: np.ndarray) -> np.ndarray:
    known = _basis(amount)
    return values - known @ (known.T @ values)
