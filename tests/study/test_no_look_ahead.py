"""Changing the stops or the events after step i changes no feature or prediction up to i."""

from types import SimpleNamespace

import numpy as np
import pytest

from mobpred.io.people import Events, Person
from mobpred.prediction.baselines import baseline_guesses
from mobpred.prediction.best import best_exploration, best_guesses
from mobpred.prediction.clock import wall_clock
from mobpred.prediction.context import FEATURES, MODELS
from mobpred.settings import Settings
from mobpred.study.features import context_features
from mobpred.study.prepared import Visits
from mobpred.study.regression import predictions, random_exploration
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
    prepared = SimpleNamespace(
        person=Person("a", arrival, events=events),
        settings=Settings(),
        stop_points=unit_vectors(*stops["position"].T),
        local=lambda time_us: local_times(time_us, "Europe/Berlin"),
    )
    features = context_features(prepared, Visits(places, arrival, np.arange(len(places))))
    clock, regressions = (
        wall_clock(prepared.local(arrival), len(places)),
        predictions(places, features),
    )
    assert set(features) == set(FEATURES)
    assert set(regressions) == set(MODELS)
    return {
        **{f"feature {name}": values for name, values in features.items()},
        **{f"{model} {task}": both[task] for model, both in regressions.items() for task in (0, 1)},
        **baseline_guesses(places),
        "best": best_guesses(places, clock),
        "best, no clock": best_guesses(places, None),
        "best exploration": best_exploration(places, clock, features["d_from_home"]),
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
