"""Simple measures of how much of a sequence is staying and returning."""

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_clock
from mobpred.symbols.codes import Symbols, changes, encode

MAX_RIVALS = 64  # an hour's most frequent symbols; a rarer one could at most share a tie


def stationarity(sequence: Symbols) -> float:
    """The share of steps at which the symbol stays the same. NaN for under two symbols."""
    codes = encode(sequence)
    return float(np.mean(codes[1:] == codes[:-1])) if len(codes) > 1 else np.nan


def regularity(sequence: Symbols) -> float:
    """The share of symbols that have occurred before: 1 - distinct / length. NaN if empty."""
    codes = encode(sequence)
    return float(1 - (codes.max() + 1) / len(codes)) if len(codes) else np.nan


def weekly_regularity(sequence: Symbols, times: pd.DatetimeIndex) -> float:
    """The share of symbols that are the most frequent one of their hour of the week, in the other weeks.

    This is the regularity of Song et al. (2010), held out: each week is scored by the others, and a
    tie shares the credit. An hour that occurs in one week only is not scored. NaN if none is.
    """
    codes = encode(sequence)
    clock = wall_clock(times, len(codes))
    weekhour, hits, scored = 24 * clock.weekday + clock.hour, 0.0, 0
    order = np.argsort(weekhour, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(weekhour[order])) + 1):
        week, symbol = encode(clock.day[rows]), encode(codes[rows])
        if week.max(initial=0):
            rivals = np.argsort(-np.bincount(symbol), kind="stable")[:MAX_RIVALS]
            own = np.add.reduceat(
                symbol[:, None] == rivals, np.flatnonzero(changes(week)), dtype=int
            )
            others = own.sum(axis=0) - own
            is_top = (others == others.max(axis=1, keepdims=True)) & (others > 0)
            hits += ((own * is_top).sum(axis=1) / np.maximum(is_top.sum(axis=1), 1)).sum()
            scored += len(rows)
    return float(hits / scored) if scored else np.nan
