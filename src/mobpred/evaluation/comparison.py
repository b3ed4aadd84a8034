"""Several models on the same cases, and `best` again with more or less to go on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from mobpred.evaluation.ceiling import ceiling, has_ceiling
from mobpred.evaluation.metrics import TOP, mean_scores, predictions
from mobpred.evaluation.scoring import score
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Information, Task

GAINS = ("acc_1", "acc_5", "mrr")


@dataclass
class Comparison:
    """It keeps all that is fitted, so a shard can take it up and score its own people."""

    models: dict[str, Model]  # by name
    best: Model  # before any fit
    information: Information  # what the models are told
    is_ahead: bool = False  # at a horizon, there is neither a ceiling nor a contrast
    cut_us: int | None = None  # where the test rows begin, for a split by time
    training: Sequence[Task] = ()
    _fitted: dict[Information, Model] = field(default_factory=dict)

    @property
    def contrasts(self) -> dict[str, tuple[Information, Information]]:
        """For each kind of information, what `best` is told with it and without it."""
        if self.is_ahead:
            return {}
        arrival, (known, columns) = Information(), self.information
        return {
            "clock": (arrival, Information(None)),
            "departure": (Information("departure"), arrival),
            "next arrival": (Information("next_arrival"), arrival),
            **{f"column {c}": (Information(known, (c,)), Information(known)) for c in columns},
        }

    @property
    def variants(self) -> list[Information]:
        return list(dict.fromkeys(each for pair in self.contrasts.values() for each in pair))

    def fit(self, training: Sequence[Task]) -> None:
        self.training = training
        self.models = {
            name: self.best_given(self.information) if model is self.best else model.fit(training)
            for name, model in self.models.items()
        }

    def best_given(self, information: Information) -> Model:
        """Fitted when it is first asked for."""
        if information not in self._fitted:
            training = _given(self.training, information)
            self._fitted[information] = self.best.fit(training) if training else self.best
        return self._fitted[information]

    def predictions(self, tasks: Sequence[Task]) -> pd.DataFrame:
        found = [
            predictions(model, tasks).assign(model=name) for name, model in self.models.items()
        ]
        return pd.concat(found, ignore_index=True)

    def gains(self, tasks: Sequence[Task]) -> pd.DataFrame:
        """For each person and kind of information, how much higher `best` scores with it."""
        scores = {
            each: mean_scores(predictions(self.best_given(each), able), "user")
            for each in self.variants
            if (able := _given(tasks, each))
        }
        found = [
            (scores[more] - scores[less].assign(predictions=0))[["predictions", *GAINS]]
            .dropna()
            .assign(information=name)
            for name, (more, less) in self.contrasts.items()
            if more in scores
        ]
        empty = pd.DataFrame(columns=["user", "predictions", *GAINS, "information"])
        return pd.concat(found).reset_index() if found else empty

    def ceilings(self, tasks: Sequence[Task]) -> pd.DataFrame:
        """For each person with enough cases, on those cases and with the same information."""
        rows = []
        for task in filter(has_ceiling, () if self.is_ahead else tasks):
            best = self.best_given(self.information)
            score(best, task, TOP)  # as `gains` would, so that it need not rank again
            found = ceiling(task, best)
            rows.append((task.user, task.predictions, found.estimate, found.low, found.high))
        return pd.DataFrame(rows, columns=["user", "predictions", "estimate", "low", "high"])


def _given(tasks: Sequence[Task], information: Information) -> list[Task]:
    return [task.given(information) for task in tasks if task.can_be_given(information)]
