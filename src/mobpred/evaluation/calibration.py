"""Every estimator and bound, on sources whose truth is known."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.entropy.bounds import predictability
from mobpred.entropy.fano import fano_bound
from mobpred.entropy.missing import corrected_entropy
from mobpred.entropy.rates import entropy_rate
from mobpred.evaluation.ceiling import best_accuracy
from mobpred.synthetic.sources import CHAINS, MAIN_KINDS, SUITES, Drawn

SEEDS = range(20)  # the estimator was developed on seeds from 1000 up
MISSING_SHARE = 0.3
GROUPS = {
    "first five kinds": MAIN_KINDS,
    "chains": CHAINS,
    **{kind: (kind,) for kind in ("second_order", "schedule", "routes")},
}


def calibration(suite: str, length: int, seeds: range = SEEDS) -> pd.DataFrame:
    """Bias, RMSE, the share of runs below the truth and interval coverage, by group of sources."""
    runs = pd.DataFrame(
        {"suite": suite, "kind": source.kind, "length": length, **row}
        for source in SUITES[suite]
        for seed in seeds
        for row in _measure(source.draw(length, seed), seed)
    )
    error = runs["value"] - runs["truth"]
    runs = runs.assign(
        error=error, squared=error**2, under=(error < 0).where(error.notna()).astype(float)
    )
    runs = runs.assign(covered=runs["covered"].astype(float))
    grouped = pd.concat(
        runs[runs["kind"].isin(kinds)].assign(sources=name) for name, kinds in GROUPS.items()
    )
    summary = grouped.groupby(["suite", "sources", "quantity", "method", "length"]).agg(
        runs=("error", "count"),
        bias=("error", "mean"),
        rmse=("squared", "mean"),
        below_truth=("under", "mean"),
        interval_coverage=("covered", "mean"),
    )
    return summary.assign(rmse=np.sqrt(summary["rmse"])).reset_index()


def _measure(drawn: Drawn, seed: int) -> Iterator[dict[str, Any]]:
    sequence = drawn.sequence
    direct, bounds = best_accuracy(sequence, drawn.times), predictability(sequence)
    steps = np.flatnonzero(np.random.default_rng(seed).random(len(sequence)) >= MISSING_SHARE)
    accuracies = {
        "best_accuracy": direct.estimate,
        "achieved": direct.achieved,
        "bound_song": bounds.bound_song,
        "bound_smith": bounds.bound_smith,
        "fano_true_entropy": fano_bound(drawn.entropy, bounds.reachable),
    }
    entropies = {
        "direct": direct.entropy,
        "smith": bounds.entropy,
        "song": entropy_rate(sequence, "song"),
        "uncorrelated": entropy_rate(sequence, "uncorrelated"),
        "random": entropy_rate(sequence, "random"),
        "song_with_gaps": entropy_rate(sequence[steps], "song"),
        "song_gaps_corrected": corrected_entropy(sequence[steps], steps),
    }
    for method, value in accuracies.items():
        covered = direct.low <= drawn.accuracy <= direct.high if method == "best_accuracy" else None
        yield {
            "quantity": "accuracy",
            "method": method,
            "truth": drawn.accuracy,
            "value": value,
            "covered": covered,
        }
    for method, value in entropies.items():
        yield {
            "quantity": "entropy",
            "method": method,
            "truth": drawn.entropy,
            "value": value,
            "covered": None,
        }


CALIBRATION = columns(
    **dict.fromkeys(["suite", "sources", "quantity", "method"], LABEL),
    length=COUNT,
    runs=COUNT,
    **numbers("bias", "rmse", "below_truth", "interval_coverage"),
)
CALIBRATION_RUNS = list(product(SUITES, [200, 500, 2000, 10_000]))
