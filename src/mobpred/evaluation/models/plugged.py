"""A user's own model: an object with `predict(history)`, and perhaps `fit(people)`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.evaluation.cases import Answers, Cases
from mobpred.evaluation.models.protocol import at_step, blamed

EXPECTED = "`predict` must return a dict or a Series from places to scores, or a list of such pairs"


@dataclass
class Plugged:
    name: str
    model: Any
    is_fitted: bool = False

    def fit(self, training: Sequence[Cases]) -> None:
        if hasattr(self.model, "fit"):
            people = {
                cases.user: _frame(cases)[cases.history.is_training].reset_index(drop=True)
                for cases in training
            }
            with blamed(self.name, "in `fit`"):
                self.model.fit(people)
        self.is_fitted = True

    def answers(self, everyone: Sequence[Cases]) -> Iterator[Answers]:
        """The cases come in time order across people, so a model that remembers them sees no future."""
        pasts = [_Past(cases) for cases in everyone]
        advice = f"\nA history has the columns {', '.join(pasts[0].frame)}."
        if hasattr(self.model, "fit") and not self.is_fitted:
            advice += "\nIts `fit` was not called, as there is no `split` to give training rows."
        asked = sorted(
            (moment, person, step)
            for person, cases in enumerate(everyone)
            for moment, step in zip(
                cases.history.told.asi8[cases.steps].tolist(), cases.steps.tolist(), strict=True
            )
        )
        for _, person, step in asked:
            history = pasts[person].at(step)
            with blamed(self.name, at_step(everyone[person], step), advice):
                answer = self.model.predict(history)
                places, chances = _ranking(answer, pasts[person].spelling(step))
            yield Answers(person, np.array([step]), places[None], chances[None])


class _Past:
    def __init__(self, cases: Cases) -> None:
        self.frame = _frame(cases)
        self.names, self.seen = cases.details.names, np.maximum.accumulate(cases.history.codes) + 1
        hidden = {"arrival": ["end", "next_time"], "departure": ["next_time"]}.get(
            cases.history.known, []
        )
        self.hidden = [self.frame.columns.get_loc(name) for name in hidden if name in self.frame]

    def spelling(self, step: int) -> dict[str, Any]:
        """Only the places so far: the next number would otherwise name whichever place is new."""
        return {str(name): name for name in self.names[: self.seen[step]]}

    def at(self, step: int) -> pd.DataFrame:
        """A copy, so that the model can neither reach later rows through it nor change them."""
        past = self.frame.take(np.arange(step + 1)).copy().reset_index(drop=True)
        for column in self.hidden:
            past.iat[step, column] = pd.NaT
        return past


def _frame(cases: Cases) -> pd.DataFrame:
    details, times = cases.details, cases.history.arrivals
    columns = {
        "user": cases.user,
        "place": cases.places,
        "time": times,
        "end": details.departures,
        "next_time": times.take([*range(1, len(times)), -1], fill_value=pd.NaT),
        "lat": details.lat,
        "lon": details.lon,
    }
    if taken := columns.keys() & details.context.keys():
        raise MobpredError(f"A model's history has its own column `{taken.pop()}`. Rename yours.")
    present = {name: values for name, values in columns.items() if values is not None}
    return pd.DataFrame(present | dict(details.context)).infer_objects()


def _ranking(answer: Any, spelling: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Places in order of their scores, and as they were given on a tie.

    Scores that add up to at most 1 are probabilities. Others that are never negative are scaled to
    add up to 1. The id 7 and the id "7" are one place.
    """
    if not isinstance(answer, Iterable) or isinstance(answer, str | bytes | pd.DataFrame):
        raise MobpredError(f"it returned {type(answer).__name__}. {EXPECTED}.")
    pairs = list(answer.items() if isinstance(answer, Mapping | pd.Series) else answer)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise MobpredError(f"it returned places with no scores. {EXPECTED}.")
    if not pairs:
        return np.array([None]), np.zeros(1)
    places, scores = zip(*pairs, strict=True)
    values, names = np.array(scores), [spelling.get(str(place), str(place)) for place in places]
    if values.dtype.kind not in "biuf" or values.ndim != 1 or not np.isfinite(values).all():
        raise MobpredError("a score is not a finite number.")
    if not all(isinstance(place, str | int | np.integer) for place in places):
        raise MobpredError("a place is not text or a whole number, as in the column `place`.")
    if len(set(names)) < len(names):
        raise MobpredError("it named a place twice.")
    order, total = np.argsort(-values.astype(float), kind="stable"), values.sum(dtype=float)
    chances = values / max(total, 1) if values.min() >= 0 else np.full(len(values), np.nan)
    return np.array(names, object)[order], chances[order]
