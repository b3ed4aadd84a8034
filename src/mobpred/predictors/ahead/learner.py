"""From weighted histories to probabilities: a small network, fitted together with the weightings."""

from collections.abc import Callable
from functools import cache

import numpy as np

from mobpred.predictors.ahead.traits import Questions, bases

WAYS, PLACES = 16, 16
HIDDEN = 48, 24
FLOOR = 2e-3  # added to a share before its logarithm is taken
NEAR_KM = 0.7
BATCH, RATE, FACTOR_RATE = 128, 0.004, 0.03
Weights = dict[str, np.ndarray]


@cache
def _basis() -> np.ndarray:
    ends = np.cumsum([part.shape[1] for part in bases()])
    return np.vstack(
        [
            np.pad(part, ((0, 0), (end - part.shape[1], ends[-1] - end)))
            for part, end in zip(bases(), ends, strict=True)
        ]
    )


def untrained(asked: Questions, rng: np.random.Generator) -> Weights:
    """Each way of weighing starts by caring about a few traits, drawn at random."""
    (wide, narrow), facts = HIDDEN, asked.context.shape[1]
    shapes = {"place": (2 * WAYS + 5, wide), "context": (WAYS + 2 + facts, wide)}
    shapes |= {"deep": (wide, narrow), "out": (narrow, 1), "direct": (2 * WAYS + 5, 1)}
    weights = {name: rng.normal(0, size[0] ** -0.5, size) for name, size in shapes.items()}
    cares = -rng.exponential(1, (len(bases()), WAYS)) * (rng.random((len(bases()), WAYS)) < 0.6)
    weights["factors"] = np.vstack(
        [np.outer(np.eye(part.shape[1])[0], c) for part, c in zip(bases(), cares, strict=True)]
    )
    return {name: values.astype("f") for name, values in weights.items()}


def chances(
    weights: Weights, asked: Questions, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Callable[[], Weights]]:
    """The places on offer, their chances, and a function that gives the slopes of the log loss.

    The last place is -1, and stands for all that are not on offer.
    """
    factors = np.exp((_basis() @ weights["factors"]).clip(-6, 4))
    places, sums, totals, seen, rates = asked.scan.offer(chosen, factors, PLACES + 1)
    places[:, -1], sums[:, -1] = -1, 0
    is_real, totals = places >= 0, totals + np.float32(1e-6)
    points = asked.points_km[places]
    apart = sum(np.square(axis[:, :, None] - axis[:, None]) for axis in points.transpose(2, 0, 1))
    apart = np.sqrt(np.fmin(apart, np.float32(400)))  # with no position, a place is far from all
    near = np.exp(apart / -NEAR_KM) * (is_real[:, :, None] & (apart > 0))
    shares = sums / totals[:, None]
    both = np.concatenate([shares, near @ shares], axis=2) + np.float32(FLOOR)
    unseen = asked.minutes[asked.last[chosen], None] - asked.minutes[seen[..., 1]]
    facts = np.zeros((*places.shape, 5), "f")
    facts[..., 0], facts[..., 1] = np.log1p(unseen.clip(0) / 60) / 3, np.log1p(seen[..., 0]) / 2
    facts[..., 2], facts[:, -1], facts[:, 0, 3], facts[:, -1, 4] = np.log1p(apart[:, 0]), 0, 2, 2
    X = np.concatenate([np.log(both) / 2 + 2, facts], axis=2).reshape(places.size, -1)
    C = np.column_stack(
        [np.log1p(totals) / 3, np.log(rates / (1 - rates)) / 2, asked.context[chosen]]
    )
    wide = (X @ weights["place"]).reshape(*places.shape, -1) + (C @ weights["context"])[:, None]
    wide = np.maximum(wide, 0).reshape(places.size, -1)
    narrow = np.maximum(wide @ weights["deep"], 0)
    logits = (narrow @ weights["out"] + X @ weights["direct"]).reshape(places.shape)
    logits[:, :-1][~is_real[:, :-1]] = -np.inf
    found = np.exp(logits - logits.max(axis=1, keepdims=True))
    found /= found.sum(axis=1, keepdims=True)

    def slopes() -> Weights:
        is_true = places == asked.truth[chosen, None]
        is_true[:, -1] = ~is_true.any(axis=1)
        by_logit = (found - is_true).reshape(-1, 1)
        by_narrow = by_logit * weights["out"].T * (narrow > 0)
        by_wide = by_narrow @ weights["deep"].T * (wide > 0)
        by_context = by_wide.reshape(*places.shape, -1).sum(axis=1)
        by_x = by_wide @ weights["place"][: 2 * WAYS].T + by_logit * weights["direct"][: 2 * WAYS].T
        by_both = by_x.reshape(both.shape) / (2 * both)
        by_sum = (by_both[..., :WAYS] + near.mT @ by_both[..., WAYS:]) / totals[:, None]
        by_total = by_context @ weights["context"][:WAYS].T / (3 + 3 * totals)
        by_total -= (by_sum * shares).sum(axis=1)
        return {
            "factors": _basis().T @ asked.scan.slopes(chosen, factors, places, by_sum, by_total),
            "place": X.T @ by_wide,
            "context": C.T @ by_context,
            "deep": wide.T @ by_narrow,
            "out": narrow.T @ by_logit,
            "direct": X.T @ by_logit,
        }

    return places, found, slopes


def fitted(start: Weights, asked: Questions, batches: int) -> Weights:
    """By Adam, with steps that shrink to nothing. A short fit takes small ones throughout."""
    weights, rng = {name: values.copy() for name, values in start.items()}, np.random.default_rng(0)
    means, squares = ({name: np.zeros_like(w) for name, w in start.items()} for _ in range(2))
    order = np.resize(rng.permutation(len(asked.truth)), (batches, BATCH))
    for step, chosen in enumerate(order, 1):
        pace = min(step / 100, 1) * (1 - (step - 1) / batches)
        for name, slope in chances(weights, asked, np.sort(chosen))[2]().items():
            means[name] += 0.1 * (slope - means[name])
            squares[name] += (slope**2 - squares[name]) / min(step, 200)
            rate = pace * (FACTOR_RATE if name == "factors" else RATE)
            weights[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-3)
    return weights
