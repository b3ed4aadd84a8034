"""Song et al.'s correction for missing data: hide more, and extrapolate to none."""

import numpy as np
from numpy.typing import ArrayLike

from mobpred.core.errors import MobpredError
from mobpred.entropy.rates import Estimator, entropy_rate
from mobpred.symbols.codes import Symbols, encode

HIDDEN_SHARES = np.repeat([0, 0.1, 0.2, 0.3, 0.4], 2)
MIN_OUTAGES = 50  # the new outages are cut short if fewer than this would fill the sequence
MIN_SYMBOLS = 100
MAX_MISSING = 0.7


def missing_share(steps: np.ndarray) -> float:
    """The share of symbols that come after a gap.

    With data missing at random this is the share of missing steps. A week's outage counts once, as
    it breaks only one transition.
    """
    return float(np.mean(np.diff(steps) > 1)) if len(steps) > 1 else np.nan


def corrected_entropy(
    sequence: Symbols, steps: ArrayLike, estimator: Estimator = "song", seed: int = 0
) -> float:
    """The entropy estimate that the sequence would give if none of it were missing.

    Further symbols are hidden, in outages as long as the real ones. The log of the estimate over that
    of the same symbols shuffled is close to linear in the share that follows a gap, and is
    extrapolated to 0, much as Song et al. (2010) do. This undoes the effect of the gaps, not the
    estimator's own bias.

    Parameters
    ----------
    sequence
        The symbols that were observed.
    steps
        The number of each symbol's time step, ascending. Missing steps are left out.
    estimator
        See `entropy_rate`.
    seed
        Seeds the hiding.

    Returns
    -------
    float
        Bits per symbol. NaN for under 100 symbols, or with over 70% missing.
    """
    codes, steps = encode(sequence), np.asarray(steps)
    if len(steps) != len(codes) or (np.diff(steps) < 0).any():
        raise MobpredError("`steps` must hold one ascending number for each symbol.")
    if len(codes) < MIN_SYMBOLS or (missing := missing_share(steps)) > MAX_MISSING:
        return np.nan
    if not missing:
        return entropy_rate(codes, estimator)
    outages = np.minimum(np.diff(steps)[np.diff(steps) > 1] - 1, len(codes) // MIN_OUTAGES).astype(
        int
    )
    rng, shares, orderliness = np.random.default_rng(seed), [], []
    for hidden in HIDDEN_SHARES:
        is_kept = _outside_outages(len(codes), outages, hidden, rng)
        shares.append(missing_share(steps[is_kept]))
        shuffled = entropy_rate(rng.permutation(codes[is_kept]), estimator)
        orderliness.append(np.log(entropy_rate(codes[is_kept], estimator) / shuffled))
    slope = np.cov(shares, orderliness)[0, 1] / np.var(shares, ddof=1)
    return float(entropy_rate(codes, estimator) * np.exp(-max(slope, 0) * missing))


def _outside_outages(
    length: int, outages: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """False in new outages, which are drawn from `outages` and hide about that share."""
    sizes = rng.choice(outages, round(share * length / outages.mean()))
    starts = np.sort(rng.integers(max(length - sizes.sum(), 1), size=len(sizes)))
    is_kept = np.ones(length + sizes.sum(), bool)
    is_kept[np.repeat(starts, sizes) + np.arange(sizes.sum())] = False
    return is_kept[:length]
