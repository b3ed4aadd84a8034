"""Every estimator and bound, on sources whose truth is known.

Each kind of source is scored with constants that were fitted on the other kinds alone.
`python -m mobpred.evaluation.calibration` fits the stored constants.
"""

import json
import os
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.processes import in_processes
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.entropy.bounds import predictability
from mobpred.entropy.fano import fano_bound
from mobpred.entropy.missing import corrected_entropy
from mobpred.entropy.rates import entropy_rate
from mobpred.evaluation.ceiling import CONSTANTS_FILE, Constants, Signs, signs_of
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode
from mobpred.synthetic.sources import KINDS, draw
from mobpred.synthetic.sources.drawing import Drawn

SUITE = "each kind left out"
SEEDS, FITTING_SEEDS = range(20), range(1000, 1020)
LENGTHS = (50, 100, 200, 500, 2000, 10_000)
# Each end of the interval is fitted to miss this share.
TAIL = 0.04
MISSING_SHARE, OUTAGE_STEPS = 0.3, 5
# These were written apart from the estimator, and first run when its form was settled. Nothing is
# fitted or chosen on them. Whoever looks into them to improve it must write new ones.
BLIND_KINDS = ("bus", "trawler", "trail_maker", "shared_account", "call_records", "park_and_walk")
KNOWN_KINDS = tuple(kind for kind in KINDS if kind not in BLIND_KINDS)
GROUPS = {
    "all kinds": tuple(KINDS),
    "known kinds": KNOWN_KINDS,
    "blind kinds": BLIND_KINDS,
    "chains": ("first_order", "second_order", "next_place"),
    **{kind: (kind,) for kind in KINDS},
}
CALIBRATION = columns(
    **dict.fromkeys(["suite", "sources", "quantity", "method"], LABEL),
    length=COUNT,
    runs=COUNT,
    **numbers("bias", "rmse", "below_truth", "interval_coverage", "interval_width"),
)
METHODS = {
    "accuracy": ("best_accuracy", "achieved", "bound_song", "bound_smith", "fano_true_entropy"),
    "entropy": (
        "direct",
        "smith",
        "song",
        "song_with_gaps",
        "song_gaps_corrected",
        "song_with_outages",
        "song_outages_corrected",
    ),
}


def measure_runs(
    length: int, seeds: range = SEEDS, cores: int = 1, kinds: Iterable[str] = KINDS
) -> pd.DataFrame:
    """One row for each kind and seed: the truth, the estimator's signs, and the other methods."""

    def runs_of(kind: str) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "length": length, **_measure(draw(kind, length, seed), seed)}
            for seed in seeds
        ]

    return pd.DataFrame(chain(*in_processes([partial(runs_of, kind) for kind in kinds], cores)))


def fit_constants(runs: pd.DataFrame) -> Constants:
    """Non-negative least squares for the estimate, and quantile regression for each end."""
    from scipy.optimize import nnls  # slow to import

    signs, truth = _signs(runs), runs["true_accuracy"].to_numpy()
    weights = signs.steps**0.25  # or the shortest sequences, with their large errors, would decide
    constants = {
        "gains": nnls(signs.gains() * weights[:, None], (truth - signs.achieved) * weights)[0]
    }
    estimate = signs.estimate(constants)
    for (side, terms), sign in zip(signs.doubts(estimate).items(), (-1, 1), strict=True):
        constants[side] = _upper_quantile(
            terms, sign * (truth - estimate) - signs.sampling_margin(estimate), weights**2
        )
    return {name: values.round(3).tolist() for name, values in constants.items()}


def calibration(runs: pd.DataFrame) -> pd.DataFrame:
    """Bias, RMSE, the share of runs below the truth, and the interval's coverage and width."""
    runs = runs.assign(best_accuracy=np.nan, low=np.nan, high=np.nan, direct=runs["entropy"])
    for kind in runs["kind"].unique():
        is_own = runs["kind"] == kind
        found = _signs(runs[is_own]).ceiling(
            fit_constants(runs[~is_own & runs["kind"].isin(KNOWN_KINDS)])
        )
        runs.loc[is_own, ["best_accuracy", "low", "high"]] = np.transpose(found)
    rows = []
    for sources, kinds in GROUPS.items():
        for length, own in runs[runs["kind"].isin(kinds)].groupby("length"):
            named = {"suite": SUITE, "sources": sources, "length": length}
            rows += [
                named | _scores(own, quantity, method)
                for quantity in METHODS
                for method in METHODS[quantity]
            ]
    return pd.DataFrame(rows)


def _scores(runs: pd.DataFrame, quantity: str, method: str) -> dict[str, Any]:
    truth, has_interval = runs[f"true_{quantity}"], method == "best_accuracy"
    errors = (runs[method] - truth).dropna()
    return {
        "quantity": quantity,
        "method": method,
        "runs": len(errors),
        "bias": errors.mean(),
        "rmse": np.sqrt((errors**2).mean()),
        "below_truth": (errors < 0).mean(),
        "interval_coverage": truth.between(runs["low"], runs["high"]).mean()
        if has_interval
        else np.nan,
        "interval_width": (runs["high"] - runs["low"]).mean() if has_interval else np.nan,
    }


def _measure(drawn: Drawn, seed: int) -> dict[str, float]:
    codes, rng = encode(drawn.sequence), np.random.default_rng(seed)
    bounds = predictability(codes)
    found = {
        "true_accuracy": drawn.accuracy,
        "true_entropy": drawn.entropy,
        **signs_of(Task(codes, lambda: drawn.times))._asdict(),
        "bound_song": bounds.bound_song,
        "bound_smith": bounds.bound_smith,
        "fano_true_entropy": fano_bound(drawn.entropy, bounds.reachable),
        "smith": bounds.entropy,
        "song": entropy_rate(codes, "song"),
    }
    for name, size in {"gaps": 1, "outages": OUTAGE_STEPS}.items():
        steps = np.flatnonzero((rng.random(len(codes)) >= MISSING_SHARE).repeat(size)[: len(codes)])
        found[f"song_with_{name}"] = entropy_rate(codes[steps], "song")
        found[f"song_{name}_corrected"] = corrected_entropy(codes[steps], steps)
    return found


def _signs(runs: pd.DataFrame) -> Signs:
    return Signs(*(runs[name].to_numpy(float) for name in Signs._fields))


def _upper_quantile(terms: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The non-negative mix of `terms` that all but a TAIL of `values` stay under."""
    from scipy import optimize, sparse

    slack = sparse.eye(len(values))
    costs = np.concatenate([np.zeros(terms.shape[1]), (1 - TAIL) * weights, TAIL * weights])
    return optimize.linprog(costs, A_eq=sparse.hstack([terms, slack, -slack]), b_eq=values).x[
        : terms.shape[1]
    ]


if __name__ == "__main__":
    everything = pd.concat(
        measure_runs(length, FITTING_SEEDS, os.cpu_count() or 1, KNOWN_KINDS) for length in LENGTHS
    )
    CONSTANTS_FILE.write_text(json.dumps(fit_constants(everything)) + "\n")
