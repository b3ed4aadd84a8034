"""Fano's inequality, solved for the accuracy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mobpred.core.errors import MobpredError

HALVINGS = 50
ROUNDING_BITS = 1e-12  # a uniform distribution's entropy may exceed log N by this much


def fano_bound(entropy: ArrayLike, states: ArrayLike) -> Any:
    """The highest accuracy that an entropy allows.

    Solves H = -p log p - (1 - p) log(1 - p) + (1 - p) log(N - 1) for p in [1/N, 1].

    Parameters
    ----------
    entropy
        H in bits, a scalar or an array.
    states
        N, a scalar or an array that broadcasts against `entropy`.

    Returns
    -------
    float or numpy.ndarray
        1 where there is one state. Otherwise NaN where H > log N, which has no solution.

    Examples
    --------
    >>> round(fano_bound(0.5, 2), 4)
    0.89
    """
    bits, count = np.broadcast_arrays(np.asarray(entropy, float), np.asarray(states, float))
    if (bits < 0).any() or (count < 1).any() or (count % 1 > 0).any():
        raise MobpredError("Fano's bound needs an entropy of 0 or more, and 1, 2, 3, … states.")
    many = np.maximum(count, 2)
    miss_bits = np.log2(many - 1)
    hit, width = 1 / many, 1 - 1 / many
    for _ in range(HALVINGS):
        width = width / 2
        p = hit + width
        p_bits = (1 - p) * (miss_bits - np.log2(1 - p)) - p * np.log2(p)
        hit = np.where(p_bits > bits, p, hit)
    bound = np.where(bits <= np.log2(many) + ROUNDING_BITS, hit, np.nan)
    bound = np.where((count == 1) | (bits == 0), 1.0, bound)
    return bound if bound.ndim else float(bound)
