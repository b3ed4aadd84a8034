"""The logistic regressions of Cuttone et al.: each feature alone, place with time, and all."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mobpred.predictors.features import CATEGORIES, FEATURES
from mobpred.predictors.logistic import online_logistic, rank_classes
from mobpred.predictors.protocol import Predictor, Ranking, only, stacked
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode, first_visits

if TYPE_CHECKING:
    from scipy import sparse

MODELS = {
    **{feature: (feature,) for feature in FEATURES},
    **{f"location+{clock}": ("location", clock) for clock in ("hour", "weekhour", "weekday")},
    "all": FEATURES,
}


def _rank(names: tuple[str, ...], task: Task, top: int) -> Ranking:
    """The first guess has nothing to learn from, and repeats the first stop."""
    following = task.codes[1:]
    targets = encode(following)
    classes, chances = rank_classes(design_matrix(task, names)[:-1], targets, top)
    places = np.append(following[first_visits(targets)], -1)[classes]
    return stacked([only(task.codes[:1]), Ranking(places, chances)])


def explores(names: tuple[str, ...], task: Task) -> np.ndarray:
    """Whether each next place will be new. The first guess is yes, as the first stop was."""
    is_new = first_visits(task.codes)[1:]
    return np.append(True, online_logistic(design_matrix(task, names)[:-1], is_new, balanced=True))


def design_matrix(task: Task, names: tuple[str, ...]) -> "sparse.csr_array":
    """Categories are one-hot."""
    from scipy import sparse  # slow to import

    features = {name: task.features[name] for name in names}
    columns, values, width = [], [], 0
    for name, feature in features.items():
        is_category = name in CATEGORIES
        columns.append(
            width + (encode(feature) if is_category else np.zeros(len(feature), np.int32))
        )
        values.append(np.ones(len(feature)) if is_category else feature.astype(float))
        width = int(columns[-1].max()) + 1
    starts = np.arange(len(values[0]) + 1, dtype=np.int32) * len(features)
    return sparse.csr_array(
        (np.column_stack(values).ravel(), np.column_stack(columns).ravel(), starts)
    )


PREDICTORS = [
    Predictor(
        model,
        f"a logistic regression on {', '.join(names)}",
        partial(_rank, names),
        "regression",
        ("next_place",),
        names,
    )
    for model, names in MODELS.items()
]
