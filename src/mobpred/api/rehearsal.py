"""Refits the weights that `best` starts from at a horizon: `python -m mobpred.api.rehearsal`.

They come from invented people and from the training rows of LLM-Mob's New York check-ins, so they
have seen nobody whose forecasts the docs report.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mobpred.analyses.horizons import whereabouts
from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.units import MINUTE_US
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART
from mobpred.predictors.ahead import WEIGHTS_FILE
from mobpred.predictors.ahead.learner import fitted, untrained
from mobpred.predictors.ahead.traits import questions
from mobpred.predictors.task import Information, Task
from mobpred.results.settings import Settings
from mobpred.symbols.spaces import Places
from mobpred.synthetic.devices import recorded
from mobpred.synthetic.lives import invented_life

LIVES, BATCHES, FIRST_SEED = 300, 1500, 5000
DEVICES = ("ten_minutes", "indoor_scatter", "pings", "outages", "wifi_and_towers", "heartbeat")


def _tasks(rows: pd.DataFrame, **values: object) -> Iterator[Task]:
    settings = Settings.parse({"timezone": "UTC"} | values)
    for person in read_people(rows, None, settings, Notes()):
        yield whereabouts(Prepared(person, settings.timezone), settings)


def _invented(seed: int, rng: np.random.Generator) -> Task:
    """Real people keep less to the clock, and change their haunts. Some devices record now and then."""
    days = int(rng.integers(10, 80))
    ends = [0, *np.sort(rng.integers(days, size=rng.integers(3))), days]
    lives = [
        recorded(invented_life(seed + LIVES * at, days), rng.choice(DEVICES))
        for at in range(len(ends) - 1)
    ]
    start = lives[0]["time"].min().floor("D")
    ages = [(life["time"] - start) / pd.Timedelta(days=1) for life in lives]
    rows = pd.concat(
        life[age.between(first, last, "left")]
        for life, age, first, last in zip(lives, ages, ends, ends[1:], strict=False)
    )
    age = ((rows["time"] - start) / pd.Timedelta(days=1)).to_numpy()
    order = np.arange(days + 2)  # some days change places
    moved = np.flatnonzero(rng.random(days) < rng.random() ** 2)
    order[moved] = rng.permutation(moved)
    knots = np.arange(0, days + 2, 0.5)
    late = np.interp(age, knots, rng.uniform(-0.2, 0.2, len(knots)) * rng.random())
    age = age - age.astype(int) + order[age.astype(int)] + late
    rows = rows.assign(time=start + pd.to_timedelta(age, "D").round("s")).sort_values("time")
    rules = {"silences": "ignore", "noise_m": 0} if seed % 2 else {}
    step = {
        "bin_minutes": int(rng.choice([15, 20, 30, 60])),
        "cell_m": int(rng.choice([50, 50, 500])),
    }
    task = next(_tasks(rows, **rules, **step))
    if seed % 3:
        return task
    has_moved = np.append(True, np.diff(task.codes) != 0)
    rates = rng.uniform(0.2, 0.8, len(task.first_items))[task.codes] ** 2
    kept = np.flatnonzero(rng.random(len(task.codes)) < np.where(has_moved, 0.7, rates))
    return replace(task.taken(kept), are_visits=True, step_minutes=None, is_scored=None)


def _asked(task: Task, rng: np.random.Generator, most: int) -> tuple[Task, np.ndarray]:
    told = Information("next_arrival" if task.are_visits and rng.random() < 0.5 else "arrival")
    leads_us = 20 * MINUTE_US * 1000 ** rng.random(len(task.codes))
    if isinstance(space := task.space, Places) and rng.random() < 0.2:  # as if it had only ids
        task = replace(task, space=replace(space, lat=space.lat * np.nan, lon=space.lon * np.nan))
    task = task.given(told).ahead(leads_us.astype(int))
    return task, np.sort(rng.permutation(task.targets)[:most])


if __name__ == "__main__":
    rng, check_ins = np.random.default_rng(0), PUBLIC_SPLITS["llm-mob-new-york"].rows()
    real = _tasks(check_ins[check_ins[PART] == "train"])
    everyone = [_asked(task, rng, 600) for task in real]
    # With more of these, it comes to trust a weekly routine more than real people deserve.
    for seed in range(FIRST_SEED, FIRST_SEED + LIVES):
        everyone.append(_asked(_invented(seed, rng), rng, 100))
    asked = questions([each for each in everyone if len(each[1])])
    weights = fitted(untrained(asked, rng), asked, BATCHES)
    rounded = {name: values.astype(float).round(3).tolist() for name, values in weights.items()}
    WEIGHTS_FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
