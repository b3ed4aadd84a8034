"""A choice among options with features, and a model that learns such choices as they are made."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mobpred.predictors import _choice

UNKNOWN = -1  # the answer to a question that was not put to the test


class Choices(NamedTuple):
    """Option `offered[i]` is "none of these", and has no features."""

    names: tuple[str, ...]  # of the features
    features: np.ndarray  # choices × options × features
    offered: np.ndarray
    chosen: np.ndarray


class Learner:
    """A conditional logit. It starts from shared weights, and adapts them after each choice."""

    def __init__(
        self, shared: Mapping[str, float], spread: float | np.ndarray, drift: float = 0
    ) -> None:
        """`spread` is how far, as a variance, one person's weights may lie from the shared ones.

        Each step of learning gives back the share `drift` of that.
        """
        self.names, self.weights = tuple(shared), np.array(list(shared.values()))
        self.spread, self.gradient = spread * np.eye(len(shared)), np.zeros(len(shared) + 1)
        self.drift = drift * self.spread.diagonal()

    def chances(self, choices: Choices) -> np.ndarray:
        if choices.names != self.names:
            raise RuntimeError("The stored weights are for other features. Fit them again.")
        return _choice.chances(*choices[1:], self.weights, self.spread, self.gradient, self.drift)


def fit_shared(questions: list[Choices], penalty: float) -> dict[str, float]:
    """The weights at the penalised maximum likelihood of all the choices, by Newton's method."""
    names = questions[0].names
    weights = np.zeros(len(names))
    for _ in range(100):
        slope, curvature = penalty * weights, penalty * np.eye(len(names))
        for _, features, offered, chosen in questions:
            options = np.arange(features.shape[1])
            is_offered = (options < offered[:, None]) & (chosen[:, None] != UNKNOWN)
            odds = np.exp(np.minimum(features @ weights.astype(np.float32), 50)) * is_offered
            chances = odds / (1 + odds.sum(axis=1, keepdims=True))
            weighted = chances[:, :, None] * features
            expected = weighted.sum(axis=1)
            slope += expected.sum(axis=0) - features[is_offered & (options == chosen[:, None])].sum(
                axis=0
            )
            flat = (-1, len(names))
            curvature += weighted.reshape(flat).T @ features.reshape(flat) - expected.T @ expected
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            return dict(zip(names, weights.round(4).tolist(), strict=True))
    raise RuntimeError("The fit did not converge.")
