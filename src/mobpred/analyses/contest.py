"""Several models on the same cases, and `best` again with more or less to go on."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.analyses.asking import ComparisonSettings, cases_of, late_training_rows, split_up
from mobpred.analyses.prepared import Prepared
from mobpred.evaluation import splits
from mobpred.evaluation.cases import Cases, outcomes
from mobpred.evaluation.ceiling import MAX_SYMBOLS, MIN_SYMBOLS, ceiling
from mobpred.evaluation.metrics import by_case
from mobpred.evaluation.models.built_in import BuiltIn
from mobpred.evaluation.models.protocol import Model
from mobpred.evaluation.task import Task
from mobpred.predictors.protocol import Known

GAINS = ("acc_1", "acc_5", "mrr")


class Told(NamedTuple):
    """What `best` is given. With no `known`, it has no clock at all."""

    known: Known | None
    context: tuple[str, ...] = ()

    def applies_to(self, cases: Cases) -> bool:
        is_timed = self.known in (None, "arrival") or cases.details.are_visits
        return is_timed and (self.known != "departure" or cases.details.departures is not None)

    def limit(self, cases: Cases) -> Cases:
        details = replace(
            cases.details, context={name: cases.details.context[name] for name in self.context}
        )
        history = replace(cases.history, details=details, known=self.known or "arrival")
        return cases._replace(
            history=history if self.known else replace(history, local_times=lambda: None)
        )


@dataclass
class Contest:
    """It keeps all that is fitted, so a shard can take it up and score its own people."""

    settings: ComparisonSettings
    models: list[Model]
    cut_us: int | None = None
    training: list[Cases] = field(default_factory=list)
    _best: dict[Told, BuiltIn] = field(default_factory=dict)

    @property
    def told(self) -> Told:
        column = splits.column_of(self.settings.split)
        return Told(
            self.settings.known, tuple(name for name in self.settings.context if name != column)
        )

    @property
    def information(self) -> dict[str, tuple[Told, Told]]:
        """By name, what `best` is told with it and without it."""
        arrival, known = Told("arrival"), self.told.known
        return {
            "clock": (arrival, Told(None)),
            "departure": (Told("departure"), arrival),
            "next arrival": (Told("next_arrival"), arrival),
            **{f"column {name}": (Told(known, (name,)), Told(known)) for name in self.told.context},
        }

    @property
    def variants(self) -> list[Told]:
        """Each way in which `information` runs `best`."""
        return list(dict.fromkeys(told for pair in self.information.values() for told in pair))

    def cases_of(self, prepared: Prepared) -> Cases | None:
        cases = self._before_split(prepared)
        return cases and split_up(cases, self.settings.split, self.cut_us)

    def begin(self, people: Iterable[Prepared]) -> list[Cases]:
        """Place the split, and fit the models on the training items. Gives everyone's cases."""
        split, times_us, found = self.settings.split, [], []
        for prepared in people:
            times_us.append(prepared.person.time_us.copy())
            found.append(self._before_split(prepared))
        if late := sum(late_training_rows(cases, split) for cases in found if cases):
            warnings.warn(
                f"{late:,} visits are marked `train` but follow a `test` row of the same person. "
                "They would tell a model the future, so nothing is fitted on them. Split each "
                "person's rows by time.",
                stacklevel=4,
            )
        self.cut_us = splits.cut_us(split, self.settings.timezone, times_us)
        everyone = sorted(
            (split_up(c, split, self.cut_us) for c in found if c), key=lambda cases: cases.user
        )
        if split is not None and everyone:
            training = [own for cases in everyone if (own := cases.training())]
            splits.require_both(
                split, *(sum(len(c.steps) for c in part) for part in (training, everyone))
            )
            self.fit(training)
        return everyone

    def fit(self, training: list[Cases]) -> None:
        self.training = training
        for model in self.models:
            model.fit(training)

    def best(self, told: Told) -> BuiltIn:
        """Fitted when it is first asked for."""
        for model in self.models if told == self.told else []:
            if isinstance(model, BuiltIn) and model.predictor == "best":
                return model
        if told not in self._best:
            self._best[told] = BuiltIn("best", "best")
            if training := [told.limit(cases) for cases in self.training if told.applies_to(cases)]:
                self._best[told].fit(training)
        return self._best[told]

    def predictions(self, everyone: Sequence[Cases]) -> pd.DataFrame:
        found = [
            outcomes(everyone, model.answers(everyone)).assign(model=model.name)
            for model in self.models
        ]
        return pd.concat(found, ignore_index=True)

    def best_outcomes(self, everyone: Sequence[Cases], told: Told) -> pd.DataFrame:
        limited = [told.limit(cases) for cases in everyone]
        return outcomes(limited, self.best(told).answers(limited))

    def gains(self, everyone: Sequence[Cases]) -> pd.DataFrame:
        """For each person and kind of information, how much higher `best` scores with it."""
        scores = {}
        for told in self.variants:
            able = [cases for cases in everyone if told.applies_to(cases)]
            if able:
                found = self.best_outcomes(able, told)
                scores[told] = by_case(found)[list(GAINS)].groupby(found["user"]).mean()
        counts = {cases.user: len(cases.steps) for cases in everyone}
        gains = [
            (scores[more] - scores[less]).dropna().reset_index().assign(information=name)
            for name, (more, less) in self.information.items()
            if more in scores
        ]
        found = pd.concat(gains, ignore_index=True)
        return found.assign(predictions=found["user"].map(counts))

    def ceilings(self, everyone: Sequence[Cases]) -> pd.DataFrame:
        """For each person with enough cases, on those cases and under the same `known`."""
        able = [
            c
            for c in everyone
            if len(c.steps) + 1 >= MIN_SYMBOLS and len(c.history.codes) <= MAX_SYMBOLS
        ]
        rows = []
        for cases in able:
            hits = (self.best_outcomes([cases], self.told)["rank"] == 1).to_numpy()
            is_scored = np.isin(np.arange(len(cases.history.codes) - 1), cases.steps)
            found = ceiling(Task(cases.history, is_scored, best=hits))
            rows.append((cases.user, len(hits), found.estimate, found.low, found.high))
        return pd.DataFrame(rows, columns=["user", "predictions", "estimate", "low", "high"])

    def _before_split(self, prepared: Prepared) -> Cases | None:
        needs_features = any(isinstance(model, BuiltIn) and model.features for model in self.models)
        return cases_of(prepared, self.settings, needs_features)
