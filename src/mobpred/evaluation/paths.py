"""The HuMob challenge's measures of a day's guesses: GEO-BLEU and dynamic time warping."""

from typing import cast

import numpy as np

from mobpred.core.clock import Clock
from mobpred.evaluation._paths import dtw, geobleu
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes
from mobpred.symbols.earth import RADIUS_M

MATCH_M = 1000  # GEO-BLEU's match falls by a factor of e over two of HuMob's cells


def apart_m(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between each two rows of unit vectors. In whole metres, so that equal distances tie."""
    halves = (1 - first @ np.swapaxes(second, -1, -2)).clip(0, 2) / 2
    return np.rint(2 * RADIUS_M * np.arcsin(np.sqrt(halves)))


def day_scores(guessed: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """GEO-BLEU (Shimizu et al. 2022), from 0 to 1, and DTW in kilometres."""
    apart = apart_m(guessed, truth)
    return geobleu(apart, MATCH_M), dtw(apart) / 1000


def days_of(task: Task) -> list[np.ndarray]:
    """For each local day, which of the targets fall on it."""
    starts = np.flatnonzero(changes(cast(Clock, task.clock).day[task.targets]))
    return np.split(np.arange(task.predictions), starts[1:])
