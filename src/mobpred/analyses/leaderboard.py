"""The built-in models on the public splits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np
import pandas as pd

from mobpred.analyses.comparison import ComparisonSettings, begin
from mobpred.analyses.prepared import Prepared
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART
from mobpred.evaluation.aims import WEIGHED
from mobpred.evaluation.comparison import Comparison
from mobpred.evaluation.metrics import mean_scores, path_scores, predictions
from mobpred.io.people import people_in
from mobpred.io.protocol import InputFile
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.roles import read_table
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.protocol import Model, Ranking, only
from mobpred.predictors.task import Aim, Known, Task
from mobpred.symbols.spaces import Space


@dataclass(eq=False)
class Given:
    """Forecasts that have been made already: by user, a row for each target."""

    rankings: Mapping[str, Ranking]
    remembers = False

    def fit(self, tasks: Sequence[Task]) -> "Given":
        return self

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        return self.rankings[task.user]


def score_split(name: str, known: Known, models: Iterable[str] = ALL_PREDICTORS) -> pd.DataFrame:
    """A row for each person, and each model that the split has the features for.

    The published figures count the id that stands for all unseen places as a place that can be hit.
    `acc_1_strict` counts every such case as a miss.
    """
    split, reading = PUBLIC_SPLITS[name], ReadSettings(timezone="UTC", context=[PART])
    rows = read_table(open_frame(split.rows()), InputFile("", "", ""), reading, Notes())
    people = (Prepared(each, "UTC") for each in people_in(rows))
    settings = ComparisonSettings.parse({**split.settings, "known": known})
    if split.rivals:
        found = _contest(*begin(people, settings, ["usual", "best"]), split.rivals(split.paths))
        return found.assign(split=name, known=known)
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


def _contest(
    comparison: Comparison, tasks: list[Task], rivals: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """Ours, with `best` for each aim, and the rivals' own forecasts, all through the one scorer."""
    best = comparison.models["best"]
    best = Given({task.user: best.rank(task, task.targets, WEIGHED) for task in tasks})
    entries: list[tuple[str, Model, Aim | None]] = [("usual", comparison.models["usual"], None)]
    entries += [("best", best, aim) for aim in get_args(Aim)]
    entries += [(name, as_given(rows, tasks), None) for name, rows in rivals.items()]
    found = []
    for name, model, aim in entries:
        asked = [replace(task, aim=aim or "accuracy") for task in tasks]
        scores = mean_scores(predictions(model, asked), "user")[["predictions", "acc_1"]]
        scores = scores.join(path_scores(model, asked)).reset_index()
        found.append(scores.assign(model=name, aim=aim, published=name in rivals))
    return pd.concat(found, ignore_index=True)


def as_given(guesses: pd.DataFrame, tasks: Sequence[Task]) -> Given:
    """From a `lat` and `lon` for each `user` and target, in order."""
    by_user, rankings = guesses.groupby("user"), {}
    for task in tasks:
        space, own = cast(Space, task.space), by_user.get_group(task.user)
        keys = space.locate(own["lat"].to_numpy(), own["lon"].to_numpy())
        rankings[task.user] = only(keys)._replace(space=space)
    return Given(rankings)
