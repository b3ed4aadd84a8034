"""Song et al.'s correction for missing data: hide more, and extrapolate to none."""

import numpy as np
from numpy.typing import ArrayLike

from mobpred.core.errors import MobpredError
from mobpred.entropy.rates import Estimator, entropy_rate
from mobpred.symbols.codes import Symbols, encode

HIDDEN_SHARES = np.repeat([0, 0.1, 0.2, 0.3, 0.4], 2)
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

    Symbols are hidden at random. The log of the estimate over that of the same symbols shuffled is
    close to linear in the missing share, and is extrapolated to 0 (Song et al. 2010). This undoes
    the effect of the gaps, not the estimator's own bias.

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
    rng, shares, orderliness = np.random.default_rng(seed), [], []
    for hidden in HIDDEN_SHARES:
        kept = codes[rng.random(len(codes)) >= hidden]
        shares.append(1 - (1 - missing) * (1 - hidden))
        shuffled = entropy_rate(rng.permutation(kept), estimator)
        orderliness.append(np.log(entropy_rate(kept, estimator) / shuffled))
    slope = np.cov(shares, orderliness)[0, 1] / np.var(shares, ddof=1)
    return float(entropy_rate(codes, estimator) * np.exp(-slope * missing))
