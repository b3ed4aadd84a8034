"""Models compared on the same people."""

import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.datasets import dataset_named
from mobpred.predictors.task import TASKS
from mobpred.summaries.intervals import share_intervals
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables


def models(results: Tables) -> pd.DataFrame:
    """Each model's mean score: accuracy, or F1 for exploration."""
    found = []
    for task in (*TASKS, *(["exploration"] if "exploration" in results else [])):
        for cohort, scores in _cohorts(results.scores(task), results.settings.dataset).items():
            _, low, high = share_intervals(scores.to_numpy())
            means = scores.mean().rename("score").rename_axis("model").reset_index()
            found.append(
                means.assign(task=task, cohort=cohort, users=len(scores), low=low, high=high)
            )
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame()


def _cohorts(scores: pd.DataFrame, dataset: str | None) -> dict[str, pd.DataFrame]:
    """Sets of people, each with just the models that all of them have."""
    if "location" in scores:  # someone with too many stops for the regression must not hide it
        scores = scores.dropna(subset="location")
    cohorts = {"everyone": scores}
    if scores.isna().any(axis=None):
        model_counts = scores.count(axis=1)
        cohorts["most streams"] = scores[model_counts == model_counts.max()]
    if cohort_of := dataset_named(dataset).cohort_of:
        cohorts |= dict(list(scores.groupby(cohort_of)))
    return {name: people.dropna(axis=1) for name, people in cohorts.items() if len(people)}


COLUMNS = columns(
    task=LABEL, cohort=LABEL, model=LABEL, users=COUNT, **numbers("score", "low", "high")
)
SUMMARIES = {"models": Summary(models, ("accuracy",), COLUMNS)}
