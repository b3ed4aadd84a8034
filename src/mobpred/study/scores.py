"""Rows that score a model's online predictions."""

import numpy as np

from mobpred.study.batches import Rows

CURVE_PREDICTIONS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
CURVE_MODELS = ("toploc", "markov", "location+weekhour", "best")


def accuracy_rows(
    hits: np.ndarray,
    task: str,
    model: str,
    cell_m: int | None,
    minutes: int,
    with_curve: bool = True,
) -> Rows:
    """The accuracy and, for the main models, how it grew."""
    named = {"task": task, "model": model}
    score = {"predictions": len(hits), "accuracy": np.count_nonzero(hits) / len(hits)}
    yield "accuracy", named | {"cell_m": cell_m, "minutes": minutes} | score
    if with_curve and model in CURVE_MODELS:
        for count in CURVE_PREDICTIONS:
            if count <= len(hits):
                accuracy = np.count_nonzero(hits[:count]) / count
                yield "learning", named | {"predictions": count, "accuracy": accuracy}


def exploration_rows(guessed: np.ndarray, explored: np.ndarray, model: str) -> Rows:
    """An undefined score is 0."""
    right, said, true = (int(each.sum()) for each in (guessed & explored, guessed, explored))
    scores = {"precision": right / max(said, 1), "recall": right / max(true, 1)}
    yield "exploration", {"model": model, **scores, "f1": 2 * right / max(said + true, 1)}
