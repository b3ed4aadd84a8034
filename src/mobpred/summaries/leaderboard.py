"""Our models on the public splits, beside the figures that others have published."""

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, TEXT, columns, numbers
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.summaries.intervals import mean_interval

WINDOW = "It saw only a window of each person's history, and our models see all of it."
BY_PERSON = "Each person counts alike. Gains are over the winner, paired by person."
WINNER, MEASURES = "Llama-3-8B-Mob", ("geobleu", "dtw_km", "acc_1")  # of the HuMob challenge
GAINS = {name: [f"{name}_gain{end}" for end in ("", "_low", "_high")] for name in MEASURES}
LEADERBOARD = columns(
    **dict.fromkeys(["split", "known", "model"], LABEL),
    published=FLAG,
    predictions=COUNT,
    **numbers("acc_1", "low", "high", "acc_5", "acc_10", "mrr", "acc_1_strict"),
    note=TEXT,
    aim=LABEL,
    **numbers("geobleu", "dtw_km", *(name for names in GAINS.values() for name in names)),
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


def against_winner(people: pd.DataFrame) -> pd.DataFrame:
    """From each person's scores on a test period that was forecast whole."""
    rows, names = [], ["split", "known", "model", "aim", "published"]
    people = people.set_index("user")
    for key, own in people.groupby(names, sort=False, dropna=False):
        winner = people[(people["split"] == key[0]) & (people["model"] == WINNER)]
        row = dict(zip(names, key, strict=True)) | own[list(MEASURES)].mean().to_dict()
        _, row["low"], row["high"] = mean_interval(own["acc_1"])
        for name, gains in GAINS.items():
            row |= zip(gains, mean_interval(own[name] - winner[name]), strict=True)
        rows.append(row | {"predictions": own["predictions"].sum(), "note": BY_PERSON})
    return pd.DataFrame(rows)


def with_published(people: pd.DataFrame) -> pd.DataFrame:
    is_whole = people["geobleu"].notna()
    ours = pooled(people[~is_whole].dropna(axis=1, how="all"))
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
    rows = rows.sort_values(
        ["split", "known", "acc_1"], ascending=[False, True, False], kind="stable"
    )
    return pd.concat([rows, against_winner(people[is_whole])], ignore_index=True)
