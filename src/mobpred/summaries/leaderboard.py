"""Our models on the public splits, beside the figures that others have published."""

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, TEXT, columns, numbers
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.summaries.intervals import mean_interval

WINDOW = "It saw only a window of each person's history, and our models see all of it."
LEADERBOARD = columns(
    **dict.fromkeys(["split", "known", "model"], LABEL),
    published=FLAG,
    predictions=COUNT,
    **numbers("acc_1", "low", "high", "acc_5", "acc_10", "mrr", "acc_1_strict"),
    note=TEXT,
)


def pooled(people: pd.DataFrame) -> pd.DataFrame:
    """From each person's scores, as `score_split` gives them."""
    rows, names = [], ["split", "known", "model"]
    for key, own in people.groupby(names, sort=False):
        counts, scores = own["predictions"], own.drop(columns=[*names, "predictions"])
        _, low, high = mean_interval(own["acc_1"], counts)
        means = zip(scores, np.average(scores, axis=0, weights=counts), strict=True)
        row = dict(zip(names, key, strict=True)) | dict(means)
        rows.append(row | {"predictions": counts.sum(), "low": low, "high": high})
    return pd.DataFrame(rows)


def with_published(people: pd.DataFrame) -> pd.DataFrame:
    ours = pooled(people)
    cases = ours.groupby("split")["predictions"].first()
    theirs = pd.DataFrame(
        each._asdict()
        | {"split": name, "predictions": cases[name], "note": f"{each.note} {WINDOW}"}
        for name, split in PUBLIC_SPLITS.items()
        for each in split.published
    ).astype({"acc_5": float, "acc_10": float})
    rows = pd.concat(
        [ours.assign(published=False), theirs.assign(published=True)], ignore_index=True
    )
    return rows.sort_values(
        ["split", "known", "acc_1"], ascending=[False, True, False], kind="stable"
    )
