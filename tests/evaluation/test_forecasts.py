"""Guesses hours and days ahead: what they may know, what they find, and the field's measures."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier
from support import METRE, trace

import mobpred
from mobpred.analyses.leaderboard import as_given
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.evaluation.metrics import path_scores
from mobpred.evaluation.paths import day_scores
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.ahead import shared_weights
from mobpred.predictors.ahead.learner import chances
from mobpred.predictors.ahead.traits import questions
from mobpred.predictors.task import Information
from mobpred.symbols.earth import unit_vectors
from mobpred.synthetic.devices import recorded
from mobpred.synthetic.lives import invented_life

START, HOUR, DAY = pd.Timestamp("2024-03-04", tz="UTC"), pd.Timedelta(hours=1), pd.Timedelta(days=1)


def commuter(days=28, user="a", seed=0):
    """Hourly fixes: at work from 9 to 17 on weekdays, and away for whole days at random."""
    rows = trace(np.zeros(24 * days), minutes=60, user=user)
    is_work = rows["time"].dt.hour.between(9, 16) & (rows["time"].dt.day_of_week < 5)
    is_away = np.repeat(np.random.default_rng(seed).random(days) < 0.2, 24)
    return rows.assign(lat=np.where(is_away, 50.5, np.where(is_work, 50.1, 50.0)))


def as_stays(fixes):
    stays = fixes[fixes["lat"].diff() != 0]
    return stays.assign(end=stays["time"].shift(-1).fillna(fixes["time"].max()))


def as_ids(fixes):
    return fixes.assign(venue=fixes["lat"].astype(str)).drop(columns=["lat", "lon"])


class Spy:
    """Answers with the place of a day before its target, and notes how early it was asked."""

    def __init__(self):
        self.leads = []

    def predict(self, history):
        asked = history["next_time"].iloc[-1]
        self.leads.append(asked - history["time"].max())
        return {history["place"].iloc[(history["time"] - (asked - DAY)).abs().argmin()]: 1}


def on_a_line(*km):
    return unit_vectors(np.array(km) * 1000 * METRE, np.zeros(len(km)))


@pytest.mark.parametrize(
    ("guessed", "truth", "geobleu", "dtw_km"),
    [
        ([0, 1, 5], [0, 1, 5], 1, 0),
        ([2], [0], np.exp(-2), 2),
        ([0, 1], [1, 0], np.sqrt(1 * np.exp(-2)), 1),  # the truth's start is skipped: 0 and 1 to 0
        # Greedy, and not the best pairing: 1 takes 1, which leaves 0 with 2.
        ([0, 1], [1, 2], np.sqrt((1 + np.exp(-2)) / 2 * np.exp(-2)), 2),
        (
            [0, 0, 0],
            [0, 0, 3],
            ((2 + np.exp(-3)) / 3 * (1 + np.exp(-3)) / 2 / np.e**3) ** (1 / 3),
            3,
        ),
        (
            [3, 0, 0],
            [0, 0, 0],
            ((2 + np.exp(-3)) / 3 * (1 + np.exp(-3)) / 2 / np.e**3) ** (1 / 3),
            3,
        ),
        (
            [0, 0, 0],
            [3, 0, 0],
            ((2 + np.exp(-3)) / 3 * (1 + np.exp(-3)) / 2 / np.e**3) ** (1 / 3),
            0,
        ),
    ],
)
def test_the_measures_of_a_day_are_those_worked_out_on_paper(guessed, truth, geobleu, dtw_km):
    assert day_scores(on_a_line(*guessed), on_a_line(*truth)) == pytest.approx((geobleu, dtw_km))


def test_the_rivals_forecasts_score_as_their_authors_found():
    expected = {
        "humob-b": (17_895, [0.3093, 23.30], [0.3541, 25.39]),
        "humob-c": (17_398, [0.2682, 23.82], [0.2969, 20.57]),
        "humob-d": (28_621, [0.3033, 38.89], [0.3217, 31.94]),
    }
    for name, (targets, *scores) in expected.items():
        split = PUBLIC_SPLITS[name]
        if not all(path.exists() for path in split.paths):
            pytest.skip(f"{name} is not under $MOBPRED_DATA")
        tasks = mobpred.evaluate(split.rows(), "stationary", **split.settings)._tasks
        assert sum(task.predictions for task in tasks) == targets
        for guesses, theirs in zip(split.rivals(split.paths).values(), scores, strict=True):
            found = path_scores(as_given(guesses, tasks), tasks).mean()
            assert found.tolist() == pytest.approx(theirs, rel=3e-4)


@pytest.mark.parametrize(
    "device", ["ten_minutes", "indoor_scatter", "late_waker", "pings", "rounded"]
)
@pytest.mark.parametrize("aim", ["accuracy", "geobleu"])
def test_no_forecast_changes_with_the_fixes_after_its_cut_off(device, aim):
    rng = np.random.default_rng([len(device), len(aim)])
    real_life, other = (
        pd.concat(
            recorded(invented_life(seed + at, 12), device).assign(user=user)
            for at, user in enumerate("ab")
        )
        for seed in (0, 2)
    )
    cut = real_life["time"].min() + rng.uniform(6, 10) * DAY
    cut, past = cut.floor("s"), real_life[real_life["time"] < cut.floor("s")]
    times = cut + pd.to_timedelta(np.append(0, rng.integers(4000, size=12)), "m")
    nudged = real_life.assign(lat=real_life["lat"] + 40 * METRE * (real_life["time"] >= cut))
    expected = mobpred.forecast(past, at=times, aim=aim)
    for changed in (nudged, pd.concat([past, other[other["time"] >= cut]])):
        with pytest.warns(UserWarning, match="rows are not used"):
            found = mobpred.forecast(changed, at=times, aim=aim)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_nor_with_other_peoples_fixes_after_it():
    at = pd.DataFrame({"user": ["a", "b"], "time": [START + 14 * DAY, START + 28 * DAY]})
    rows = pd.concat([commuter(14), commuter(28, "b")])
    changed = rows.assign(lat=rows["lat"].mask(rows["time"] >= at["time"][0], 51.0))
    before, after = (mobpred.forecast(each, at=at).set_index("user") for each in (rows, changed))
    assert before.loc["a"].equals(after.loc["a"]) and not before.loc["b"].equals(after.loc["b"])


def test_a_test_period_is_guessed_from_the_training_rows_alone():
    rows = recorded(invented_life(0, 12), "indoor_scatter")
    cut = rows["time"].min().floor("D") + 9.5 * DAY
    nudged = rows.assign(lat=rows["lat"] + 30 * METRE * (rows["time"] >= cut))
    before, after = (
        mobpred.evaluate(each, "best", "next_cell", split=cut, horizon="split").predictions
        for each in (rows, nudged)
    )
    assert len(before) > 200 and before["time"].min() >= cut
    assert before["confidence"].tolist() == after["confidence"].tolist()


@pytest.mark.parametrize("model", ["best", "usual", DecisionTreeClassifier()])
@pytest.mark.parametrize("split", [None, "2024-03-15 11:00"])
def test_at_a_horizon_later_items_change_nothing(model, split):
    rows, cut = commuter(14), START + 9.5 * DAY
    changed = rows.assign(lat=rows["lat"].mask(rows["time"] > cut, 50.1))
    before, after = (
        mobpred.evaluate(each, model, "next_cell", split, horizon="2d").predictions.set_index(
            "time"
        )
        for each in (rows, changed)
    )
    assert before["confidence"][: cut + 2 * DAY].equals(after["confidence"][: cut + 2 * DAY])
    assert model != "best" or not before["confidence"].equals(after["confidence"])


def test_usual_is_the_commonest_place_of_that_hour_and_kind_of_day():
    rng = np.random.default_rng(0)
    times = START + pd.to_timedelta(np.cumsum(rng.integers(1, 400, 300)), "m")
    rows = pd.DataFrame({"time": times, "venue": rng.choice(list("abc"), 300)})
    (task,) = mobpred.evaluate(rows, "usual", horizon="30h", repeats="keep")._tasks
    found = ALL_PREDICTORS["usual"].rank(task, task.targets, 1)
    for target, (place,), (chance,) in zip(task.targets, *found[:2], strict=True):
        time, is_known = times[target], times <= times[target] - 30 * HOUR
        is_hour = is_known & (times.hour == time.hour)
        is_alike = is_hour & ((times.day_of_week >= 5) == (time.day_of_week >= 5))
        counts = Counter(task.codes[next(m for m in (is_alike, is_hour, is_known) if m.any())])
        assert counts[place] == max(counts.values()) == round(chance * counts.total())


@pytest.mark.parametrize("form", [pd.DataFrame, as_stays, as_ids])
def test_every_kind_of_rows_and_of_models_is_guessed_at_a_horizon(form):
    rows, spy = form(commuter(21)), Spy()
    models = {"spy": spy, "tree": DecisionTreeClassifier(), "stay": "stationary", "best": "best"}
    scores = mobpred.evaluate(rows, models, "next_cell", 0.9, horizon="8h", timezone="UTC").scores
    assert set(spy.leads) == {8 * HOUR}
    assert scores["acc_1"]["best"] > scores["acc_1"]["stay"]
    at = [START + 22 * DAY + 3 * HOUR, START + 22 * DAY + 12 * HOUR]
    for model in ("best", "usual"):
        found = mobpred.forecast(rows, model, 1, at=at, timezone="UTC")
        where = found["place"].astype(float) if form is as_ids else found["lat"]
        assert found["time"].tolist() == at and where.tolist() == pytest.approx(
            [50, 50.1], abs=1e-3
        )
    assert mobpred.forecast(rows, spy, at=at)["time"].tolist() == at


def test_best_passes_from_where_the_person_is_to_where_they_usually_are():
    rows = commuter(28)
    rows.loc[len(rows) - 3 :, "lat"] = 50.5
    found = mobpred.forecast(rows, at=rows["time"].max() + pd.to_timedelta([1, 2, 77], "h"), top=3)
    away = found[found["lat"] > 50.4].set_index("time")["probability"]
    assert away.iloc[0] > 0.5 > away.iloc[2] and away.iloc[1] > away.iloc[2]


def test_a_horizon_of_one_step_is_the_next_cell():
    rows = recorded(invented_life(0, 7), "ten_minutes")
    plain, ahead = (
        mobpred.evaluate(rows, ["stationary", "best"], "next_cell", horizon=horizon).scores
        for horizon in (None, pd.Timedelta(minutes=15))
    )
    pd.testing.assert_frame_equal(plain, ahead)


def test_the_pattern_of_the_targets_times_is_used_only_if_a_table_gives_it():
    """On busy days, which no calendar foretells, the person is in town."""
    rng, parts = np.random.default_rng(0), []
    for day in range(75):
        slots = np.sort(rng.choice(np.arange(16, 44), rng.choice([5, 20]), replace=False))
        times = START + day * DAY + slots * HOUR / 2
        parts.append(pd.DataFrame({"user": "a", "time": times, "venue": f"v{len(slots)}"}))
    past, later = pd.concat(parts[:60]), pd.concat(parts[60:])
    told, untold = (
        np.mean(mobpred.forecast(past, at=at, top=1)["place"].to_numpy() == later["venue"])
        for at in (later[["user", "time"]], later["time"])
    )
    assert told > 0.97 and untold < 0.9


def test_each_aim_chooses_for_its_measure():
    class Odds:
        def predict(self, history):
            return {(50.0, 10.0): 0.4, (50.5, 10.0): 0.35, (50.51, 10.0): 0.25}

    at = START + 8 * DAY + np.arange(20) * HOUR
    firsts = {
        aim: Counter(
            mobpred.forecast(commuter(7), Odds(), 1, at, aim, timezone="UTC")["lat"].round(2)
        )
        for aim in ("accuracy", "distance", "geobleu")
    }
    assert firsts["accuracy"] == {50: 20} and firsts["distance"] == {50.5: 20}
    assert firsts["geobleu"] == {50: 8, 50.5: 7, 50.51: 5}


def test_the_slopes_are_those_of_the_log_loss():
    (task,) = mobpred.evaluate(commuter(14), "usual", "next_cell", horizon="5h")._tasks
    task = replace(task, information=Information("next_arrival"))
    asked, chosen, weights = (
        questions([(task, task.targets)]),
        np.arange(100, 300),
        shared_weights(),
    )

    def loss(name, change):
        places, found, _ = chances(weights | {name: weights[name] + change}, asked, chosen)
        is_true = places == asked.truth[chosen, None]
        return -np.log(
            np.where(is_true.any(axis=1), (found * is_true).sum(axis=1), found[:, -1])
        ).sum()

    for name, slope in chances(weights, asked, chosen)[2]().items():
        size = np.linalg.norm(slope)
        step = 0.003 * slope / size
        assert (loss(name, step) - loss(name, -step)) / 0.006 == pytest.approx(size, rel=0.1), name


def test_a_study_shows_how_far_ahead_people_can_be_foreseen():
    rows = pd.concat(commuter(42, user, seed) for seed, user in enumerate("abc"))
    table = mobpred.analyse(rows, analyses="horizons", timezone="UTC")["horizons"]
    scores = table.pivot(index="minutes", columns="model", values="accuracy")
    assert scores.index.tolist() == [60, 180, 360, 720, 1440, 4320, 10_080]
    for minutes, found in scores["stationary"].items():  # from the rows themselves
        earlier = rows.groupby("user")["lat"].shift(minutes // 60)
        assert found == pytest.approx((earlier == rows["lat"])[rows.index >= 168].mean(), abs=0.05)
    assert scores["best"][360] > scores.loc[360, ["stationary", "usual"]].max() + 0.04


@pytest.mark.parametrize(
    ("call", "settings", "cause"),
    [
        (mobpred.evaluate, {"horizon": 6}, "as in 30min, 6h"),
        (mobpred.evaluate, {"horizon": "split"}, "needs a `split`"),
        (mobpred.evaluate, {"horizon": "6h", "known": "next_arrival"}, "no later one"),
        (mobpred.evaluate, {"horizon": "6h", "aim": "geobleu"}, "whole days"),
        (mobpred.evaluate, {"horizon": "9w"}, "shorter"),
        (mobpred.forecast, {"at": "4/5/2024"}, "as in 2024-03-31"),
        (mobpred.forecast, {"at": [1, 2]}, "as in 2024-03-31"),
        (mobpred.forecast, {"at": "2020-01-01"}, "rows before"),
        (mobpred.forecast, {"at": pd.DataFrame({"when": [START]})}, "no column `time`"),
        (mobpred.forecast, {"at": "2025-01-01", "aim": "distance"}, "needs positions"),
        (mobpred.forecast, {"at": "2025-01-01", "aim": "luck"}, "`aim` cannot be"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(call, settings, cause):
    with pytest.raises(mobpred.MobpredError, match=cause):
        call(as_ids(commuter(7)), **settings)
