"""Times of the week and periods, compared within each person, with the model's learning taken out."""

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.summaries.intervals import mean_interval
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables

WEEK = columns(
    task=LABEL,
    weekday=COUNT,
    hour=COUNT,
    users=COUNT,
    **numbers("accuracy", "difference", "low", "high"),
)
PERIODS = columns(
    **dict.fromkeys(["task", "periods", "model", "period", "against"], LABEL),
    users=COUNT,
    **numbers(
        "accuracy", "accuracy_against", "learning", "difference", "low", "high", "effect_size"
    ),
)
AGAINST = {"weekends": "weekdays", "after": "before"}


def week(results: Tables) -> pd.DataFrame:
    """`difference` is from each person's own usual accuracy."""
    groups = results["person_week"].groupby(["task", "weekday", "hour"])
    rows = [
        (*slot, len(own), own["accuracy"].mean(), *mean_interval(own["accuracy"] - own["expected"]))
        for slot, own in groups
    ]
    return pd.DataFrame(rows, columns=WEEK.names)


def periods(results: Tables) -> pd.DataFrame:
    """`effect_size` is the mean difference over its standard deviation among people."""
    rows = []
    for key, own in results["person_periods"].groupby(["task", "periods", "model"], sort=False):
        parts = dict(list(own.set_index("user").groupby("period")))
        period = next(name for name in AGAINST if name in parts)
        first, second = parts[period], parts[AGAINST[period]]
        learning = first["expected"] - second["expected"]
        gaps = first["accuracy"] - second["accuracy"] - learning
        means = first["accuracy"].mean(), second["accuracy"].mean(), learning.mean()
        size = gaps.mean() / gaps.std() if gaps.std() > 1e-9 else np.nan
        rows.append((*key, period, AGAINST[period], len(gaps), *means, *mean_interval(gaps), size))
    return pd.DataFrame(rows, columns=PERIODS.names)


SUMMARIES = {
    "week": Summary(week, ("person_week",), WEEK),
    "periods": Summary(periods, ("person_periods",), PERIODS),
}
