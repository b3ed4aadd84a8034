"""The ceiling's constants, and every estimator's error on sources whose truth is known.

Each kind is scored with constants that were fitted on the other known kinds alone.
`python -m mobpred.summaries.calibration` fits the stored constants.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.evaluation.calibration import COHORT, LENGTHS, STUDY_PATHS, measure_runs
from mobpred.evaluation.ceiling import CONSTANTS_FILE, Constants, Signs, consistent_entropy
from mobpred.summaries.intervals import ceiling_interval
from mobpred.synthetic.sources import BLIND_KINDS, KINDS, KNOWN_KINDS, has_map

SUITES = {"study": STUDY_PATHS, "steps": ("steps",), "visits": ("visits",), "labels": ("labels",)}
TAIL = 0.04  # each end of a person's interval is fitted to miss this share
COHORT_TAIL = 0.09  # the same for a cohort, before the spread between its people is added
CALIBRATION = columns(
    **dict.fromkeys(["suite", "sources", "quantity", "method"], LABEL),
    length=COUNT,
    runs=COUNT,
    **numbers("bias", "rmse", "below_truth", "interval_coverage", "interval_width"),
)
METHODS = {
    "accuracy": ("best_accuracy", "achieved", "bound_song", "bound_smith", "fano_true_entropy"),
    "entropy": (
        *("direct", "smith", "song"),
        *("song_with_gaps", "song_gaps_corrected", "song_with_outages", "song_outages_corrected"),
    ),
}
CEILING = ["best_accuracy", "low", "high"]


def fit_constants(runs: pd.DataFrame) -> Constants:
    """Non-negative least squares for the estimate, and quantile regression for each end."""
    from scipy.optimize import nnls  # slow to import

    signs, truth = _signs(runs), runs["true_accuracy"].to_numpy()
    # Or the shortest sequences, with their large errors, and the lengths with most runs would decide.
    weights = signs.steps**0.4 / runs.groupby("items")["kind"].transform("size").to_numpy() ** 0.5
    constants = {
        "gains": nnls(signs.gains() * weights[:, None], (truth - signs.floor) * weights)[0]
    }
    estimate = signs.estimate(constants)
    for (side, doubt), sign in zip(signs.doubts(estimate).items(), (-1, 1), strict=True):
        beyond = sign * (truth - estimate) - signs.sampling_margin(estimate)
        constants[side] = _upper_multiple(doubt, beyond, signs.steps**0.5)
    means = _cohorts(_estimated(runs, constants))[[*CEILING, "true_accuracy"]].mean()
    error = means["true_accuracy"] - means["best_accuracy"]
    shares = [error / (means[end] - means["best_accuracy"]) for end in ("low", "high")]
    constants["shared"] = np.quantile(shares, 1 - COHORT_TAIL, axis=1).clip(0, 1)
    return {name: values.round(3).tolist() for name, values in constants.items()}


def calibration(runs: pd.DataFrame) -> pd.DataFrame:
    """Bias, RMSE, the share of runs below the truth, and the interval's coverage and width."""
    people, cohorts = map(pd.concat, zip(*_held_out(runs), strict=True))
    rows = []
    for scored, methods in (people, METHODS), (cohorts, {"accuracy": ("cohort",)}):
        for (suite, paths), (sources, kinds) in product(SUITES.items(), _groups().items()):
            chosen = scored[scored["path"].isin(paths) & scored["kind"].isin(kinds)]
            rows += [
                {"suite": suite, "sources": sources, "length": length}
                | _scores(own, quantity, method)
                for length, own in chosen.groupby("items")
                for quantity in methods
                for method in methods[quantity]
                if quantity == "accuracy" or (suite, sources) == ("labels", "chains")
            ]
    return pd.DataFrame(rows)


def _groups() -> dict[str, Collection[str]]:
    return {
        "all kinds": KINDS,
        "known kinds": KNOWN_KINDS,
        "blind kinds": BLIND_KINDS,
        "kinds with no map": [kind for kind in KINDS if not has_map(kind)],
        "chains": ("first_order", "second_order", "next_place"),
        **{kind: (kind,) for kind in KINDS},
    }


def _held_out(runs: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each kind, its runs and its cohorts with their ceilings."""
    fitted_on = runs[runs["kind"].isin(KNOWN_KINDS) & runs["path"].isin(STUDY_PATHS)]
    for kind, own in runs.groupby("kind"):
        constants = fit_constants(fitted_on[fitted_on["kind"] != kind])
        people = _estimated(own, constants)
        cohorts = []
        for key, cohort in _cohorts(people):
            interval = ceiling_interval(cohort[CEILING].to_numpy(), constants=constants)
            cohorts.append((*key, cohort["true_accuracy"].mean(), *interval))
        names = ["kind", "path", "items", "true_accuracy", "cohort", "low", "high"]
        yield people, pd.DataFrame(cohorts, columns=names)


def _estimated(runs: pd.DataFrame, constants: Mapping[str, Any]) -> pd.DataFrame:
    found = dict(zip(CEILING, _signs(runs).ceiling(constants), strict=True))
    entropy = consistent_entropy(runs["entropy"], found["best_accuracy"], runs["symbols"])
    return runs.assign(**found, direct=entropy)


def _cohorts(runs: pd.DataFrame) -> Any:
    """A cohort is all of one kind, so that its people share the estimator's error."""
    key = ["kind", "path", "items"]
    return runs[runs.groupby(key)["kind"].transform("size") == COHORT].groupby(key)


def _scores(runs: pd.DataFrame, quantity: str, method: str) -> dict[str, Any]:
    truth = runs[f"true_{quantity}"]
    errors = (runs[method] - truth).dropna()
    found = {
        "quantity": quantity,
        "method": method,
        "runs": len(errors),
        "bias": errors.mean(),
        "rmse": np.sqrt((errors**2).mean()),
        "below_truth": (errors < 0).mean(),
    }
    if method in ("best_accuracy", "cohort"):
        found["interval_coverage"] = truth.between(runs["low"], runs["high"]).mean()
        found["interval_width"] = (runs["high"] - runs["low"]).mean()
    return found


def _signs(runs: pd.DataFrame) -> Signs:
    return Signs(*(runs[name].to_numpy(float) for name in Signs._fields))


def _upper_multiple(doubt: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The multiple of `doubt` that all but a TAIL of `values` stay under, by quantile regression."""
    weights = (weights * doubt)[doubt > 0]
    ratios = values[doubt > 0] / doubt[doubt > 0]
    return np.quantile(ratios, [1 - TAIL], weights=weights, method="inverted_cdf").clip(0)


if __name__ == "__main__":
    cores = os.cpu_count() or 1
    everything = pd.concat(measure_runs(each, cores, KNOWN_KINDS, STUDY_PATHS) for each in LENGTHS)
    CONSTANTS_FILE.write_text(json.dumps(fit_constants(everything)) + "\n")
