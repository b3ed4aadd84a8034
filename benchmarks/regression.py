"""online_logistic against refitting scikit-learn, on one core, and the cost at the paper's size."""

import time
import warnings

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import mobpred
from mobpred.predictors.features import EVENT_COUNTS, stop_features
from mobpred.predictors.regressions import MODELS, design
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes, encode

SAMPLED_STEPS = 10  # scikit-learn's time is extrapolated from evenly spaced steps


def problem(stops: int) -> tuple[dict, np.ndarray]:
    """Someone who finds a new place at every fifth stop, as in the paper."""
    rng, places = np.random.default_rng(7), [0, 1]
    while changes(np.array(places)).sum() < stops:
        draw = rng.random()
        places.append(len(places) if draw < 0.16 else 0 if draw < 0.4 else rng.choice(places))
    codes = encode(np.array(places)[changes(np.array(places))])
    arrivals = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(
        rng.exponential(8, stops).cumsum(), "h"
    )
    lat, lon = rng.normal(0, 0.03, (stops, 2))[codes].T
    features = stop_features(Task(codes, lambda: arrivals, lat=lat, lon=lon))
    features |= {name: np.log1p(rng.poisson(0.3, stops)) for name in EVENT_COUNTS}
    features["bt_unique"] = np.log1p(rng.poisson(3, stops))
    features["bt_entropy"] = features["bt_unique"] * rng.random(stops)
    matrices = {}
    for model, names in MODELS.items():
        rows = design(Task(codes, features=features), names)
        matrices[model] = csr_array((rows.value, rows.feature, rows.row_start))[rows.row_of, 1:]
    return matrices, codes[1:]


def refit_seconds(matrix: object, labels: np.ndarray) -> float:
    """With scikit-learn's default tolerance and iteration limit, which favours it."""
    start = time.perf_counter()
    for step in ((np.arange(SAMPLED_STEPS) + 0.5) * len(labels) / SAMPLED_STEPS).astype(int):
        LogisticRegression().fit(matrix[:step], labels[:step]).predict(matrix[step : step + 1])
    return (time.perf_counter() - start) * len(labels) / SAMPLED_STEPS


warnings.simplefilter("ignore")
with threadpool_limits(1):
    for stops in (200, 1000):
        matrices, labels = problem(stops)
        for model in ("location", "location+weekhour", "all"):
            matrix, start = matrices[model], time.perf_counter()
            mobpred.online_logistic(matrix, labels)
            ours = time.perf_counter() - start
            peer = min(refit_seconds(form, labels) for form in (matrix, matrix.toarray()))
            size = f"{stops} stops, {labels.max() + 1} places, {model}"
            print(
                f"online_logistic, {size}: {ours:.3g} s | scikit-learn {peer:.3g} s | {peer / ours:.0f}x"
            )
