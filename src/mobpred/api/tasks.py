"""What `evaluate` and `forecast` both start with."""

import warnings
from typing import Any

import pandas as pd

from mobpred.analyses.comparison import ComparisonSettings, begin
from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import Source, read_people
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.results.settings import Settings

TOO_FEW = {"next_place": "under two visits", "next_cell": "too few regular fixes"}


class ReadTasks:
    """The data read, each person's task made, and the models fitted if there is a split."""

    def __init__(
        self, data: Source, events: Source | None, models: Any, values: dict[str, Any]
    ) -> None:
        self.settings, notes = Settings.parse(values), Notes()
        self.asked = asked = ComparisonSettings.of(self.settings)
        people = read_people(data, events, self.settings, notes)
        self.notes = pd.DataFrame([row for row in notes.rows() if row["kind"] != "found"])
        self.comparison, self.tasks = begin(
            (Prepared(each, asked.timezone) for each in people), asked, models
        )
        reason = TOO_FEW[asked.task] + ", or ruled out by `min_days`" * bool(asked.min_days)
        able = {task.user for task in self.tasks}
        self.unusable = {person.user: reason for person in people if person.user not in able}
        if not able:
            raise MobpredError(
                f"Nobody has a case: everyone has {reason}. `mobpred inspect` shows more."
            )
        if not any(task.predictions for task in self.tasks):
            raise MobpredError(f"Everyone's data is shorter than the horizon, {asked.horizon}.")
        if self.unusable:
            counts = f"{len(self.unusable):,} of {len(people):,}"
            warnings.warn(f"{counts} people are left out, with {reason}.", stacklevel=3)
        warn_of_dropped_rows(notes, stacklevel=4)


def warn_of_dropped_rows(notes: Notes, stacklevel: int) -> None:
    if count := sum(notes.of_kind("dropped").values()):
        warnings.warn(
            f"{count:,} rows were dropped: `mobpred inspect` says why.", stacklevel=stacklevel
        )
