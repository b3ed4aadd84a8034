"""Both predictability bounds of a sequence."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mobpred.entropy._sums import most_successors
from mobpred.entropy.fano import fano_bound
from mobpred.entropy.rates import Estimator, prefix_entropies
from mobpred.symbols.codes import Symbols, encode

# An estimate has converged if it rests on enough samples, and stayed near its final value
# while the second half of them came in.
CONVERGED_SAMPLES = 500
CONVERGED_DRIFT = 0.10
CHECKED_TENTHS = np.arange(5, 11)


class Measures(NamedTuple):
    """What the bounds need to know of a sequence."""

    samples: int
    distinct: int
    reachable: int
    entropy: float
    converged: bool


@dataclass(frozen=True)
class Predictability:
    """The bounds of one sequence.

    Attributes
    ----------
    samples, distinct, reachable
        The length, the number of symbols N, and N_r: the most successors that any symbol has.
    entropy, estimator
        Bits per symbol, and the estimator that gave them.
    converged
        Whether there are 500 samples, and the estimate stayed within 10% over their second half.
    bound_song, bound_smith
        Fano's bound with N states and with N_r states. NaN where there is no solution.
    status
        ``"ok"``, ``"too_short"``, ``"entropy_above_log_distinct"``,
        ``"entropy_above_log_reachable"``, or ``"one_successor"``: no symbol was ever followed by
        two others, so `bound_smith` is 1 by definition.
    """

    samples: int
    distinct: int
    reachable: int
    entropy: float
    converged: bool
    bound_song: float
    bound_smith: float
    status: str
    estimator: str


def predictability(sequence: Symbols, estimator: Estimator = "smith") -> Predictability:
    """The bounds of Song et al. (2010) and Smith et al. (2014) on predicting the next symbol.

    Both rest on estimates, so a real predictor can beat them: see `best_accuracy`.

    Parameters
    ----------
    sequence
        Hashable symbols.
    estimator
        The entropy estimator of both bounds: see `entropy_rate`.

    Returns
    -------
    Predictability
    """
    measures = measure(encode(sequence), estimator)
    solved = {name: np.asarray(value).item() for name, value in solve(measures._asdict()).items()}
    return Predictability(**measures._asdict(), **solved, estimator=estimator)


def measure(codes: np.ndarray, estimator: Estimator) -> Measures:
    """Measure a sequence that `encode` has numbered."""
    samples = len(codes)
    if samples < 2:
        return Measures(samples, samples, 0, np.nan, False)
    ends = np.maximum(samples * CHECKED_TENTHS // 10, 2)
    *earlier, entropy = prefix_entropies(codes, ends, estimator).tolist()
    drift = max(abs(estimate - entropy) for estimate in earlier)
    converged = samples >= CONVERGED_SAMPLES and drift <= CONVERGED_DRIFT * entropy
    distinct = int(codes.max()) + 1
    return Measures(samples, distinct, most_successors(codes, distinct), entropy, converged)


def solve(measures: Any) -> dict[str, np.ndarray]:
    """Bounds and status, from a mapping of the fields of `Measures` to scalars or columns."""
    samples, distinct, reachable, entropy = (
        np.asarray(measures[name], float) for name in Measures._fields[:4]
    )
    too_short = samples < 2
    song, smith = (
        np.where(too_short, np.nan, fano_bound(entropy, np.maximum(states, 1)))
        for states in (distinct, reachable)
    )
    smith = np.where(np.isnan(song), np.nan, smith)  # what N states cannot hold, fewer cannot
    faults = {
        "too_short": too_short,
        "entropy_above_log_distinct": np.isnan(song),
        "entropy_above_log_reachable": np.isnan(smith),
        "one_successor": (reachable == 1) & (distinct > 1),
    }
    status = np.array(["ok", *faults], object)[np.select(list(faults.values()), range(1, 5))]
    return {"bound_song": song, "bound_smith": smith, "status": status}
