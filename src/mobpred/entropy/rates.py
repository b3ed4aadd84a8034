"""Entropy of a symbol sequence, in bits per symbol."""

from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.entropy import _matches
from mobpred.entropy._sums import prefix_sums
from mobpred.symbols.codes import Symbols, encode

Estimator = Literal["smith", "song", "uncorrelated", "random"]


def match_lengths(sequence: Symbols) -> np.ndarray:
    """Λ at each position: 1 + the longest string from there that also lies wholly before it."""
    return _matches.match_lengths(encode(sequence))


def entropy_rate(sequence: Symbols, estimator: Estimator = "smith") -> float:
    """Estimate the entropy of a sequence, in linear time.

    Parameters
    ----------
    sequence
        Two or more hashable symbols.
    estimator
        ``"smith"``: Lempel-Ziv, Eq. 15 of Smith et al. (2014).
        ``"song"``: Lempel-Ziv, as in Song et al. (2010).
        ``"uncorrelated"``: the Shannon entropy of the symbols' frequencies.
        ``"random"``: the logarithm of the number of distinct symbols.

    Returns
    -------
    float
        Bits per symbol.

    Examples
    --------
    >>> round(entropy_rate("01010101", "song"), 4)
    1.0909
    """
    codes = encode(sequence)
    if len(codes) < 2:
        raise MobpredError(f"Entropy needs at least 2 symbols, and the sequence has {len(codes)}.")
    return float(prefix_entropies(codes, np.array([len(codes)]), estimator)[0])


def prefix_entropies(codes: np.ndarray, ends: np.ndarray, estimator: Estimator) -> np.ndarray:
    """The estimate from `codes[:end]`, for ascending ends of at least 2."""
    match estimator:
        case "smith":
            weights = _inverse_logs(len(codes).bit_length())
            return ends / prefix_sums(_matches.match_lengths(codes), weights, ends)
        case "song":
            sums = prefix_sums(_matches.match_lengths(codes), np.ones(len(codes)), ends)
            return ends * np.log2(ends) / sums
        case "uncorrelated":
            return np.array([shannon_bits(np.bincount(codes[:end])) for end in ends])
        case "random":
            return np.log2([codes[:end].max() + 1.0 for end in ends])
    raise MobpredError(f"Unknown estimator {estimator!r}: choose from {get_args(Estimator)}.")


def shannon_bits(counts: np.ndarray) -> float:
    """The entropy of the distribution that `counts` describes, and 0 for no counts."""
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())


@lru_cache(maxsize=8)
def _inverse_logs(size_bits: int) -> np.ndarray:
    """1 / log i for i from 1, with 0 for i = 1, which Eq. 15 leaves out."""
    weights = np.arange(1.0, 2**size_bits + 1)
    np.log2(weights, out=weights)
    np.reciprocal(weights[1:], out=weights[1:])
    return weights
