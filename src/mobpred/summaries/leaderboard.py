"""Every built-in model on the public splits, beside the figures that others have published."""

import numpy as np
import pandas as pd

from mobpred.analyses.asking import ComparisonSettings
from mobpred.analyses.contest import Contest
from mobpred.analyses.prepared import Prepared
from mobpred.core.notes import Notes
from mobpred.core.rows import LABEL
from mobpred.core.settings import ReadSettings
from mobpred.core.tables import COUNT, FLAG, TEXT, columns, numbers
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART, SETTINGS
from mobpred.evaluation.metrics import by_case
from mobpred.evaluation.models.built_in import BuiltIn
from mobpred.io.people import people_in
from mobpred.io.protocol import InputFile
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.roles import read_table
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.protocol import Known
from mobpred.summaries.intervals import mean_interval

WINDOW = "It saw only a window of each person's history, and our models see all of it."
LEADERBOARD = columns(
    **dict.fromkeys(["split", "known", "model"], LABEL),
    published=FLAG,
    predictions=COUNT,
    **numbers("acc_1", "low", "high", "acc_5", "acc_10", "mrr", "acc_1_strict"),
    note=TEXT,
)


def score_split(name: str, known: Known) -> pd.DataFrame:
    """A row for each model that the split has the features for.

    The published figures count the id that stands for all unseen places as a place that can be hit.
    `acc_1_strict` counts every such case as a miss.
    """
    split, reading = PUBLIC_SPLITS[name], ReadSettings(timezone="UTC", context=[PART])
    rows = read_table(open_frame(split.rows()), InputFile("", "", ""), reading, Notes())
    models = [BuiltIn(each, each) for each in ALL_PREDICTORS]
    contest = Contest(ComparisonSettings.parse(SETTINGS | {"known": known}), list(models))
    everyone = [
        cases
        for cases in contest.begin(Prepared(each, "UTC") for each in people_in(rows))
        if len(cases.steps)
    ]
    contest.models = [
        model for model in models if set(model.features) <= set(everyone[0].history.features)
    ]
    is_named = np.concatenate(
        [cases.places[cases.steps + 1] != split.catch_all for cases in everyone]
    )
    found = []
    for model, own in contest.predictions(everyone).groupby("model", sort=False):
        scores = by_case(own).drop(columns="log_loss")
        people = scores["acc_1"].groupby(own["user"])
        _, low, high = mean_interval(people.mean(), people.size())
        row = {
            "split": name,
            "known": known,
            "model": model,
            "predictions": len(own),
            **scores.mean(),
        }
        found.append(
            row | {"low": low, "high": high, "acc_1_strict": (scores["acc_1"] * is_named).mean()}
        )
    return pd.DataFrame(found)


def with_published(ours: pd.DataFrame) -> pd.DataFrame:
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
