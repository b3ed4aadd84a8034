"""A sequence to predict. Whatever is worked out about it is worked out once."""

import numpy as np

from mobpred.entropy.bounds import Measures, measure
from mobpred.entropy.rates import Estimator
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.protocol import History


class Task:
    def __init__(
        self, history: History, is_scored: np.ndarray | None = None, **hits: np.ndarray
    ) -> None:
        """A step across a gap is part of the history, but is left out of `is_scored`.

        `hits` are those of any models that have been scored already.
        """
        self.history, self.codes = history, history.codes
        self.scored = slice(None) if is_scored is None else is_scored
        self.predictions = len(self.codes[1:][self.scored])
        self._hits = hits
        self._measures: dict[str, Measures] = {}

    def hits(self, model: str) -> np.ndarray:
        """Whether the model's first guess at each scored step was right."""
        if model not in self._hits:
            guesses = ALL_PREDICTORS[model].rank(self.history, 1).places[:, 0]
            self._hits[model] = (guesses == self.codes[1:])[self.scored]
        return self._hits[model]

    def accuracy(self, model: str) -> float:
        """NaN if there is nothing to predict."""
        if not self.predictions:
            return np.nan
        return int(np.count_nonzero(self.hits(model))) / self.predictions

    def measures(self, estimator: Estimator) -> Measures:
        if estimator not in self._measures:
            self._measures[estimator] = measure(self.codes, estimator)
        return self._measures[estimator]
