"""A choice among options with features, and a model that learns such choices as they are made."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.predictors import _choice

DRIFT = 0.002  # each step of learning gives back this share of the spread, as habits change


class Choices(NamedTuple):
    """Option `offered[i]` is "none of these", and has no features."""

    names: tuple[str, ...]  # of the features
    features: np.ndarray  # choices × options × features
    offered: np.ndarray
    chosen: np.ndarray

    @classmethod
    def among(
        cls, places: np.ndarray, truth: np.ndarray, names: tuple[str, ...], features: np.ndarray
    ) -> "Choices":
        """`places` are those on offer, padded with -1, and `truth` those that came next."""
        offered, is_taken = (places >= 0).sum(axis=1, dtype=np.intc), places == truth[:, None]
        chosen = np.where(is_taken.any(axis=1), is_taken.argmax(axis=1), offered)
        return cls(names, features, offered, chosen.astype(np.intc))

    @classmethod
    def joined(cls, pieces: Iterable["Choices"], count: int) -> "Choices":
        """Of `count` choices in all. It is filled in place, which takes half the memory."""
        filled = 0
        for names, *parts in pieces:  # noqa: B007
            if not filled:
                wholes = [np.empty((count, *part.shape[1:]), part.dtype) for part in parts]
            for whole, part in zip(wholes, parts, strict=True):
                whole[filled : filled + len(part)] = part
            filled += len(parts[0])
        return cls(names, *wholes)

    @property
    def is_taken(self) -> np.ndarray:
        chosen = self.chosen[:, None]
        return (np.arange(self.features.shape[1]) == chosen) & (chosen < self.offered[:, None])

    def taken(self, rows: np.ndarray) -> "Choices":
        return Choices(self.names, self.features[rows], self.offered[rows], self.chosen[rows])


class Learner:
    """A conditional logit. It starts from shared weights, and adapts them after each choice."""

    def __init__(
        self, shared: Sequence[float], spreads: np.ndarray, scales: Sequence[float]
    ) -> None:
        """`spreads` say how far, as variances, one person's weights may lie from the shared ones.

        With several `scales` for them, it tries each, and leans to the one that has foreseen most.
        """
        self.states = [
            (
                np.array(shared, float),
                np.diag(scale * spreads),
                np.zeros(len(shared) + 1),
                DRIFT * scale * spreads,
            )
            for scale in scales
        ]
        self.losses = 2.0 * np.arange(len(scales))  # the first has a head start

    def chances(self, choices: Choices) -> np.ndarray:
        each = [_choice.chances(*choices[1:], *state) for state in self.states]
        if len(each) == 1:
            return each[0]
        losses = np.transpose([log_losses(chances, choices) for chances in each])
        so_far = np.vstack([self.losses, losses]).cumsum(axis=0)
        self.losses, odds = so_far[-1], np.exp(so_far.min(axis=1, keepdims=True) - so_far)[:-1]
        return np.einsum("ijk,ji->jk", each, odds / odds.sum(axis=1, keepdims=True))


def probabilities(scores: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Each option's, from its log odds against "none of these"."""
    odds = np.exp(np.minimum(scores, 50)) * (np.arange(scores.shape[1]) < offered[:, None])
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def log_losses(chances: np.ndarray, choices: Choices) -> np.ndarray:
    is_taken = choices.is_taken
    own = np.where(is_taken.any(axis=1), (chances * is_taken).sum(axis=1), 1 - chances.sum(axis=1))
    return -np.log(own.clip(1e-30))


def fit_shared(
    questions: list[Choices], penalty: float, start: Mapping[str, float] | None = None
) -> dict[str, float]:
    """The weights at the penalised maximum likelihood of all the choices, by Newton's method.

    The penalty draws them towards `start`, or towards 0. Some choices may lack some features.
    """
    names = pd.Index(dict.fromkeys(name for choices in questions for name in choices.names))
    columns = [names.get_indexer(choices.names) for choices in questions]
    prior = np.array([(start or {}).get(name, 0.0) for name in names])
    weights, step, least_loss = prior, np.zeros(len(names)), np.inf
    for _ in range(100):
        trial = weights - step
        loss, slope = penalty * np.square(trial - prior).sum() / 2, penalty * (trial - prior)
        curvature = penalty * np.eye(len(names))
        for choices, at in zip(questions, columns, strict=True):
            own_loss, own_slope, own_curvature = _derivatives(choices, trial[at])
            loss += own_loss
            slope[at] += own_slope
            curvature[np.ix_(at, at)] += own_curvature
        if loss > least_loss:
            step = step / 2
        else:
            weights, step, least_loss = trial, np.linalg.solve(curvature, slope), loss
        if np.abs(step).max() < 5e-3:
            break
    return dict(zip(names, (weights - step).round(3).tolist(), strict=True))


def _derivatives(choices: Choices, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The log loss, with its slope and its curvature."""
    _, features, offered, _ = choices
    scores = (features @ weights.astype(np.float32)).astype(float)
    chances = probabilities(scores, offered)
    roots = np.sqrt(chances, dtype=np.float32)
    weighted = roots[:, :, None] * features
    expected, flat = (roots[:, None, :] @ weighted)[:, 0], weighted.reshape(-1, len(weights))
    slope = expected.sum(axis=0, dtype=float) - features[choices.is_taken].sum(axis=0, dtype=float)
    return log_losses(chances, choices).sum(), slope, flat.T @ flat - expected.T @ expected
