"""Models compared on the same people, and the choice of people compared with the paper's."""

import pandas as pd

from mobpred.study.bootstrap import mean_intervals
from mobpred.study.results import Results

SMITH_PEOPLE = frozenset(
    f"{number:03}"
    for number in (
        *(0, 1, 2, 3, 4, 5, 7, 9, 12, 13, 14, 15, 16, 17, 22, 24, 28, 30, 35, 36, 38, 39, 40),
        *(43, 44, 50, 52, 55, 68, 71, 82, 84, 85, 92, 96, 101, 104, 119, 126, 153, 167, 179),
    )
)


def models(results: Results) -> pd.DataFrame:
    """Each model's mean score: accuracy, or F1 for exploration."""
    found = []
    for task in ("next_cell", "next_place", *(["exploration"] if "exploration" in results else [])):
        for cohort, scores in _cohorts(results.scores(task), results.settings.dataset).items():
            low, high = mean_intervals(scores.to_numpy(), results.settings.seed)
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
    if dataset == "studentlife":  # the `best` model was developed on the even half
        is_even = scores.index.str[-1].isin(list("02468"))
        cohorts |= {"even": scores[is_even], "odd": scores[~is_even]}
    return {name: people.dropna(axis=1) for name, people in cohorts.items() if len(people)}


def selection(results: Results) -> pd.DataFrame:
    """Whose estimate has converged and has bounds, at the focus resolution."""
    settings, bounds = results.settings, results["bounds"]
    at_focus = bounds[
        (bounds["sampling"] == settings.samplings[0])
        & (bounds["order"].fillna(settings.focus_order) == settings.focus_order)
        & (bounds["minutes"] == settings.focus_minutes)
    ]
    return at_focus.assign(
        chosen=at_focus["converged"] & (at_focus["status"] == "ok"),
        in_paper=at_focus["user"].isin(SMITH_PEOPLE) if settings.dataset == "geolife" else None,
    )
