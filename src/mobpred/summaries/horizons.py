"""Accuracy against the horizon, over people."""

import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.summaries.intervals import mean_interval
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables

HORIZONS = columns(
    minutes=COUNT,
    model=LABEL,
    users=COUNT,
    **numbers("accuracy", "low", "high", "error_m", "gain", "gain_low", "gain_high"),
)


def horizons(results: Tables) -> pd.DataFrame:
    """`gain` is the accuracy of `best` less this model's, paired by person."""
    rows = []
    for minutes, own in results["person_horizons"].groupby("minutes"):
        models = dict(list(own.set_index("user").groupby("model", sort=False)))
        for model, scores in models.items():
            accuracy, gains = scores["accuracy"], models["best"]["accuracy"] - scores["accuracy"]
            means = *mean_interval(accuracy), scores["error_m"].mean(), *mean_interval(gains)
            rows.append((minutes, model, len(scores), *means))
    return pd.DataFrame(rows, columns=HORIZONS.names)


SUMMARIES = {"horizons": Summary(horizons, ("person_horizons",), HORIZONS)}
