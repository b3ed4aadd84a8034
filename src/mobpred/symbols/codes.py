"""Any hashable symbols as small integers."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.symbols import _codes

Symbols = Iterable[Hashable]

MAX_SYMBOLS = 50_000_000  # the suffix automaton packs its counts into 32 bits
ARRAYS = np.ndarray, pd.Series, pd.Index


def encode(sequence: Symbols) -> np.ndarray:
    """Number the symbols 0, 1, 2, … in order of first appearance, as int32."""
    if getattr(sequence, "ndim", 1) != 1:
        raise MobpredError("A sequence has one dimension: pass one column, or a list of tuples.")
    if not isinstance(sequence, ARRAYS):
        sequence = np.fromiter(sequence, dtype=object)
    if len(sequence) > MAX_SYMBOLS:
        raise MobpredError(f"A sequence may have at most {MAX_SYMBOLS:,} symbols.")
    if isinstance(sequence.dtype, np.dtype) and sequence.dtype.kind in "iub":
        return _codes.number(np.ascontiguousarray(sequence, np.int64))
    if sequence.dtype == object:
        numbers: dict[Hashable, int] = {}
        codes = np.array([numbers.setdefault(symbol, len(numbers)) for symbol in sequence])
        has_gaps = any(symbol is pd.NA or symbol != symbol for symbol in numbers)
    else:
        codes = pd.factorize(sequence)[0]
        has_gaps = bool((codes < 0).any())
    if has_gaps:
        raise MobpredError("The sequence has missing values (NaN). Drop them, or name them.")
    return codes.astype(np.int32)


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One code for each distinct pair of two non-negative codes."""
    return _codes.number(first.astype(np.int64) << 32 | second)


def changes(codes: np.ndarray) -> np.ndarray:
    """True at the first item of each run of equal items."""
    starts = np.empty(len(codes), bool)
    starts[:1], starts[1:] = True, codes[1:] != codes[:-1]
    return starts


def first_visits(codes: np.ndarray) -> np.ndarray:
    """True where a symbol is new. `codes` must come from `encode`."""
    return changes(np.maximum.accumulate(codes))


def lagged(values: np.ndarray, steps: int = 1) -> np.ndarray:
    """Each item's value `steps` earlier, and 0 before the start."""
    return np.concatenate([np.zeros(steps, values.dtype), values])[: len(values)]


def run_ages(codes: np.ndarray) -> np.ndarray:
    """How many equal items come straight before each item."""
    index = np.arange(len(codes))
    return index - np.maximum.accumulate(np.where(changes(codes), index, 0))


def earlier_run(codes: np.ndarray, runs_back: int) -> np.ndarray:
    """For each item, 1 + the symbol `runs_back` runs before its own, and 0 before the start."""
    starts = changes(codes)
    return lagged(codes[starts] + 1, runs_back)[np.cumsum(starts) - 1]
