"""The ceiling: an estimate of the best accuracy that a person's history and the clock allow.

It starts from what the `best` model or a baseline achieved going forwards, and rises only by signs
that there was more to learn. docs/ceiling.md gives the method.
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
from mobpred.evaluation.scoring import accuracy, score
from mobpred.predictors.baselines import PREDICTORS as BASELINES
from mobpred.predictors.best import BEST
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.codes import Symbols, combine, encode, first_visits

MIN_SYMBOLS = 20
MAX_SYMBOLS = 5_000_000
CONSTANTS_FILE = Path(__file__).with_name("ceiling.json")
# The signs count in full once the hindsight model codes the sequence this much shorter than noise.
NOISE_BITS, PATTERN_BITS = 4, 12
# Leaving a step out overstates the entropy far more than leaving it in understates it.
IN_SAMPLE_WEIGHT = 0.9
STEADY_STEPS = 500  # with fewer, a gain is more luck than learning
TELLING_STEPS = 3000  # more do not narrow the interval, as what the models cannot express remains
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
        The accuracy of the ``"best"`` model of `online_accuracy`. The estimate is never below it,
        nor below that of a baseline.
    entropy
        An estimate of the entropy rate, in bits per symbol. ``2 ** -entropy`` is never above
        `estimate`.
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

    steps: Any  # those that are scored
    length: Any  # of a sequence whose steps have as much history, on average
    achieved: Any
    floor: Any  # what is surely possible: the most that any model achieved, or 2^-bits in hindsight
    unordered: Any  # the accuracy of naming the most frequent place
    late: Any  # that of `best` over the later half
    hindsight: Any
    expected: Any  # the probability that the hindsight model gives its favourite, in sample
    agreement: Any  # a gain over what was achieved
    lone: Any  # the share of steps whose move occurs only once
    exploring: Any  # the share of the later half that leads somewhere new
    saved_bits: Any  # by the hindsight model, over naming each symbol as one of equally likely ones
    entropy: Any

    @property
    def trust(self) -> Any:
        return np.clip((self.saved_bits - NOISE_BITS) / (PATTERN_BITS - NOISE_BITS), 0, 1)

    def gains(self) -> np.ndarray:
        """The reasons to go above the floor, each of which has a constant."""
        error = standard_error(self.floor, self.steps)
        steady = self.steps / (self.steps + STEADY_STEPS)
        lead = (self.hindsight - self.achieved) / error  # if it lags, it has the wrong contexts
        order = (np.maximum(self.floor, self.hindsight) - self.unordered) / error
        has_habits = np.clip((order - 1) / 2, 0, 1) * (1 - self.exploring) ** 4
        unlearned = np.maximum(self.expected - self.floor, 0)
        gains = [
            steady * np.maximum(np.maximum(self.late, self.hindsight) - self.floor, 0),
            steady * self.lone * self.agreement,
            np.clip(lead, 0, 1) * self.lone * (1 - self.exploring) * unlearned,
            np.clip((lead + 1) / 2, 0, 1) * (1 - steady) * unlearned,
            has_habits * (1 - self.floor) / self.length**0.5,
        ]
        return (self.trust * np.array(gains)).T

    def estimate(self, constants: Constants) -> Any:
        surely_late = self.late - np.sqrt(self.late * (1 - self.late) / (2 * self.steps))
        raised = self.floor + self.gains() @ constants["gains"]
        return np.clip(raised, np.maximum(surely_late, self.floor), 1)

    def sampling_margin(self, estimate: Any) -> Any:
        return Z_90 * standard_error(estimate, np.minimum(self.steps, TELLING_STEPS))

    def doubts(self, estimate: Any) -> dict[str, Any]:
        """What widens the interval beyond its sampling margin.

        Below, it is the rise over what was achieved. Above, it is the misses, in which a short
        sequence can hide any pattern.
        """
        hidden = (1 - estimate) / np.minimum(self.length, TELLING_STEPS) ** 0.6
        return {"below": estimate - self.achieved, "above": hidden}

    def ceiling(self, constants: Constants) -> tuple[Any, Any, Any]:
        """The estimate, and the ends of its interval."""
        estimate = self.estimate(constants)
        below, above = (
            self.sampling_margin(estimate) + doubt * constants[side][0]
            for side, doubt in self.doubts(estimate).items()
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
    estimate, low, high = signs.ceiling(stored_constants())
    entropy = consistent_entropy(signs.entropy, estimate, len(task.first_items))
    new_share = first_visits(task.codes)[task.targets].mean()
    return BestAccuracy(*map(float, (estimate, low, high, signs.achieved, entropy, new_share)))


def consistent_entropy(bits: Any, share: Any, symbols: Any) -> Any:
    """The nearest that a source can have if this share of it can be guessed. The top is Fano's inequality."""
    missed = np.maximum(1 - share, 1e-300)
    most = -share * np.log2(share) - missed * np.log2(missed / np.maximum(symbols - 1, 1))
    return np.maximum(np.minimum(bits, most), np.log2(1 / share))


def signs_of(task: Task, best: Model = BEST) -> Signs:
    codes, steps, hits = task.codes, task.steps, score(best, task).hits
    never_stays = int(np.diff(codes).all())
    question = "next_place" if task.are_visits or never_stays else "next_cell"
    able = (each for each in BASELINES if question in each.tasks or each.needs_cells)
    simple = {each.name: accuracy(each, task) for each in able if not each.lacks(task)}
    held_out, in_sample = in_hindsight(codes, task.told_clock)
    bits, moves = held_out.bits[steps].mean(), combine(codes[:-1], codes[1:])
    return Signs(
        steps=len(hits),
        length=2 * steps.mean() + 1,
        achieved=hits.mean(),
        floor=max(hits.mean(), *simple.values(), min(2**-bits, 1)),
        unordered=max(simple["toploc"], simple.get("toploc_other", 0)),
        late=hits[len(hits) // 2 :].mean(),
        hindsight=held_out.hit[steps].mean(),
        expected=in_sample.top[steps].mean(),
        agreement=agreement_gain(task, hits),
        lone=(np.bincount(moves)[moves[steps]] == 1).mean(),
        exploring=first_visits(codes)[task.targets[len(hits) // 2 :]].mean(),
        saved_bits=(np.log2(codes.max() + 1 - never_stays) - held_out.bits).sum(),
        entropy=bits + IN_SAMPLE_WEIGHT * (in_sample.bits[steps].mean() - bits),
    )


@cache
def stored_constants() -> Constants:
    return json.loads(CONSTANTS_FILE.read_text())


def standard_error(share: Any, steps: Any) -> Any:
    """Binomial, and above 0 even for a share of 0 or 1."""
    return np.sqrt((share * (1 - share) + 0.25 / steps) / steps)
