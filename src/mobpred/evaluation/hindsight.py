"""Predicts each step from all the others, earlier and later. It is for estimating, never for scoring."""

from typing import NamedTuple

import numpy as np

from mobpred.core.clock import Clock
from mobpred.evaluation.hierarchy import Hierarchy
from mobpred.predictors.task import Task
from mobpred.symbols.codes import combine, earlier_run, lagged, run_ages

DEPTH = 5


class Fit(NamedTuple):
    """Per step: whether the model's favourite came true, its probability, and the code length."""

    hit: np.ndarray
    top: np.ndarray
    bits: np.ndarray


def _fit_symbols(codes: np.ndarray, clocks: list[list[np.ndarray]]) -> list[Fit]:
    """Model the next symbol directly."""
    lags = [lagged(codes[:-1], steps) for steps in range(DEPTH)]
    model = Hierarchy(codes[1:], [lags, *clocks], int(codes.max()) + 1)
    return [Fit(f.symbol == codes[1:], f.top, -np.log2(f.own)) for f in model.forecasts()]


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
        fits.append(Fit(hit, np.maximum(going, 1 - moving), bits))
    return fits


def in_hindsight(codes: np.ndarray, clock: Clock | None) -> list[Fit]:
    """The better of the two kinds of model: leaving each step out, and in sample."""
    clocks = []
    if clock:
        hour, weekday = clock.hour[:-1], clock.weekday[:-1]
        clocks = [
            [hour],
            [hour // 4],
            [(weekday >= 5).astype(np.int32), weekday],
            [hour + 24 * weekday],
        ]
    kinds = [_fit_symbols, _fit_moves] if (codes[1:] != codes[:-1]).any() else [_fit_symbols]
    return min((fit(codes, clocks) for fit in kinds), key=lambda fits: fits[0].bits.sum())


def agreement_gain(task: Task, hits: np.ndarray) -> float:
    """How much more often two visits to one context agree on what follows than `best` had `hits` there.

    No predictor that knows the odds does worse than that agreement, as the sum of their squares is
    at most the largest. A context that occurs once gains nothing. This is the mean gain over all
    steps, less a standard error, for the best of a few kinds of context.
    """
    here, clock, steps, gains = task.codes[:-1], task.told_clock, task.steps, [0.0]
    contexts = [here, combine(here, lagged(here)), combine(here, earlier_run(here, 1))]
    if clock:
        contexts += [clock.hour[:-1], (clock.hour + 24 * clock.weekday)[:-1]]
    for context in contexts:
        pairs = combine(context, task.codes[1:])
        others, alike = ((np.bincount(each)[each] - 1)[steps] for each in (context, pairs))
        gain = np.where(others > 0, alike / np.maximum(others, 1) - hits, 0)
        gains.append(gain.mean() - gain.std() / np.sqrt(len(gain)))
    return max(gains)
