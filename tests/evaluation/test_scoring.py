"""The one scorer: locations with a geometry, errors in metres, and ranking once."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support import METRE, trace, wanderer

from mobpred import MobpredError, analyse, evaluate, forecast
from mobpred.evaluation.scoring import accuracy, score
from mobpred.predictors.best import Best
from mobpred.predictors.protocol import Predictor, only
from mobpred.predictors.task import Task
from mobpred.symbols.earth import distances_m, unit_vectors
from mobpred.symbols.spaces import Cells


class Ruler:
    def predict(self, history):
        before, now = history[["lat", "lon"]].to_numpy()[[max(len(history) - 2, 0), -1]]
        return {tuple(2 * now - before): 1}


def northwards(steps=40, metres=2000):
    """Through the middles of 1 km cells."""
    return trace((5_000_500 + metres * np.arange(steps)) * METRE, lon=0.001)


def test_a_built_in_model_cannot_name_the_next_code_either():
    codes = np.arange(30, dtype=np.int32)
    next_code = Predictor("next", "", lambda task, top: only(task.codes[:-1] + 1))
    assert accuracy(next_code, Task(codes)) == 0 and not score(next_code, Task(codes)).rank.any()


@pytest.mark.parametrize("size", [{"size_m": 50}, {"size_m": 5000}, {"order": 10}, {"order": 18}])
def test_a_cell_holds_its_centre_and_lies_around_it(size):
    rng = np.random.default_rng(0)
    lat, lon = rng.uniform(-85, 85, 500), rng.uniform(-179, 179, 500)
    cells = Cells(lat, lon, **size)
    centres = cells.centres(cells.keys)
    assert (cells.keys >= 0).all() and (cells.locate(*centres) == cells.keys).all()
    side_m = size.get("size_m") or 6_520_000 / 2 ** size["order"]
    assert (
        side_m / 2
        < distances_m(unit_vectors(lat, lon), unit_vectors(*centres)).max()
        < 1.1 * side_m
    )


def test_a_position_names_a_cell_that_was_never_visited():
    result = evaluate(northwards(), [Ruler(), "ruler", "stationary"], "next_cell", cell_m=1000)
    assert result.predictions["first_visit"].all()
    assert result.scores["acc_1"].tolist() == pytest.approx([38 / 39, 38 / 39, 0])
    assert result.scores["error_m"].tolist() == pytest.approx(
        [2000 / 39, 2000 / 39, 2000], rel=1e-3
    )
    row = forecast(northwards(), Ruler(), task="next_cell", cell_m=1000).iloc[0]
    assert pd.isna(row["place"]) and row["lat"] / METRE == pytest.approx(5_080_500, abs=1)


def test_after_a_gap_the_ruler_goes_on_for_one_step():
    fixes = northwards().drop(index=[10, 11, 12])
    found = evaluate(fixes, "ruler", "next_cell", cell_m=1000).predictions
    assert (found["rank"] == 1).tolist() == [False] + [True] * 34


def test_a_position_names_the_known_place_near_it_and_positions_in_one_place_add_up():
    stays = trace(50 + np.tile([0, 1000, 3000], 10) * METRE, minutes=300)
    stays["end"] = stays["time"] + pd.Timedelta(hours=1)

    class Cycle:
        def predict(self, history):
            lat = history["lat"].iloc[max(len(history) - 3, 0)]
            near = [((lat + metres * METRE, 10), 0.3) for metres in (-30, 30)]
            return [((lat - 500 * METRE, 10), 0.4), *near]

    found = evaluate(stays, Cycle()).predictions
    assert found["rank"][2:].eq(1).all() and found["rank"][:2].isna().all()
    assert found["probability"][2:].tolist() == pytest.approx([0.6] * 27)
    assert found["error_m"].tolist() == pytest.approx([1000, 3000] + [0] * 27)


@pytest.mark.parametrize(
    ("place", "dropped", "message"),
    [
        ((95, 10), [], "in degrees"),
        ((np.nan, 1), [], "in degrees"),
        ((50, 10), ["lat", "lon"], "has none"),
    ],
)
def test_an_impossible_position_gets_its_cause(place, dropped, message):
    class Fixed:
        def predict(self, history):
            return {place: 1}

    with pytest.raises(MobpredError, match=message):
        evaluate(northwards().assign(venue=list("ab" * 20)).drop(columns=dropped), Fixed())


def test_the_ruler_says_what_it_needs():
    with pytest.raises(MobpredError, match="next_cell"):
        evaluate(wanderer("a", 0), "ruler")


def test_best_ranks_no_history_twice_in_a_study(monkeypatch):
    calls, rank = Counter(), Best.rank

    def counted(self, task, targets, top):
        where = task.step_minutes, getattr(task.space, "size_m", None)
        calls[task.codes.tobytes(), task.information, where] += 1
        return rank(self, task, targets, top)

    monkeypatch.setattr(Best, "rank", counted)
    analyse(wanderer("a", 0), models="sklearn.dummy:DummyClassifier", orders=14, minutes=30)
    assert len(calls) == 7 and set(calls.values()) == {1}


@pytest.mark.parametrize(("repeats", "trivial"), [("merge", "toploc_other"), ("keep", "toploc")])
def test_the_trivial_guess_can_be_right(repeats, trivial):
    rows = trace(np.zeros(41), minutes=2000).drop(columns=["lat", "lon"])
    study = analyse(rows.assign(venue=list("ab" * 20 + "a")), analyses="best", repeats=repeats)
    assert study["answer"]["measure"][0] == trivial
    scores = study.scores("next_place").loc["a"]
    assert (scores["toploc"], scores["toploc_other"]) == (0, 39 / 40)
