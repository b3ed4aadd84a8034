"""Intervals over people, all by Student's t. With few people these cover better than a bootstrap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mobpred.evaluation.ceiling import Constants, stored_constants


class Interval(NamedTuple):
    """At 95%, and with no limits for under two people, unless it is a ceiling's."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike, weights: ArrayLike = 1.0) -> Interval:
    """One value for each person. Weighted by their numbers of cases, the mean is the pooled score."""
    mean, variance, people = _mean_and_variance(values, weights)
    return _around(mean, variance, people - 1)


def share_intervals(values: np.ndarray, least: float = 0) -> np.ndarray:
    """The means, lows and highs of the columns of people × shares. NaN is a person left out."""
    found = [mean_interval(column[~np.isnan(column)]) for column in values.T]
    return np.reshape(found, (-1, 3)).T.clip(least, 1)


def ceiling_interval(
    ceilings: np.ndarray, less: np.ndarray | float = 0.0, constants: Constants | None = None
) -> Interval:
    """At 90%, for the mean of people's ceilings, or of those `less` what a model got.

    A row of `ceilings` has a person's estimate, low and high. The interval joins the spread between
    people to the part of their own doubt that they share, and which therefore does not average out.
    For one person it is their own interval.
    """
    mean, variance, people = _mean_and_variance(ceilings[:, 0] - less, 1.0)
    spread = np.nan_to_num(mean - _around(mean, variance, people - 1, 0.95).low)
    shared = np.square((constants or stored_constants())["shared"])
    own = np.abs(ceilings[:, 1:] - ceilings[:, :1]).mean(axis=0)
    below, above = np.hypot(spread, own * np.sqrt(shared + (1 - shared) / people))
    taken = float(np.mean(less))
    return Interval(mean, max(mean - below, 0 - taken), min(mean + above, 1 - taken))


def _mean_and_variance(values: ArrayLike, weights: ArrayLike) -> tuple[float, float, float]:
    """The variance of the mean is the jackknife's. Uneven weights make for fewer people in effect."""
    values = np.asarray(values, float)
    shares = np.broadcast_to(weights, values.shape) / np.broadcast_to(weights, values.shape).sum()
    mean, people = float(shares @ values) if len(values) else np.nan, len(values)
    if people < 2:
        return mean, np.nan, people
    shifts = shares * (values - mean) / (1 - shares)  # of the mean, when one person is left out
    return mean, (people - 1) * float(shifts.var()), max(2.0, 1 / float(shares @ shares))


def _around(mean: float, variance: float, freedom: float, quantile: float = 0.975) -> Interval:
    from scipy.special import stdtrit  # slow to import

    reach = stdtrit(freedom, quantile) * np.sqrt(variance) if freedom > 0 else np.nan
    return Interval(mean, mean - reach, mean + reach)
