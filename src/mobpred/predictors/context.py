"""Corrects a ranking by the user's own columns.

A column is evidence only where the ranking's earlier errors went with its values. Errors that come
whatever the value count for nothing, so neither noise nor a constant can gain.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.protocol import Ranking, ranked
from mobpred.symbols.codes import combine

SPREAD = 0.5  # how far, as a variance, the weight of a column's evidence may lie from 0
PRIOR_COUNT = 2
TERCILE = 0.43  # of a normal distribution


def corrected(
    ranking: Ranking, codes: np.ndarray, context: Mapping[str, np.ndarray], top: int
) -> Ranking:
    places, chances, _ = ranking
    elsewhere = (1 - chances.sum(axis=1, keepdims=True)).clip(1e-6)
    is_here, is_taken = places == codes[:-1, None], places == codes[1:, None]
    # Two more outcomes follow the places: that the person moves, and that it is none of the places.
    outcomes = np.hstack([places + 3, np.tile([0, 1], (len(places), 1))]).ravel()
    came = np.hstack(
        [is_taken, (codes[1:] != codes[:-1])[:, None], ~is_taken.any(axis=1, keepdims=True)]
    )
    expected = np.hstack([chances, 1 - (chances * is_here).sum(axis=1, keepdims=True), elsewhere])
    usual = _earlier(outcomes, came, expected)
    evidence = {"ranking": np.log(chances.clip(1e-9) / elsewhere)}
    for name, levels in _levels(context):
        seen, foreseen = _earlier(
            combine(levels[:-1].repeat(came.shape[1]), outcomes), came, expected
        )
        foreseen = foreseen * (usual[0] + 1e-3) / (usual[1] + 1e-3)
        lift = np.log((seen + PRIOR_COUNT) / (foreseen + PRIOR_COUNT))
        evidence[f"{name}, place"] = lift[:, :-2] - lift[:, -1:]
        evidence[f"{name}, move"] = lift[:, -2:-1] * ~is_here
    features = np.stack(list(evidence.values()), axis=2, dtype=np.float32)
    is_fixed = np.arange(len(evidence)) == 0
    learner = Learner(dict(zip(evidence, 1.0 * is_fixed, strict=True)), SPREAD * ~is_fixed)
    return ranked(
        places, learner.chances(Choices.among(places, codes[1:], tuple(evidence), features)), top
    )


def _earlier(keys: np.ndarray, *values: np.ndarray) -> list[np.ndarray]:
    """For each entry, the sums of the earlier entries with its key."""
    flat = pd.DataFrame({at: each.ravel().astype(float) for at, each in enumerate(values)})
    sums = flat.groupby(keys).shift(fill_value=0).groupby(keys).cumsum()
    return [sums[at].to_numpy().reshape(each.shape) for at, each in enumerate(values)]


def _levels(context: Mapping[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """Each value is a level. A number is also low, usual or high among the values so far."""
    for name, values in context.items():
        yield f"{name}, value", pd.factorize(values, use_na_sentinel=False)[0]
        if values.dtype != object:
            so_far = pd.Series(values).expanding()
            scores = ((values - so_far.mean()) / so_far.std()).to_numpy()
            yield (
                f"{name}, size",
                np.where(np.isnan(scores), 3, np.digitize(scores, [-TERCILE, TERCILE])),
            )
