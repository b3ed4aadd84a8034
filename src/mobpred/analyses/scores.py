"""The tables that score online predictions, to which several analyses add rows."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from mobpred.analyses.protocol import Rows, per_person
from mobpred.core.rows import LABEL
from mobpred.core.settings import Section
from mobpred.core.tables import COUNT, NUMBER, numbers
from mobpred.datasets import DATASETS
from mobpred.evaluation.scoring import score
from mobpred.predictors.protocol import Predictor
from mobpred.predictors.task import Task

CURVE_PREDICTIONS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
CURVE_MODELS = ("toploc", "markov", "location+weekhour", "best")
SCORES = {
    "accuracy": per_person(
        task=LABEL,
        cell_m=COUNT,
        minutes=COUNT,
        model=LABEL,
        predictions=COUNT,
        **numbers("accuracy", "error_m"),
    ),
    "learning": per_person(task=LABEL, model=LABEL, predictions=COUNT, accuracy=NUMBER),
}
STEP_SCORES = {
    "step_scores": per_person(model=LABEL, steps=LABEL, predictions=COUNT, accuracy=NUMBER)
}
EXPLORATION = {"exploration": per_person(model=LABEL, **numbers("precision", "recall", "f1"))}


def _known_dataset(name: str) -> str:
    if name not in DATASETS:
        raise ValueError(f"choose from {', '.join(DATASETS)}")
    return name


class WeightSettings(Section):
    """The data set may bring its own weights for `best`."""

    dataset: Annotated[str, AfterValidator(_known_dataset)] | None = None


def score_rows(
    task: Task,
    name: str,
    predictors: Iterable[Predictor],
    cell_m: int | None,
    minutes: int,
    with_curve: bool = True,
) -> Rows:
    """The scores of each of the predictors that has what it needs."""
    for predictor in predictors if (count := task.predictions) else []:
        if not predictor.lacks(task):
            found, named = score(predictor, task), {"task": name, "model": predictor.name}
            means = {
                "accuracy": np.count_nonzero(found.hits) / count,
                "error_m": found.error_m.sum() / count,
            }
            where = {"cell_m": cell_m, "minutes": minutes, "predictions": count}
            yield "accuracy", named | where | means
            if with_curve and predictor.name in CURVE_MODELS:
                yield from _learning_rows(found.hits, named)


def _learning_rows(hits: np.ndarray, named: dict[str, str]) -> Rows:
    """How the accuracy grew."""
    for count in CURVE_PREDICTIONS:
        if count <= len(hits):
            accuracy = np.count_nonzero(hits[:count]) / count
            yield "learning", named | {"predictions": count, "accuracy": accuracy}


def step_rows(task: Task, predictors: Iterable[Predictor], is_observed: np.ndarray) -> Rows:
    """The next cell on the steps with a fix at both ends, and on those in which the person moved."""
    kinds = {
        "observed": is_observed[task.steps] & is_observed[task.targets],
        "moved": task.codes[task.steps] != task.codes[task.targets],
    }
    for predictor in (each for each in predictors if not each.lacks(task)):
        for steps, is_such in kinds.items():
            if len(hits := score(predictor, task).hits[is_such]):
                found = {"predictions": len(hits), "accuracy": hits.mean()}
                yield "step_scores", {"model": predictor.name, "steps": steps, **found}


def exploration_rows(guessed: np.ndarray, explored: np.ndarray, model: str) -> Rows:
    """An undefined score is 0."""
    right, said, true = (int(each.sum()) for each in (guessed & explored, guessed, explored))
    scores = {"precision": right / max(said, 1), "recall": right / max(true, 1)}
    yield "exploration", {"model": model, **scores, "f1": 2 * right / max(said + true, 1)}
