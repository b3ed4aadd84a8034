"""With no settings, the data that people really have gets a true answer."""

import numpy as np
import pandas as pd
import pytest
from support import METRE, trace, wanderer

import mobpred
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.places import places_so_far

QUICK = {"analyses": ["best", "estimates"], "orders": 16, "minutes": [15, 60]}


def check_ins(users=4, count=150):
    rng = np.random.default_rng(0)
    venue = np.minimum(rng.zipf(1.4, users * count), 60)
    waits = pd.to_timedelta(
        rng.lognormal(5, 1.8, (users, count)).cumsum(axis=1).ravel(), "m"
    ).round("s")
    times = pd.Timestamp("2024-01-01", tz="UTC") + waits
    return pd.DataFrame(
        {
            "user": np.repeat(range(users), count),
            "time": times,
            "venue_id": venue,
            "lat": 40 + venue / 100,
            "lon": -74.0,
        }
    )


@pytest.mark.parametrize(
    "dropped", [[], ["lat", "lon"], ["venue_id"]], ids=["both", "ids", "positions"]
)
def test_every_move_between_check_ins_is_scored(dropped):
    rows = check_ins()
    moves = (rows.groupby("user")["venue_id"].diff().fillna(0) != 0).sum()
    study = mobpred.analyse(rows.drop(columns=dropped), **QUICK)
    scored = study["accuracy"].query("model == 'best'")
    assert (set(scored["task"]), scored["predictions"].sum()) == ({"next_place"}, moves)
    assert len(mobpred.place_sequences(rows.drop(columns=dropped))) == moves + 4
    assert len(mobpred.place_sequences(rows.drop(columns=dropped), repeats="keep")) == len(rows)
    assert "as recorded" in study.report()


def test_ids_are_the_places_even_at_one_position():
    rows = check_ins(1).assign(lat=40.0)
    assert mobpred.place_sequences(rows)["place"].nunique() == rows["venue_id"].nunique()


@pytest.mark.parametrize("preset", ["none", "papers"])
def test_stays_are_stops(preset):
    stays = trace(50 + np.arange(60) % 3 / 100, minutes=480).rename(columns={"time": "started_at"})
    stays["finished_at"] = stays["started_at"] + pd.Timedelta(hours=7.5)
    assert mobpred.stops(stays, preset=preset)["end"].tolist() == stays["finished_at"].tolist()
    study = mobpred.analyse(stays, preset=preset, min_days=0, min_coverage=0, **QUICK)
    assert study["accuracy"].query("model == 'best'")[
        ["task", "predictions"]
    ].to_numpy().tolist() == [["next_place", 59]]


def moved(fixes, offset):
    """Whether each fix is over 100 m from the one before, or from the one after."""
    steps = fixes.groupby("user")[["lat", "lon"]].diff(offset)
    return ~(np.hypot(steps["lat"], steps["lon"]) <= 100 * METRE)


@pytest.mark.parametrize("wakes", ["as it leaves", "once it has left"])
def test_a_phone_that_logs_only_while_moving_gives_the_same_answer(wakes):
    always, _ = mobpred.demo_cohort(people=3, days=42, seed=5)
    sparse = always[moved(always, 1) | (moved(always, -1) & (wakes == "as it leaves"))]
    full, inferred = (mobpred.analyse(fixes, **QUICK) for fixes in (always, sparse))
    assert len(sparse) < len(always) / 8
    assert inferred["people"]["inferred"].min() > 0.8 > 0.1 > full["people"]["inferred"].max()
    for task in ("next_cell", "next_place"):
        assert inferred.scores(task)["best"].mean() == pytest.approx(
            full.scores(task)["best"].mean(), abs=0.03
        )
    assert inferred["estimates"]["estimate"].mean() == pytest.approx(
        full["estimates"]["estimate"].mean(), abs=0.03
    )
    assert "inferred from a silence" in " ".join(inferred.findings())


def test_a_sleep_is_filled_in_and_a_step_across_a_gap_is_not_scored():
    fixes = trace(np.tile(np.repeat([50, 50.1], 30), 2))
    is_asleep = np.isin(np.arange(120) % 30, range(10, 20))
    fixes["time"] += pd.to_timedelta(np.repeat([0, 0, 0, 1000], 30), "h")
    study = mobpred.analyse(fixes[~is_asleep], analyses="baselines")
    row = study["accuracy"].query("model == 'stationary' and cell_m == 50 and minutes == 15")
    assert row[["predictions", "accuracy"]].to_numpy()[0] == pytest.approx([118, 116 / 118])
    assert study["people"]["inferred"][0] == pytest.approx(40 / 120)
    assert study["people"]["accounted"][0] == pytest.approx(119 / (119 + 4000))


def test_noise_around_one_spot_is_not_movement():
    rng = np.random.default_rng(0)
    corners = [(0, 10), (1000 * METRE, 0), *rng.uniform(-60, 60, (10, 2))]
    noise = rng.normal(0, 10 * METRE, (len(corners), 2, 2000))
    fixes = pd.concat(
        trace(lat + north, lon + east / np.cos(np.radians(lat)), minutes=5, user=str(user))
        for user, ((lat, lon), (north, east)) in enumerate(zip(corners, noise, strict=True))
    )
    study = mobpred.analyse(fixes, **QUICK)
    assert study.scores("next_cell").min(axis=None) >= 0.99
    assert study["estimates"]["estimate"].min() >= 0.99


@pytest.mark.parametrize(("minutes", "step"), [(1, 15), (10, 15), (20.5, 20), (60, 60), (240, 240)])
def test_the_step_is_chosen_from_the_data_and_stated(minutes, step):
    fixes = trace(wanderer("a", 0)["lat"].to_numpy(), minutes=minutes)
    study = mobpred.analyse(fixes, analyses="baselines")
    assert study["people"]["step_minutes"][0] == step
    assert f"{step} minutes later" in " ".join(study.findings())


def test_a_helper_that_drops_most_of_its_input_says_so():
    with pytest.warns(UserWarning, match="4 of 4 people lose most"):
        mobpred.place_sequences(check_ins(), preset="papers")
    with pytest.warns(UserWarning, match="4 of 4 people have no rows"):
        mobpred.healpix_sequences(check_ins())


def test_places_so_far_equal_a_brute_force():
    rng = np.random.default_rng(0)
    grid = np.array([(north, east) for north in range(30) for east in range(30)]) * 15.0
    metres = rng.permutation(grid)[:200] + rng.uniform(-1, 1, (200, 2))  # none is very near another
    expected = []
    for at, point in enumerate(metres):
        apart = np.linalg.norm(metres[:at] - point, axis=1)
        expected.append(expected[apart.argmin()] if (apart <= 50).any() else len(set(expected)))
    assert places_so_far(unit_vectors(*(metres * METRE).T), 50).tolist() == expected


@pytest.mark.parametrize(("fast_days", "step"), [(2, 60), (7, 15)])
def test_a_logger_that_slows_down_is_scored_at_the_step_with_most_guesses(fast_days, step):
    fixes, _ = mobpred.demo_cohort(people=1, days=21)
    is_fast = fixes["time"] < fixes["time"][0] + pd.Timedelta(days=fast_days)
    study = mobpred.analyse(fixes[is_fast | (fixes["time"].dt.minute < 5)], analyses="baselines")
    assert study["people"]["step_minutes"][0] == step


def test_a_stop_that_was_last_seen_on_the_way_joins_its_place():
    rng, legs, start = np.random.default_rng(0), [], pd.Timestamp("2024-03-04")
    for trip in range(40):  # between two places, with a fix each minute, and none at either end
        along_m = np.arange(rng.uniform(0, 400), 5000, 400)
        lat = 50 + METRE * (along_m if trip % 2 else 5000 - along_m)
        legs.append(trace(lat, minutes=1, start=start + pd.Timedelta(hours=12 * trip)))
    assert mobpred.place_sequences(pd.concat(legs))["place"].tolist() == [0, 1] * 19 + [0]


def test_fixes_and_visits_get_a_headline_each():
    both = pd.concat(
        [wanderer("a", 0), check_ins(1).drop(columns="venue_id").astype({"user": str})]
    )
    second, first = (
        text for text in mobpred.analyse(both, **QUICK).findings() if "Cells of" in text
    )
    assert "every 15 minutes" in first and "as recorded" in second
