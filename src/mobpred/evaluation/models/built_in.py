"""One of mobpred's own predictors, as a model to evaluate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.evaluation.cases import Answers, Cases
from mobpred.predictors import ALL_PREDICTORS

TOP = 32  # places that it names


@dataclass
class BuiltIn:
    name: str
    predictor: str
    fitted: Any = None

    @property
    def features(self) -> tuple[str, ...]:
        return ALL_PREDICTORS[self.predictor].features

    def fit(self, training: Sequence[Cases]) -> None:
        if fit := ALL_PREDICTORS[self.predictor].fit:
            self.fitted = fit([cases.history for cases in training])

    def answers(self, everyone: Sequence[Cases]) -> Iterator[Answers]:
        others = self.fitted.crowd.names if self.fitted else []
        for person, cases in enumerate(everyone):
            if missing := set(self.features) - set(cases.history.features):
                raise MobpredError(
                    f"The model {self.name} needs {', '.join(sorted(missing))}, which user {cases.user} "
                    "lacks. The regressions predict the next place, and some need positions or `events`."
                )
            history = replace(cases.history, fitted=self.fitted, first_asked=cases.steps[0])
            places, chances = (
                part[cases.steps] for part in ALL_PREDICTORS[self.predictor].rank(history, TOP)
            )
            names = np.concatenate([cases.details.names, others, [None]])
            yield Answers(person, cases.steps, names[places], chances)
