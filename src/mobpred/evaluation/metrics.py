"""Tables of outcomes, and the scores of ranked predictions. Each score is a mean over cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mobpred.evaluation.paths import day_scores, days_of
from mobpred.evaluation.scoring import Outcomes, score_all
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task
from mobpred.symbols.codes import first_visits

TOP = 32  # places that a model is asked for
METRICS = ("acc_1", "acc_5", "acc_10", "mrr", "log_loss", "error_m")
PATH_METRICS = ("geobleu", "dtw_km")
CASES = ("all", "returns", "first visits")
LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn: a place that was not named costs 36


def predictions(model: Model, tasks: Sequence[Task]) -> pd.DataFrame:
    """A row for each case, by person and step. `rank` is empty if the true place was not named."""
    found = Outcomes(*map(np.concatenate, zip(*score_all(model, tasks, TOP), strict=True)))
    cases = {
        "user": np.repeat([task.user for task in tasks], [task.predictions for task in tasks]),
        "step": np.concatenate([task.targets for task in tasks]),
        "first_visit": np.concatenate([first_visits(task.codes)[task.targets] for task in tasks]),
    }
    scores = {name: values for name, values in found._asdict().items() if name != "missed_at"}
    return pd.DataFrame(cases | scores | {"rank": np.where(found.rank, found.rank, np.nan)})


def path_scores(model: Model, tasks: Sequence[Task]) -> pd.DataFrame:
    """By person, GEO-BLEU and DTW of the first guesses: the mean over their local days."""
    rows = {}
    for task, found in zip(tasks, score_all(model, tasks, TOP), strict=True):
        rows[task.user] = np.full(len(PATH_METRICS), np.nan)
        if task.lat is not None:
            truth, guessed = (task.points[task.codes[task.targets]] for _ in range(2))
            guessed[~found.hits] = found.missed_at
            days = [day_scores(guessed[day], truth[day]) for day in days_of(task)]
            rows[task.user] = np.mean(days, axis=0)
    return pd.DataFrame.from_dict(rows, "index", columns=list(PATH_METRICS)).rename_axis("user")


def by_case(cases: pd.DataFrame) -> pd.DataFrame:
    ranks = cases["rank"].astype(float).fillna(np.inf)
    scores = {f"acc_{top}": (ranks <= top).astype(float) for top in (1, 5, 10)}
    losses = -np.log(cases["probability"].clip(LEAST_PROBABILITY, 1))
    return pd.DataFrame(
        scores | {"mrr": 1 / ranks, "log_loss": losses, "error_m": cases["error_m"]}
    )


def mean_scores(cases: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The number of `predictions` and each metric, for each value of the columns `by`."""
    groups = by_case(cases).groupby([cases[name] for name in by], sort=False)
    return groups.mean(skipna=False).assign(predictions=groups.size())[["predictions", *METRICS]]


def person_scores(cases: pd.DataFrame) -> pd.DataFrame:
    """A row for each person, model and kind of case that they have."""
    parts = [cases, cases[~cases["first_visit"]], cases[cases["first_visit"]]]
    found = [
        mean_scores(part, "user", "model").assign(cases=name).reset_index()
        for name, part in zip(CASES, parts, strict=True)
    ]
    return pd.concat(found, ignore_index=True)[["user", "model", "cases", "predictions", *METRICS]]
