"""The tables that score online predictions, to which several analyses add rows."""

import numpy as np

from mobpred.analyses.protocol import Rows, per_person
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, NUMBER, numbers
from mobpred.evaluation.task import Task
from mobpred.predictors import predictors_of

CURVE_PREDICTIONS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
CURVE_MODELS = ("toploc", "markov", "location+weekhour", "best")
SCORES = {
    "accuracy": per_person(
        task=LABEL, cell_m=COUNT, minutes=COUNT, model=LABEL, predictions=COUNT, accuracy=NUMBER
    ),
    "learning": per_person(task=LABEL, model=LABEL, predictions=COUNT, accuracy=NUMBER),
}
EXPLORATION = {"exploration": per_person(model=LABEL, **numbers("precision", "recall", "f1"))}


def score_rows(
    task: Task, name: str, analysis: str, cell_m: int | None, minutes: int, with_curve: bool = True
) -> Rows:
    """The scores of each of the analysis's predictors whose features are all there."""
    for predictor in predictors_of(analysis, name) if task.predictions else []:
        if not task.history.features.keys() >= set(predictor.features):
            continue
        named = {"task": name, "model": predictor.name}
        score = {"predictions": task.predictions, "accuracy": task.accuracy(predictor.name)}
        yield "accuracy", named | {"cell_m": cell_m, "minutes": minutes} | score
        if with_curve and predictor.name in CURVE_MODELS:
            yield from _learning_rows(task.hits(predictor.name), named)


def _learning_rows(hits: np.ndarray, named: dict[str, str]) -> Rows:
    """How the accuracy grew."""
    for count in CURVE_PREDICTIONS:
        if count <= len(hits):
            accuracy = np.count_nonzero(hits[:count]) / count
            yield "learning", named | {"predictions": count, "accuracy": accuracy}


def exploration_rows(guessed: np.ndarray, explored: np.ndarray, model: str) -> Rows:
    """An undefined score is 0."""
    right, said, true = (int(each.sum()) for each in (guessed & explored, guessed, explored))
    scores = {"precision": right / max(said, 1), "recall": right / max(true, 1)}
    yield "exploration", {"model": model, **scores, "f1": 2 * right / max(said + true, 1)}
