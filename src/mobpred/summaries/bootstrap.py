"""Intervals for means over people."""

import numpy as np

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50
PERCENTILES = (2.5, 97.5)


def mean_intervals(values: np.ndarray, seed: int) -> np.ndarray:
    """95% limits, low then high, for each column of people × columns. NaN is a person left out.

    A column with under two people has no interval.
    """
    is_there, rng, people = ~np.isnan(values), np.random.default_rng(seed), len(values)
    limits, usable = np.full((2, values.shape[1]), np.nan), is_there.sum(axis=0) > 1
    if not usable.any():
        return limits
    totals, counts, means = np.nan_to_num(values[:, usable]), is_there[:, usable].astype(float), []
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        draws = (rng.integers(people, size=people) for _ in range(RESAMPLES_AT_ONCE))
        weights = np.array([np.bincount(draw, minlength=people) for draw in draws], float)
        with np.errstate(invalid="ignore"):
            means.append((weights @ totals) / (weights @ counts))
    limits[:, usable] = np.nanpercentile(np.concatenate(means), PERCENTILES, axis=0)
    return limits
