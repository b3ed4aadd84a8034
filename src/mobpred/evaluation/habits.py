"""Simple measures of how much of a sequence is staying and returning."""

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_clock
from mobpred.symbols.codes import Symbols, combine, encode


def stationarity(sequence: Symbols) -> float:
    """The share of steps at which the symbol stays the same. NaN for under two symbols."""
    codes = encode(sequence)
    return float(np.mean(codes[1:] == codes[:-1])) if len(codes) > 1 else np.nan


def regularity(sequence: Symbols) -> float:
    """The share of symbols that have occurred before: 1 - distinct / length. NaN if empty."""
    codes = encode(sequence)
    return float(1 - (codes.max() + 1) / len(codes)) if len(codes) else np.nan


def weekly_regularity(sequence: Symbols, times: pd.DatetimeIndex) -> float:
    """The share of symbols that are the most frequent one of their hour of the week.

    This is the regularity of Song et al. (2010). It is scored in sample, so it runs high on traces
    of a few weeks. NaN if empty.
    """
    codes = encode(sequence)
    clock = wall_clock(times, len(codes))
    weekhour = 24 * clock.weekday + clock.hour
    pairs, most = combine(weekhour, codes), np.zeros(168, int)
    np.maximum.at(most, weekhour, np.bincount(pairs)[pairs])
    return float(most.sum() / len(codes)) if len(codes) else np.nan
