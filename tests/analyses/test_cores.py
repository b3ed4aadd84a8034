"""No result depends on the number of cores, and no person stalls a study."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from support import wanderer

import mobpred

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
