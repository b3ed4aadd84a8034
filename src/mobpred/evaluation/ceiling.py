"""A direct estimate of the best accuracy that a person's history and the clock allow."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.clock import Clock
from mobpred.core.errors import MobpredError
from mobpred.evaluation.hierarchy import Hierarchy
from mobpred.evaluation.task import Task
from mobpred.predictors.baselines import BASELINES
from mobpred.predictors.protocol import History
from mobpred.symbols.codes import Symbols, earlier_run, encode, lagged, run_ages

MIN_SYMBOLS = 20
MAX_SYMBOLS = 5_000_000
DEPTH = 5
# Leaving a step out understates what the best predictor gets right, and scoring in sample
# overstates it. These weights, and those of the interval, were chosen on synthetic sources.
IN_SAMPLE_ACCURACY_WEIGHT = 0.7
IN_SAMPLE_ENTROPY_WEIGHT = 0.9
SAMPLING_ERROR_FACTOR = 1.15
MODEL_ERROR_SHARE = 0.2  # of the distance from the in-sample accuracy to the achieved one
Z_90 = 1.645


@dataclass(frozen=True)
class BestAccuracy:
    """An estimate within one family of models. It is not a bound.

    Attributes
    ----------
    estimate
        The share of next symbols that a predictor which knew the person's habits would get right.
    low, high
        A 90% interval for it.
    achieved
        The best accuracy of the four online models of `online_accuracy`, learning from nothing.
    entropy
        The model's entropy rate, in bits per symbol.
    """

    estimate: float
    low: float
    high: float
    achieved: float
    entropy: float


def best_accuracy(sequence: Symbols, times: pd.DatetimeIndex | None = None) -> BestAccuracy:
    """Estimate the best accuracy that is possible from a person's history and the clock.

    This is an estimate within a family of context models, not a bound: a pattern that the family
    cannot express, or knowledge from elsewhere, can allow more.

    Parameters
    ----------
    sequence
        At least 20 hashable symbols.
    times
        Each symbol's local time, in order. With them, hour and weekday are contexts too.

    Returns
    -------
    BestAccuracy
    """
    codes = encode(sequence)
    if not MIN_SYMBOLS <= len(codes) <= MAX_SYMBOLS:
        raise MobpredError(
            f"An estimate needs {MIN_SYMBOLS} to {MAX_SYMBOLS:,} symbols, not {len(codes):,}."
        )
    return ceiling(Task(History(codes, lambda: times)))


def ceiling(task: Task) -> BestAccuracy:
    codes, clock = task.codes, task.history.clock
    achieved = max(map(task.accuracy, ["best", *BASELINES]))
    held_out, in_sample = _fit(codes, clock)
    blend = np.average(
        [in_sample.hit.mean(), held_out.hit.mean()],
        weights=[IN_SAMPLE_ACCURACY_WEIGHT, 1 - IN_SAMPLE_ACCURACY_WEIGHT],
    )
    entropy = np.average(
        [in_sample.bits.mean(), held_out.bits.mean()],
        weights=[IN_SAMPLE_ENTROPY_WEIGHT, 1 - IN_SAMPLE_ENTROPY_WEIGHT],
    )
    estimate, steps = max(blend, achieved), len(codes) - 1
    share = (estimate * steps + 1) / (steps + 2)  # so that a perfect score still has an error
    margin = Z_90 * np.hypot(
        SAMPLING_ERROR_FACTOR * np.sqrt(share * (1 - share) / steps),
        MODEL_ERROR_SHARE * (in_sample.hit.mean() - achieved),
    )
    low, high = max(estimate - margin, 0), min(estimate + margin, 1)
    return BestAccuracy(*map(float, (estimate, low, high, achieved, entropy)))


class Fit(NamedTuple):
    """Per step: whether the model's favourite came true, and the code length."""

    hit: np.ndarray
    bits: np.ndarray


def _fit_symbols(codes: np.ndarray, clocks: list[list[np.ndarray]]) -> list[Fit]:
    """Model the next symbol directly."""
    lags = [lagged(codes[:-1], steps) for steps in range(DEPTH)]
    model = Hierarchy(codes[1:], [lags, *clocks], int(codes.max()) + 1)
    return [Fit(f.symbol == codes[1:], -np.log2(f.own)) for f in model.forecasts()]


def _fit_moves(codes: np.ndarray, clocks: list[list[np.ndarray]]) -> list[Fit]:
    """Model whether the person stays, and apart from that, where they go if not."""
    here, moves = codes[:-1], codes[1:] != codes[:-1]
    age, before = run_ages(here), earlier_run(here, 1)
    settled = [np.minimum(age, 1), np.log2(age + 1).astype(np.int32)]
    timing = Hierarchy(moves.astype(np.int32), [[here, lagged(here)], settled, *clocks], 2)
    runs = [here, before, *(earlier_run(here, back) for back in range(2, DEPTH))]
    ladders = [[feature[moves] for feature in ladder] for ladder in (runs, settled[:1], *clocks)]
    routing = Hierarchy(codes[1:][moves], ladders, int(codes.max()) + 1, min_levels=2)
    # A stay is judged with the destinations of the move that ends it.
    next_move = np.minimum(np.cumsum(moves) - moves, moves.sum() - 1)
    fits = []
    for when, where in zip(timing.forecasts(), routing.forecasts(barred=here[moves]), strict=True):
        moving = np.where(when.symbol == 1, when.top, 1 - when.top)
        going = moving * where.top[next_move]
        arrives = moves & (where.symbol[next_move] == codes[1:])
        hit = np.where(going > 1 - moving, arrives, ~moves)
        bits = -np.log2(when.own * np.where(moves, where.own[next_move], 1))
        fits.append(Fit(hit, bits))
    return fits


def _fit(codes: np.ndarray, clock: Clock | None) -> list[Fit]:
    """The better of the two kinds of model: leaving each step out, and in sample."""
    clocks = []
    if clock:
        hour, weekday = clock.hour[:-1], clock.weekday[:-1]
        clocks = [[hour], [hour // 4], [(weekday >= 5).astype(np.int32), weekday]]
    kinds = [_fit_symbols, _fit_moves] if (codes[1:] != codes[:-1]).any() else [_fit_symbols]
    return min((fit(codes, clocks) for fit in kinds), key=lambda fits: fits[0].bits.sum())
