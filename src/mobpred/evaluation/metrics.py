"""Scores of ranked predictions. Each is a mean over cases."""

import numpy as np
import pandas as pd

METRICS = ("acc_1", "acc_5", "acc_10", "mrr", "log_loss")
CASES = ("all", "returns", "first visits")
LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn: a place that was not named costs 36


def by_case(outcomes: pd.DataFrame) -> pd.DataFrame:
    ranks = outcomes["rank"].astype(float).fillna(np.inf)
    scores = {f"acc_{top}": (ranks <= top).astype(float) for top in (1, 5, 10)}
    losses = -np.log(outcomes["probability"].clip(LEAST_PROBABILITY, 1))
    return pd.DataFrame(scores | {"mrr": 1 / ranks, "log_loss": losses})


def person_scores(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row for each person, model and kind of case that they have."""
    scores, is_first = by_case(outcomes), outcomes["first_visit"]
    found = []
    for cases, is_in in zip(CASES, [is_first | ~is_first, ~is_first, is_first], strict=True):
        groups = scores[is_in].groupby([outcomes["user"], outcomes["model"]], sort=False)
        found.append(
            groups.mean(skipna=False).assign(cases=cases, predictions=groups.size()).reset_index()
        )
    return pd.concat(found, ignore_index=True)[["user", "model", "cases", "predictions", *METRICS]]
