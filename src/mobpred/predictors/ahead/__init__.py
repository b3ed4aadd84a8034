"""`best` at a horizon. It asks where the person was at moments like the target's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from mobpred.core.units import HOUR_US, MINUTE_US
from mobpred.predictors.ahead.learner import BATCH, PLACES, Weights, chances, fitted
from mobpred.predictors.ahead.traits import Questions, questions
from mobpred.predictors.baselines import USUAL
from mobpred.predictors.protocol import Model, Ranking, ranked, stacked
from mobpred.predictors.task import Task

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MOST_BATCHES, PASSES = 900, 2
HABIT = 0.25  # the share of `usual` in the probabilities, at long horizons
AT_ONCE = 256  # targets, whose numbers then stay in the processor's cache


@cache
def shared_weights() -> Weights:
    return {
        name: np.array(rows, "f") for name, rows in json.loads(WEIGHTS_FILE.read_text()).items()
    }


@dataclass(frozen=True, eq=False)
class Ahead:
    one_step: Model  # which answers for the very next time step
    weights: Weights | None = None  # None for the shared ones
    remembers = False

    def fit(self, tasks: Sequence[Task]) -> "Ahead":
        if not any(task.predictions for task in tasks):
            return self
        asked = rehearsal(tasks, MOST_BATCHES * BATCH)
        batches = min(PASSES * len(asked.truth) // BATCH, MOST_BATCHES)
        return replace(self, weights=fitted(shared_weights(), asked, batches))

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        steps, time_us = task.last_known(targets), task.time_us
        step_us = (task.step_minutes or 0) * MINUTE_US
        is_next = (targets == steps + 1) & (time_us[targets] - time_us[steps] < 1.5 * step_us)
        parts = []
        if len(far := targets[~is_next]):
            parts.append(self._far(task, far, top).in_keys(task, task.last_known(far)))
        if len(near := targets[is_next]):
            plain = replace(
                task, guessed_at=None, information=task.information._replace(known="arrival")
            )
            parts.append(self.one_step.rank(plain, near, top).in_keys(task, near - 1))
        return stacked(parts).at(np.argsort(np.argsort(is_next, kind="stable")))

    def _far(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        asked, weights = questions([(task, targets)]), self.weights or shared_weights()
        pieces = np.split(np.arange(len(targets)), range(AT_ONCE, len(targets), AT_ONCE))
        whole = stacked([Ranking(*chances(weights, asked, chosen)[:2]) for chosen in pieces])
        places, found = whole.places[:, :PLACES], whole.chances[:, :PLACES]
        if task.information.known != "next_arrival":
            # Leaning a little on the plain habit helps on people unlike those it was fitted on.
            lead_us = task.time_us[targets] - task.time_us[task.last_known(targets)]
            usual, shares, _ = USUAL.rank(task, targets, 4)
            habit = np.einsum("ijk,ik->ij", places[:, :, None] == usual[:, None], shares)
            lean = HABIT * -np.expm1(-lead_us / (3 * HOUR_US))[:, None]
            found = (1 - lean) * found + lean * habit * found.sum(axis=1, keepdims=True)
        return ranked(places, found, top)


def rehearsal(tasks: Sequence[Task], most: int) -> Questions:
    """The later targets of each person, which have the most history. Names do not set the order."""
    share = min(0.7, most / sum(task.predictions for task in tasks))
    able = [task for task in tasks if task.predictions]
    able.sort(key=lambda task: (task.time_us.tobytes(), task.codes.tobytes()))
    return questions([(t, t.targets[-int(np.ceil(share * t.predictions)) :]) for t in able])
