"""Time bins, and the longest period in which enough of them are filled."""

from fractions import Fraction
from functools import cache

import numpy as np

from mobpred.core.units import MINUTE_US
from mobpred.symbols.codes import changes


def bin_numbers(time_us: np.ndarray, minutes: int) -> np.ndarray:
    return time_us // (minutes * MINUTE_US)


def first_in_bins(time_us: np.ndarray, minutes: int) -> np.ndarray:
    """The index of each filled bin's first fix."""
    return np.flatnonzero(changes(bin_numbers(time_us, minutes)))


def longest_covered(bins: np.ndarray, min_coverage: float) -> slice:
    """The longest run of `bins` that has that share filled, and the earliest on a tie."""
    share = _exactly(min_coverage)
    if share.denominator * len(bins) >= share.numerator * int(bins[-1] - bins[0] + 1):
        return slice(0, len(bins))
    # Bins i to j qualify if surplus[j] - surplus[i] >= numerator - denominator.
    surplus = share.denominator * np.arange(len(bins)) - share.numerator * (bins - bins[0])
    lowest_so_far = np.minimum.accumulate(surplus)
    firsts = np.searchsorted(-lowest_so_far, share.numerator - share.denominator - surplus)
    last = int(np.argmax(bins - bins[firsts]))
    return slice(int(firsts[last]), last + 1)


@cache
def _exactly(share: float) -> Fraction:
    """Whole numbers keep 90% exact."""
    return Fraction(share).limit_denominator(10_000)
