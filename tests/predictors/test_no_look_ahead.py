"""Changing the stops or the events after step i changes no feature or prediction up to i."""

import numpy as np
import pytest

from mobpred.analyses.regression import random_exploration
from mobpred.core.person import Events
from mobpred.predictors import ALL_PREDICTORS, best, regressions
from mobpred.predictors.features import FEATURES, event_features, stop_features
from mobpred.predictors.protocol import History
from mobpred.predictors.regressions import MODELS
from mobpred.symbols.codes import encode
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.zones import local_times

MINUTE = 60_000_000


def life(rng, length=70):
    """Per stop: place, position, wait since the last, and events in the half hour before arriving."""
    return {
        "place": np.minimum(rng.zipf(1.4, length), 25),
        "position": rng.normal(50, 0.05, (length, 2)),
        "wait": rng.integers(31, 900, length) * MINUTE,
        "kinds": np.column_stack(
            [np.tile(range(5), (length, 1)), rng.integers(5, size=(length, 6))]
        ),
        "ahead": rng.integers(1, 31, (length, 11)) * MINUTE,
        "peers": rng.integers(6, size=(length, 11)),
    }


def everything(stops):
    places, arrival = encode(stops["place"]), np.cumsum(stops["wait"])
    event_us = (arrival[:, None] - stops["ahead"]).ravel()
    order = np.argsort(event_us)
    events = Events(event_us[order], stops["kinds"].ravel()[order], stops["peers"].ravel()[order])
    times = local_times(arrival, "Europe/Berlin")
    features = stop_features(places, times, unit_vectors(*stops["position"].T))
    features |= event_features(events, arrival, 30)
    history = History(places, lambda: times, features)
    assert set(features) == set(FEATURES)
    return {
        **{f"feature {name}": values for name, values in features.items()},
        **{name: predictor.rank(history, 1).places for name, predictor in ALL_PREDICTORS.items()},
        **{
            f"{model} explores": regressions.explores(names, history)
            for model, names in MODELS.items()
        },
        "best, no clock": best.rank(History(places), 1).places,
        "best explores": best.explores(history),
        "random": random_exploration(places, np.random.default_rng(0)),
    }


@pytest.mark.parametrize("seed", range(12))
def test_the_future_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    real, other, step = life(rng), life(rng, 90), rng.integers(69)
    changed = {
        name: np.concatenate([real[name][: step + 1], other[name][step + 1 :]]) for name in real
    }
    before, after = everything(real), everything(changed)
    for name in before:
        assert before[name][: step + 1].tolist() == after[name][: step + 1].tolist(), name
