"""The ceiling: an estimate of the best accuracy that a person's history and the clock allow.

It starts from what the `best` model achieved going forwards, and rises only by signs, none of them
scored in sample, that the model had more to learn. docs/methods.md gives the method, and
`calibration.py` fits its constants.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.evaluation.hindsight import agreement_gain, in_hindsight
from mobpred.evaluation.scoring import score
from mobpred.predictors.best import BEST
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.codes import Symbols, encode, first_visits

MIN_SYMBOLS = 20
MAX_SYMBOLS = 5_000_000
CONSTANTS_FILE = Path(__file__).with_name("ceiling.json")
# The signs count in full once the hindsight model codes the sequence this much shorter than noise.
NOISE_BITS, PATTERN_BITS = 4, 12
IN_SAMPLE_ENTROPY_WEIGHT = (
    0.9  # leaving a step out overstates the entropy far more than this understates it
)
Z_90 = 1.645
Constants = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class BestAccuracy:
    """An estimate, and not a bound.

    Attributes
    ----------
    estimate
        The share of next symbols that a predictor which knew the person's habits would get right.
    low, high
        A 90% interval for it. It reaches further up than down, as a pattern may not have shown yet.
    achieved
        The accuracy of the ``"best"`` model of `online_accuracy`. The estimate is never below it.
    entropy
        An estimate of the entropy rate, in bits per symbol.
    first_visits
        The share of next symbols that had not occurred before, which no model of this past can name.
    """

    estimate: float
    low: float
    high: float
    achieved: float
    entropy: float
    first_visits: float


class Signs(NamedTuple):
    """What one sequence shows. For the calibration, each field is an array over many sequences."""

    steps: Any
    achieved: Any
    late: Any  # the same, over the later half
    hindsight: Any
    agreement: Any
    saved_bits: Any  # by the hindsight model, over naming each symbol as one of equally likely ones
    entropy: Any

    @property
    def trust(self) -> Any:
        return np.clip((self.saved_bits - NOISE_BITS) / (PATTERN_BITS - NOISE_BITS), 0, 1)

    def gains(self) -> np.ndarray:
        """How far each sign lies above what was achieved."""
        signs = np.array([np.maximum(self.late, self.hindsight), self.hindsight, self.agreement])
        return (self.trust * np.maximum(signs - self.achieved, 0)).T

    def estimate(self, constants: Constants) -> Any:
        surely_late = self.late - np.sqrt(self.late * (1 - self.late) / (2 * self.steps))
        return np.clip(
            self.achieved + self.gains() @ constants["gains"],
            np.maximum(surely_late, self.achieved),
            1,
        )

    def sampling_margin(self, estimate: Any) -> Any:
        return Z_90 * standard_error(estimate, self.steps)

    def doubts(self, estimate: Any) -> dict[str, np.ndarray]:
        """What widens the interval beyond its sampling margin.

        Below, it is the rise over what was achieved. Above, it is the misses: a short sequence can
        hide any pattern in them, and one with some pattern may have more than the models can express.
        """
        missed = 1 - estimate
        return {
            "below": np.array([estimate - self.achieved]).T,
            "above": np.array(
                [missed / self.steps, self.trust * estimate * missed / self.steps**0.25]
            ).T,
        }

    def ceiling(self, constants: Constants) -> tuple[Any, Any, Any]:
        """The estimate, and the ends of its interval."""
        estimate = self.estimate(constants)
        below, above = (
            self.sampling_margin(estimate) + terms @ constants[side]
            for side, terms in self.doubts(estimate).items()
        )
        return estimate, np.maximum(estimate - below, 0), np.minimum(estimate + above, 1)


def best_accuracy(sequence: Symbols, times: pd.DatetimeIndex | None = None) -> BestAccuracy:
    """Estimate the best accuracy that is possible from a person's history and the clock.

    The predictor is taken to know the earlier symbols and the time of the current one. More
    knowledge, such as the time of the next arrival or other people's moves, can allow more.

    Parameters
    ----------
    sequence
        At least 20 hashable symbols.
    times
        Each symbol's local time, in order. With them, hour and weekday are evidence too.

    Returns
    -------
    BestAccuracy

    Examples
    --------
    >>> found = best_accuracy("home work gym".split() * 20)
    >>> found.estimate, round(found.first_visits, 2)
    (1.0, 0.03)
    """
    codes = encode(sequence)
    if not MIN_SYMBOLS <= len(codes) <= MAX_SYMBOLS:
        raise MobpredError(
            f"An estimate needs {MIN_SYMBOLS} to {MAX_SYMBOLS:,} symbols, not {len(codes):,}."
        )
    return ceiling(Task(codes, lambda: times))


def has_ceiling(task: Task) -> bool:
    return task.predictions + 1 >= MIN_SYMBOLS and len(task.codes) <= MAX_SYMBOLS


def ceiling(task: Task, best: Model = BEST) -> BestAccuracy:
    signs = task.once(("signs", best), lambda: signs_of(task, best))
    new_share = first_visits(task.codes)[task.targets].mean()
    return BestAccuracy(
        *map(float, (*signs.ceiling(stored_constants()), signs.achieved, signs.entropy, new_share))
    )


def signs_of(task: Task, best: Model = BEST) -> Signs:
    codes, clock, hits = task.codes, task.told_clock, score(best, task).hits
    held_out, in_sample = in_hindsight(codes, clock)
    bits = (
        IN_SAMPLE_ENTROPY_WEIGHT * in_sample.bits + (1 - IN_SAMPLE_ENTROPY_WEIGHT) * held_out.bits
    )
    return Signs(
        steps=len(hits),
        achieved=hits.mean(),
        late=hits[len(hits) // 2 :].mean(),
        hindsight=held_out.hit[task.steps].mean(),
        agreement=hits.mean() + agreement_gain(task, hits),
        saved_bits=(np.log2(codes.max() + 1) - held_out.bits).sum(),
        entropy=max(bits.mean(), 0),
    )


@cache
def stored_constants() -> Constants:
    return json.loads(CONSTANTS_FILE.read_text())


def standard_error(share: Any, steps: Any) -> Any:
    """Binomial, and above 0 even for a share of 0 or 1."""
    return np.sqrt((share * (1 - share) + 0.25 / steps) / steps)
