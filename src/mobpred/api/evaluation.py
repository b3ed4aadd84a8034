"""Any models, side by side on the same cases."""

import warnings
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mobpred.api.reading import Source
from mobpred.api.tasks import ReadTasks
from mobpred.api.workers import Workers
from mobpred.evaluation.ceiling import MIN_SYMBOLS
from mobpred.evaluation.metrics import TOP, mean_scores, path_scores, person_scores
from mobpred.evaluation.models import usual_models
from mobpred.evaluation.scoring import score_all
from mobpred.predictors import ALL_PREDICTORS
from mobpred.report.drawing import draw
from mobpred.report.topics import ALL_TOPICS
from mobpred.summaries import comparison
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Evaluation:
    """What `evaluate` found. docs/models.md explains each table.

    Attributes
    ----------
    scores
        By model: ``predictions``, ``acc_1``, ``acc_5``, ``acc_10``, ``mrr``, ``log_loss`` and
        ``error_m``, pooled over all cases.
    predictions
        A row for each case and model: the ``rank`` and ``probability`` that it gave the true place.
    left_out
        For each person who has no case, the reason.
    notes
        What reading the data recognised, assumed and dropped.
    """

    def __init__(self, read: ReadTasks, workers: Workers) -> None:
        self._comparison, self._settings, self._asked = read.comparison, read.settings, read.asked
        self._tasks, self.notes = [task for task in read.tasks if task.predictions], read.notes
        untested = {task.user: "no test rows" for task in read.tasks if not task.predictions}
        self.left_out = pd.Series(read.unusable | untested, dtype="str", name="reason")
        for model in self._comparison.models.values():
            parts = workers.asking(model, self._tasks, partial(score_all, model, top=TOP))
            for task, outcomes in zip(self._tasks, chain(*parts), strict=True):
                task.kept[model] = TOP, outcomes  # those from another process would be lost
        found = self._comparison.predictions(self._tasks)
        times = np.concatenate([t.arrivals[t.targets].tz_convert(None) for t in self._tasks])
        found["time"] = pd.DatetimeIndex(np.resize(times, len(found)), tz="UTC")
        self.predictions = found[
            [
                "user",
                "time",
                "model",
                "rank",
                "probability",
                "confidence",
                "step",
                "first_visit",
                "error_m",
            ]
        ]
        self.scores = mean_scores(found, "model")
        self._warn_of_blind_models(found)

    def _warn_of_blind_models(self, found: pd.DataFrame) -> None:
        is_blind = (
            found["rank"].isna().groupby(found["model"]).all() & (~found["first_visit"]).any()
        )
        for name in is_blind.index[is_blind].difference(list(ALL_PREDICTORS)):
            advice = "Its answers must name places as the history's column `place` does."
            warnings.warn(f"The model {name} never named the true place. {advice}", stacklevel=4)

    def __repr__(self) -> str:
        asked = self._asked
        split = "online" if asked.split is None else f"split {asked.split!r}"
        split += f", horizon {asked.horizon}" if asked.horizon else ""
        facts = f"{asked.task}, known: {asked.known}, {split}, {len(self._tasks):,} people"
        return f"{'SYNTHETIC DATA. ' * self._settings.synthetic}{facts}\n{self.scores.round(3)}"

    @cached_property
    def per_person(self) -> pd.DataFrame:
        """Each person's scores: on all their cases, on returns, and on first visits."""
        return person_scores(self.predictions)

    @cached_property
    def paths(self) -> pd.DataFrame:
        """By model and person, how like the true days the guessed ones are: GEO-BLEU and DTW."""
        models = self._comparison.models
        found = {name: path_scores(model, self._tasks) for name, model in models.items()}
        return pd.concat(found, names=["model"])

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """Each score, pooled and per person, with 95% intervals over people."""
        return comparison.comparison(self._tables)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each model less each other one, paired by person, with 95% intervals."""
        return comparison.differences(self._tables)

    @cached_property
    def ceiling(self) -> pd.DataFrame:
        """Each model's gap to the ceiling, over the people with about 20 cases or more."""
        if (found := comparison.headroom(self._tables)).empty:
            cause = f"Nobody has the {MIN_SYMBOLS - 1} cases that a ceiling needs."
            warnings.warn(
                "A horizon has no ceiling." if self._asked.horizon else cause, stacklevel=3
            )
        return found

    @cached_property
    def information(self) -> pd.DataFrame:
        """What `best` gains from the clock, from later times and from each column of context."""
        return comparison.information(self._tables)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """How often each model is right, by how sure it was."""
        return comparison.reliability(self._tables)

    def plot(self) -> "Figure":
        """The models' scores with their intervals, and the ceiling, as a Matplotlib figure."""
        return draw(ALL_TOPICS["comparison"], "model_comparison", self._tables)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(
            self._settings,
            {
                "predictions": lambda: self.predictions,
                "person_scores": lambda: self.per_person,
                "person_gains": lambda: self._comparison.gains(self._tasks),
                "person_ceilings": lambda: self._comparison.ceilings(self._tasks),
                "comparison": lambda: self.intervals,
                "headroom": lambda: comparison.headroom(self._tables),
            },
        )


def evaluate(
    data: Source,
    models: Any = None,
    task: str = "next_place",
    split: Any = None,
    known: str = "arrival",
    context: Sequence[str] | str | None = (),
    events: Source | None = None,
    horizon: Any = None,
    cores: int = 1,
    progress: bool | None = None,
    **settings: Any,
) -> Evaluation:
    """Score models on the same cases. docs/models.md has a worked example.

    Parameters
    ----------
    data
        Anything that `read` takes: fixes, stays or check-ins.
    models
        A list, or a dict by name, of built-in names, scikit-learn classifiers, or objects with
        ``predict(history)`` and perhaps ``fit(people)``. ``history`` is a DataFrame of the person's
        visits so far, and ``predict`` returns a dict or a Series from places to scores. A place
        may be a pair ``(lat, lon)``, which names the cell, or the known place, that holds it. By
        default they are ``best`` and some simple guesses.
    task
        ``"next_place"`` or ``"next_cell"``.
    split
        ``None`` scores every step online. A share, such as 0.8, or a date divides all rows by time.
        A column's name fits on its rows marked ``train`` and scores those marked ``test``. Each case
        sees all of that person's earlier rows.
    known
        The latest time that a model is told: ``"arrival"``, ``"departure"`` or ``"next_arrival"``.
    context
        Your own columns, such as weather or mood, as known at the current row.
    events
        Calls, SMS and Bluetooth, for the regressions that use them.
    horizon
        How long before its target a guess is made, such as ``"6h"``, or ``"split"`` to guess the
        whole test period from the training rows. docs/forecasts.md explains it, and ``aim``.
    cores, progress
        As for `analyse`. An object of your own is asked in one process, in order of time.
    **settings
        Those for reading and prediction in docs/settings.md, such as ``repeats="keep"``.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> times = pd.date_range("2024-03-04", periods=30, freq="8h", tz="UTC")
    >>> rows = pd.DataFrame({"time": times, "venue": ["home", "work", "gym"] * 10})
    >>> evaluate(rows, ["toploc", "markov"], split=0.5).scores["acc_1"].to_dict()
    {'toploc': 0.0, 'markov': 1.0}
    """
    asked = {
        "task": task,
        "split": split,
        "known": known,
        "context": () if context is None else context,
        "horizon": horizon,
    }
    models = usual_models(horizon) if models is None else models
    workers = Workers(cores, progress)
    return Evaluation(ReadTasks(data, events, models, settings | asked), workers)
