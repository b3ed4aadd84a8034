"""No result depends on the number of cores, and no person stalls a study."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from support import wanderer

import mobpred
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.runner import analyse_people
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.processes import in_processes
from mobpred.predictors.best import BEST
from mobpred.results.settings import Settings
from mobpred.symbols.cells import healpix_cells

QUICK = {"analyses": ["best", "regression"], "timezone": "UTC"}


@pytest.fixture(scope="module")
def fixes():
    return pd.concat(wanderer(str(seed), seed, days=8) for seed in range(20))


def test_a_study_is_the_same_on_two_cores_and_shows_its_progress(fixes, capsys):
    alone = mobpred.analyse(fixes, **QUICK)
    assert capsys.readouterr().err == ""
    shared = mobpred.analyse(fixes, cores=2, progress=True, **QUICK)
    assert "20/20" in capsys.readouterr().err
    assert list(shared) == list(alone) and all(shared[name].equals(alone[name]) for name in alone)
    with pytest.raises(mobpred.MobpredError, match="`cores` cannot be 0"):
        mobpred.analyse(fixes, cores=0)


def test_scores_and_forecasts_are_the_same_on_two_cores(fixes):
    class Last(DummyClassifier):  # which no other process can import, as in a notebook
        pass

    few = fixes[fixes["user"] < "12"]
    one, two = (mobpred.evaluate(few, [Last(), "best"], split=0.7, cores=n) for n in (1, 2))
    assert two.predictions.equals(one.predictions) and two.ceiling.equals(one.ceiling)
    one, two = (mobpred.forecast(few, at="2024-03-20", cores=n) for n in (1, 2))
    assert two.equals(one) and one["user"].nunique() == 4


def test_the_regression_is_skipped_by_its_cost_and_says_how_to_get_it():
    times = pd.date_range("2024", periods=100, freq="7h")
    rows = pd.DataFrame({"time": times, "venue": np.arange(100) % 98})
    skipped = mobpred.analyse(rows, max_regression_stops=100, **QUICK)
    assert "location" not in skipped.scores("next_place")
    assert skipped["people"]["remedy"][0] == "max_regression_stops=140"
    assert "location" in mobpred.analyse(rows, max_regression_stops=140, **QUICK).scores(
        "next_place"
    )


def test_a_study_of_your_own_data_draws_the_main_figures(fixes):
    own, every = (
        mobpred.analyse(fixes[fixes["user"] < "1"], analyses="baselines", **chosen).report()
        for chosen in ({}, {"figures": "all"})
    )
    assert 3 <= own.count("<figure") < every.count("<figure") - 5
    assert "<code>mobpred draw</code> makes it" in own or "`mobpred draw` makes it" in own


def test_one_person_s_analyses_share_the_cores_and_give_the_same_tables():
    names, settings = ["people", "bounds", "estimates", "baselines", "best"], Settings.parse({})
    people = read_people(wanderer("a", 0), None, settings, Notes())
    (alone,), (first, second) = (analyse_people(names, people, settings, n) for n in (1, 2))
    assert alone == first | second and not first.keys() & second.keys()


def test_cell_sizes_that_share_work_get_the_guesses_that_each_would_get_alone():
    settings = Settings.parse({"orders": [18, 14, 10], "minutes": [15, 30]})
    (person,) = read_people(mobpred.demo_cohort(people=1, days=14)[0], None, settings, Notes())
    prepared = Prepared(person, "UTC")
    for sampled in prepared.grid(settings).sequences:
        task = prepared.on_grid(sampled)
        shared, alone = (BEST.rank(each, task.targets, 3) for each in (task, replace(task)))
        assert (shared.places == alone.places).all() and (shared.chances == alone.chances).all()
        assert (
            task.space.keys[task.codes] == healpix_cells(task.lat, task.lon, sampled.order)
        ).all()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere nothing is forked")
def test_one_task_leaves_this_process_free_for_other_work():
    here = []
    (there,) = in_processes([os.getpid], 2, meanwhile=lambda: here.append(os.getpid()))
    assert here == [os.getpid()] != [there]
    assert list(in_processes([os.getpid], 2)) == here


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere nothing is forked")
def test_a_killed_worker_takes_its_own_workers_along_and_is_reported():
    code = """
import os, time
from mobpred.core.processes import in_processes
nested = lambda: list(in_processes([lambda: time.sleep(60)] * 2, 2, lambda: os.kill(os.getpid(), 9)))
list(in_processes([nested], 2, meanwhile=int))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=20)
    assert "MemoryError: A job was killed" in done.stderr
