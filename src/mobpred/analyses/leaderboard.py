"""The built-in models on the public splits."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mobpred.analyses.comparison import ComparisonSettings, begin
from mobpred.analyses.prepared import Prepared
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART, SETTINGS
from mobpred.evaluation.metrics import mean_scores
from mobpred.io.people import people_in
from mobpred.io.protocol import InputFile
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.roles import read_table
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.task import Known


def score_split(name: str, known: Known, models: Iterable[str] = ALL_PREDICTORS) -> pd.DataFrame:
    """A row for each person, and each model that the split has the features for.

    The published figures count the id that stands for all unseen places as a place that can be hit.
    `acc_1_strict` counts every such case as a miss.
    """
    split, reading = PUBLIC_SPLITS[name], ReadSettings(timezone="UTC", context=[PART])
    rows = read_table(open_frame(split.rows()), InputFile("", "", ""), reading, Notes())
    people = (Prepared(each, "UTC") for each in people_in(rows))
    settings = ComparisonSettings.parse(SETTINGS | {"known": known})
    comparison, tasks = begin(people, settings, list(models))
    tasks = [task for task in tasks if task.predictions]
    comparison.models = {
        name: model
        for name, model in comparison.models.items()
        if not ALL_PREDICTORS[name].lacks(tasks[0])
    }
    truth = np.concatenate([t.space.names[t.codes[t.targets]] for t in tasks if t.space])
    cases = comparison.predictions(tasks)
    strict = cases.assign(rank=cases["rank"].mask(np.resize(truth == split.catch_all, len(cases))))
    found = mean_scores(cases, "model", "user").drop(columns=["log_loss", "error_m"])
    found["acc_1_strict"] = mean_scores(strict, "model", "user")["acc_1"]
    return found.reset_index("model").assign(split=name, known=known)
