"""How the size of the cells, the time step and the gaps bear on staying, before much is learned."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from mobpred.predictors.evidence import motion
from mobpred.predictors.evidence.protocol import Features, Opinion, Options
from mobpred.predictors.task import Task
from mobpred.symbols.spaces import Cells

FACTS = ("time step", "cell size", "share of gaps", "this gap", "steps so far")
NAMES = {
    of: tuple(f"resolution: {of}, by {fact}" for fact in FACTS) for of in ("any", "here", "stop")
}


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    waits, side_m = motion.waits(task), cast(Cells, task.space).side_m
    gaps = np.cumsum(waits > 1)
    sizes = np.log([(task.step_minutes or 15) / 15, (side_m / 400) ** 0.5])

    def features(at: np.ndarray, options: Options) -> Features:
        so_far = (2 * gaps[at] + 1) / (at + 2), np.log(waits[at]) / 3, np.log(at + 1) / 2 - 2
        facts = np.broadcast_arrays(*sizes.clip(-1.5, 1.5), *so_far)
        values = np.stack(facts, axis=1, dtype=np.float32)[:, None]
        here = values * (options.codes == task.codes[at, None])[:, :, None]
        stop = here * motion.alerts(task)[at, None, None]
        return {NAMES["any"]: values, NAMES["here"]: here, NAMES["stop"]: stop}

    return (Opinion(partial(features, steps)) for steps in pieces)
