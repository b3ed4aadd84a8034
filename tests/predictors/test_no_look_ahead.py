"""Changing the stops or the events after step i changes no feature or prediction up to i."""

import numpy as np
import pandas as pd
import pytest

import mobpred
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.regression import random_exploration
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.person import Events
from mobpred.predictors import ALL_PREDICTORS, regressions
from mobpred.predictors.best import BEST
from mobpred.predictors.features import FEATURES, event_features, stop_features
from mobpred.predictors.regressions import MODELS
from mobpred.predictors.task import Task
from mobpred.results.settings import Settings
from mobpred.symbols.codes import encode
from mobpred.symbols.spaces import Cells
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


def guesses(model, task):
    return model.rank(task, np.arange(1, len(task.codes)), 1).places


def everything(stops):
    places, arrival = encode(stops["place"]), np.cumsum(stops["wait"])
    event_us = (arrival[:, None] - stops["ahead"]).ravel()
    order = np.argsort(event_us)
    events = Events(event_us[order], stops["kinds"].ravel()[order], stops["peers"].ravel()[order])
    times = local_times(arrival, "Europe/Berlin")
    lat, lon = stops["position"].T
    task = Task(places, lambda: times, lat=lat, lon=lon)
    task.space = Cells(lat[task.first_items], lon[task.first_items], 500)
    task.features = features = stop_features(task) | event_features(events, arrival, 30)
    assert set(features) == set(FEATURES)
    return {
        **{f"feature {name}": values for name, values in features.items()},
        **{name: guesses(predictor, task) for name, predictor in ALL_PREDICTORS.items()},
        **{
            f"{model} explores": regressions.explores(names, task)
            for model, names in MODELS.items()
        },
        "best, no clock": guesses(BEST, Task(places)),
        "best explores": BEST.explores(task),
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


def from_raw_fixes(fixes, until):
    """Each task's items and predictions up to that time, under the default settings."""
    settings = Settings.parse({})
    prepared = Prepared(*read_people(fixes, None, settings, Notes()), None)
    found = {}
    for name, task in prepared.tasks(settings).items():
        task.features = stop_features(task)
        count = (task.times < until).sum()
        found[name] = task.codes[:count].tolist()
        for model in (
            "markov",
            "best",
            *["location+weekhour", "d_from_home"] * (name == "next_place"),
        ):
            found[name, model] = guesses(ALL_PREDICTORS[model], task)[:count].tolist()
    found["explores"] = BEST.explores(task)[:count].tolist()
    return found


@pytest.mark.parametrize("logs_always", [True, False])
def test_from_raw_fixes_the_future_changes_nothing(logs_always):
    real, other = (mobpred.demo_cohort(people=1, days=260, seed=seed)[0] for seed in (0, 1))
    cut = real["time"][0] + pd.Timedelta(days=230, hours=3)
    # The other future has stops all around the real places, which DBSCAN would join up.
    other = other.assign(
        lat=real["lat"]
        .sample(len(other) // 12 + 1, random_state=0)
        .repeat(12)[: len(other)]
        .to_numpy()
        + 0.0003,
        lon=real["lon"].median(),
    )
    changed = pd.concat([real[real["time"] < cut], other[other["time"] >= cut]]).drop(
        columns="trajectory"
    )
    if not logs_always:
        real, changed = (
            fixes[(fixes["lat"].diff().abs() > 5e-4) | (fixes["lon"].diff().abs() > 5e-4)]
            for fixes in (real, changed)
        )
    settled = cut - pd.Timedelta(
        days=3
    )  # a stay that is under way at the cut may yet end elsewhere
    before, after = from_raw_fixes(real, settled), from_raw_fixes(changed, settled)
    assert len(before["next_place"]) > 600  # longer than any model's window
    assert before == after
