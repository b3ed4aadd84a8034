"""The cases that models are asked, and how each model's answers turned out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from mobpred.predictors.protocol import Details, History
from mobpred.symbols.codes import first_visits


class Cases(NamedTuple):
    """One person's. At step i, a model knows items 0 to i and is asked for item i + 1."""

    user: str
    history: History
    steps: np.ndarray  # those that are scored

    @property
    def details(self) -> Details:
        return cast(Details, self.history.details)

    @property
    def places(self) -> np.ndarray:
        """Each item's, by name."""
        return self.details.names[self.history.codes]

    def training(self) -> "Cases | None":
        """Up to the last training item. When that one ended is left out, as test rows may say it."""
        items = np.flatnonzero(cast(np.ndarray, self.history.is_training))
        if not len(items):
            return None
        return Cases(self.user, self.history.taken(np.arange(items[-1] + 1)), items[items > 0] - 1)


class Answers(NamedTuple):
    """What a model said at some of one person's steps: steps × places, the likeliest first."""

    person: int  # an index into the list of cases
    steps: np.ndarray
    places: np.ndarray  # by name, padded with None
    chances: np.ndarray  # NaN if the model's scores are not probabilities


def outcomes(everyone: Sequence[Cases], answers: Iterable[Answers]) -> pd.DataFrame:
    """A row for each case, by person and step. It names no place.

    `rank` is empty, and `probability` is 0, if the model did not name the true place.
    """
    truths = [cases.places[1:] for cases in everyone]
    starts = np.cumsum([0, *(len(cases.steps) for cases in everyone)])
    found = np.zeros((starts[-1], 3))
    for person, steps, places, chances in answers:
        is_true = places == truths[person][steps, None]
        rows = starts[person] + np.searchsorted(everyone[person].steps, steps)
        found[rows, 0] = np.where(is_true.any(axis=1), is_true.argmax(axis=1) + 1, np.nan)
        found[rows, 1], found[rows, 2] = (chances * is_true).sum(axis=1), chances[:, 0]
    return pd.DataFrame(
        {
            "user": np.repeat([cases.user for cases in everyone], np.diff(starts)),
            "step": np.concatenate([cases.steps + 1 for cases in everyone]),
            "first_visit": np.concatenate(
                [first_visits(c.history.codes)[c.steps + 1] for c in everyone]
            ),
            **dict(zip(["rank", "probability", "confidence"], found.T, strict=True)),
        }
    )
