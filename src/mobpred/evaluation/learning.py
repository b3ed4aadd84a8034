"""How much of a change in accuracy over time is only the model's learning.

An online model does better later on, even if the person never changes. To compare two parts of a
trace, each step's hit is therefore set against what is expected that far into a trace.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_minutes
from mobpred.evaluation.scoring import score
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.codes import combine

ROTATIONS = 6
LEARNING_STEPS = 8 * 4 ** np.arange(
    6
)  # some habits are learned in a few steps, and some in thousands
WEEK_MINUTES = 7 * 1440


def expected_by_trend(hits: np.ndarray, is_in: np.ndarray | None = None) -> np.ndarray:
    """A smooth learning curve, for parts that recur. A step up or down where `is_in` is left out of it."""
    steps = np.arange(1, len(hits) + 1)
    terms = [np.ones(len(hits)), np.log(steps), 1 / np.sqrt(steps)]
    curve = np.column_stack(terms if is_in is None else [*terms, is_in - is_in.mean()])
    weights = np.linalg.lstsq(curve, hits.astype(float))[0]
    return curve[:, : len(terms)] @ weights[: len(terms)]


def learning_within_moves(task: Task, hits: np.ndarray) -> np.ndarray:
    """A learning curve around zero, for weeks, where a plain curve would also absorb a lasting change.

    Each hit is first set against all hits on that same move, from one place to another. A person
    who changes makes other moves, while a model that learns gets the same moves right more often.
    """
    moves = combine(task.codes[task.steps], task.codes[task.targets])
    surplus = hits - (np.bincount(moves, hits) / np.bincount(moves))[moves]
    paces = np.append(LEARNING_STEPS[len(hits) > LEARNING_STEPS], np.inf)
    curves = np.exp(-np.arange(len(hits))[:, None] / paces)
    return curves @ np.linalg.lstsq(curves, surplus)[0]


def expected_by_rotation(task: Task, model: Model) -> np.ndarray:
    """For before and after a date, where a curve would take a real change for learning.

    The trace is scored again from evenly spaced starts, with its beginning moved to its end. At
    each depth the runs then cover the whole trace alike, so their mean shows the learning alone.
    These runs are a control, and are never reported as predictions.
    """
    count = len(task.codes)
    hits, runs = np.zeros((2, count))  # by item
    for start in np.unique(count * np.arange(ROTATIONS) // ROTATIONS):
        run = _rotated(task, start) if start else task
        hits[run.targets] += score(model, run).hits
        runs[run.targets] += 1
    return (hits / np.maximum(runs, 1))[task.targets]


def _rotated(task: Task, start: int) -> Task:
    """The beginning comes whole weeks later, so that it keeps its hours and weekdays."""
    items, arrivals = np.roll(np.arange(len(task.codes)), -start), wall_minutes(task.arrivals)
    later = (items < start) * WEEK_MINUTES * (np.ptp(arrivals) // WEEK_MINUTES + 1)

    def moved(times: Any) -> Any:
        if times is None:
            return None
        # Clocks go back in autumn.
        minutes = np.maximum.accumulate(wall_minutes(times)[items] + later)
        return pd.DatetimeIndex(minutes.astype("M8[m]").astype("M8[s]"))

    times, is_scored = moved(task.arrivals), np.isin(items, task.targets)
    return replace(
        task.taken(items), local_times=lambda: times, ends=moved(task.ends), is_scored=is_scored
    )
