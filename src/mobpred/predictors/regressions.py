"""The logistic regressions of Cuttone et al.: each feature alone, place with time, and all."""

from functools import partial

import numpy as np

from mobpred.predictors.features import CATEGORIES, FEATURES
from mobpred.predictors.logistic import Design, rank_classes
from mobpred.predictors.protocol import Predictor, Ranking, only, stacked
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode, first_visits

MODELS = {
    **{feature: (feature,) for feature in FEATURES},
    **{f"location+{clock}": ("location", clock) for clock in ("hour", "weekhour", "weekday")},
    "all": FEATURES,
}


def _rank(names: tuple[str, ...], task: Task, top: int) -> Ranking:
    """The first guess has nothing to learn from, and repeats the first stop."""
    following = task.codes[1:]
    targets = encode(following)
    is_asked = np.bincount(task.steps, minlength=len(following))[1:] > 0
    classes, chances = rank_classes(design(task, names), targets, top, is_asked=is_asked)
    places = np.append(following[first_visits(targets)], -1)[classes]
    return stacked([only(task.codes[:1]), Ranking(places, chances)])


def explores(names: tuple[str, ...], task: Task) -> np.ndarray:
    """Whether each next place will be new. The first guess is yes, as the first stop was."""
    is_new = first_visits(task.codes)[1:]
    classes, _ = rank_classes(design(task, names), encode(is_new), 1, balanced=True)
    return np.append(True, (classes[:, 0] == 0) == is_new[0])


def design(task: Task, names: tuple[str, ...]) -> Design:
    """Of every stop but the last. Categories are one-hot."""

    def make() -> Design:
        columns, values = np.zeros((2, len(task.codes) - 1, len(names)))
        for at, name in enumerate(names):
            feature, is_category = task.features[name][:-1], name in CATEGORIES
            columns[:, at] = at + len(names) * feature * is_category
            values[:, at] = 1 if is_category else feature
        return Design.of(columns, values)

    return task.once(names, make)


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
