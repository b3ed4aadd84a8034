"""The same life gives the same visits and scores, whatever device recorded it."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, METRE, real, trace

import mobpred
from mobpred.symbols.earth import unit_vectors
from mobpred.symbols.places import places_so_far
from mobpred.synthetic.devices import DEVICES, recorded, with_losses
from mobpred.synthetic.lives import invented_life

CASES = pd.read_csv(INPUTS / "stays" / "expected.csv", dtype=str, keep_default_na=False)
LIFE = invented_life(7)
BASELINES = {"analyses": "baselines", "cell_m": 50, "other_place_m": []}


def walked(stays, minutes=0.5, noise_m=5, seed=0):
    """Fixes of someone who stays (metres north, minutes) in turn, and walks between."""
    knots, now = [], 0
    for at, (north_m, length) in enumerate(stays):
        now += abs(north_m - stays[at - 1][0]) / 80 if at else 0
        knots += [(now, north_m), (now := now + length, north_m)]
    north_m = np.interp(np.arange(0, now, minutes), *np.array(knots).T)
    noise = np.random.default_rng(seed).normal(0, noise_m, (2, len(north_m)))
    return trace((north_m + noise[0]) * METRE, noise[1] * METRE, minutes)


def said(fixes, **settings):
    return " ".join(mobpred.analyse(fixes, **BASELINES | settings).findings())


@cache
def study_of(device):
    return mobpred.analyse(recorded(LIFE, device), **BASELINES)


@pytest.mark.parametrize("case", CASES.to_dict("records"), ids=lambda case: case["file"])
def test_each_hard_case_gives_its_visits(case):
    path = INPUTS / "stays" / case["file"]
    try:
        visits = mobpred.place_sequences(path)
    except mobpred.MobpredError as error:
        pattern = case["or_refusal_matches"]
        assert pattern and re.search(pattern, str(error).replace(str(path), "")), error
        return
    assert case["visits"] in ("", str(len(visits)))
    assert case["places"] == str(visits["place"].nunique())


@pytest.mark.parametrize("device", DEVICES)
def test_each_device_gives_the_diary_or_a_warning(device):
    is_warned = "visits may be missing" in " ".join(study_of(device).findings())
    assert is_warned == DEVICES[device].misses_visits
    if not is_warned:
        assert LIFE.f1(mobpred.visits(recorded(LIFE, device))) >= 0.93
        dense, own = (study_of(name).scores("next_cell") for name in ("dense", device))
        assert own["stationary"].item() == pytest.approx(dense["stationary"].item(), abs=0.025)


def test_f1_counts_each_true_visit_once():
    diary = LIFE.diary()
    assert LIFE.f1(diary) == 1
    assert LIFE.f1(pd.concat([diary, diary])) == pytest.approx(2 / 3)
    assert LIFE.f1(diary.assign(lat=diary["lat"] + 101 * METRE)) < 0.05


@pytest.mark.parametrize("minutes", [1 / 12, 0.5, 2])
def test_sixteen_minutes_are_a_stay_and_twelve_are_not(minutes):
    fixes = walked([(0, 60), (900, 16), (1800, 12), (2700, 60)], minutes)
    assert (mobpred.visits(fixes)["lat"] / METRE).tolist() == pytest.approx([0, 900, 2700], abs=15)


@pytest.mark.parametrize("minutes", [0.5, 5])
def test_places_60_m_apart_stay_apart(minutes):
    fixes = walked([(0, 300), (60, 120), (0, 60), (1000, 200), (60, 40)] * 3, minutes)
    assert mobpred.visits(fixes)["place"].tolist() == [0, 1, 0, 2, 1] * 3


@pytest.mark.parametrize("noise_m", [25, 40])
def test_noise_that_is_not_stated_is_measured(noise_m):
    fixes = walked([(0, 600), (1500, 200), (3000, 40)] * 4, 5, noise_m)
    assert mobpred.visits(fixes)["place"].tolist() == [0, 1, 2] * 4


def test_a_lone_fix_is_a_visit_only_at_a_known_place():
    north_m = np.repeat([0, 2000, 0, 2000, 0, 1000, 0], [5, 5, 5, 1, 5, 1, 5])
    visits = mobpred.visits(trace(north_m * METRE, minutes=20))
    assert visits["place"].tolist() == [0, 1, 0, 1, 0]
    assert visits["rows"].tolist() == [5, 5, 5, 1, 11]


def test_a_day_trip_by_air_is_real_and_a_jump_is_counted():
    fixes = trace(np.repeat([50, 54, 50, 54, 50], [40, 20, 40, 3, 40]), minutes=10)
    fixes["time"] += pd.to_timedelta(np.repeat([0, 1, 2], [40, 20, 83]), "h")
    assert mobpred.visits(fixes)["lat"].tolist() == [50, 54, 50]
    assert "without 3 fixes for being in a jump" in said(fixes)


def test_coarse_fixes_are_counted_unless_the_device_has_no_others():
    fixes = walked([(0, 600), (2500, 600)], 5).assign(accuracy=10)
    fixes.loc[::10, "accuracy"] = 500
    assert f"without {len(fixes[::10])} fixes for being too coarse" in said(fixes)
    assert len(mobpred.visits(fixes.assign(accuracy=500))) == 2


def test_the_time_step_does_not_change_the_visits():
    fixes = recorded(invented_life(1, 7), "drift")
    for minutes in (1, 60):
        assert mobpred.visits(fixes, bin_minutes=minutes).equals(mobpred.visits(fixes))
    row = mobpred.analyse(fixes, bin_minutes=1, **BASELINES)["accuracy"].query("minutes == 1")
    assert row["predictions"].max() == len(fixes) - 1


def test_stops_of_many_people_equal_each_person_s_own():
    life = invented_life(2, 7)
    for devices in (["dense", "indoor_scatter", "late_waker"], ["spikes", "pings"]):
        people = [recorded(life, device).assign(user=device) for device in sorted(devices)]
        alone = pd.concat(map(mobpred.stops, people), ignore_index=True)
        assert mobpred.stops(pd.concat(people)).equals(alone)
        assert set(mobpred.visits(pd.concat(people))["time"]) <= set(alone["time"])


def test_a_visit_says_what_it_rests_on():
    sleeper, dense = (mobpred.visits(recorded(LIFE, name)) for name in ("late_waker", "dense"))
    assert sleeper["inferred"].median() > 0.9 and dense["inferred"].max() == 0
    assert (dense["time"] - LIFE.diary()["time"]).abs().max() < pd.Timedelta(minutes=2)
    stays = mobpred.visits(LIFE.diary())
    assert set(stays["source"]) == {"stays"} and stays["end"].equals(LIFE.diary()["end"])
    check_ins = mobpred.visits(LIFE.diary()[["time", "location"]])
    assert len(check_ins) == len(stays) and check_ins[["end", "lat"]].isna().all(axis=None)


def collar(seed, count=400):
    """An animal that wanders and rests, with fixes at irregular times."""
    rng = np.random.default_rng(seed)
    hops_m = rng.normal(0, 400, (2, count)) * (rng.random(count) < 0.8)
    lat, lon = (hops_m.cumsum(axis=1) + rng.normal(0, 10, (2, count))) * METRE
    waits = pd.to_timedelta(rng.exponential(5, count).cumsum(), "h").round("s")
    return trace(lat, lon, user=f"c{seed}").assign(time=pd.Timestamp("2024", tz="UTC") + waits)


def test_collars_are_not_check_ins_and_a_mixture_is_named():
    collars = pd.concat(map(collar, range(6)))
    assert set(mobpred.visits(collars)["source"]) == {"fixes"}
    both = pd.concat([collars, LIFE.diary()[["time", "lat", "lon"]].assign(user="ann")])
    with pytest.warns(UserWarning, match="1 of 7 people are taken to have check-ins"):
        mobpred.visits(both)
    assert "mixes two kinds" in said(both)
    assert "mixes two kinds" not in said(both, positions="check-ins")


def test_a_few_fixes_on_each_trip_are_not_check_ins():
    fixes, _ = mobpred.demo_cohort(people=1, days=120)
    is_moving = np.hypot(fixes["lat"].diff(), fixes["lon"].diff()) > 50 * METRE
    assert set(mobpred.visits(fixes[is_moving])["source"]) == {"fixes"}


@pytest.mark.parametrize(("phone", "tablet"), [(0.5, 5), (5, 5), (5, 1), (2, 30)])
def test_a_device_left_at_home_is_ignored_or_named(phone, tablet):
    stays = [(0, 600), (4000, 500)] * 3
    moving, still = walked(stays, phone), walked([(0, 3500)], tablet, seed=1)
    both = pd.concat([moving, still.assign(time=still["time"] + pd.Timedelta(seconds=137))])
    try:
        assert mobpred.visits(both.sort_values("time"))["place"].tolist()[:6] == [0, 1] * 3
    except mobpred.MobpredError as error:
        assert tablet < 30 and "people or devices" in str(error)


def test_a_lost_collar_is_flagged():
    assert "lasts 30 days" in said(walked([(0, 600), (900, 600)] * 3 + [(5000, 43_200)], 15))
    assert "over two weeks" not in said(walked([(0, 600), (900, 600)] * 3, 15))


@pytest.mark.parametrize("is_linked", [True, False])
def test_results_that_follow_the_accounted_share_are_flagged(is_linked):
    people = []
    for number in range(12):
        fixes = trace(np.arange(900) // (3 + number) % 2 / 100, user=str(number))
        people.append(fixes.drop(range(400, 400 + 30 * (number if is_linked else number * 7 % 12))))
    assert ("may come from their devices" in said(pd.concat(people))) == is_linked


def test_measured_places_equal_a_brute_force():
    rng = np.random.default_rng(0)
    metres, errors_m = rng.uniform(0, 3000, (600, 2)), rng.choice([3, 20, 90], 600)
    centres, variances, expected = np.empty((0, 2)), np.empty(0), []
    for point, variance in zip(metres, errors_m**2.0, strict=True):
        apart = ((centres - point) ** 2).sum(axis=1)
        apart[apart > 50**2 + 9 * (variance + np.minimum(variances, 3 * variance))] = np.inf
        if np.isfinite(apart).any():
            pull = variances[at := apart.argmin()] / (variances[at] + variance)
            centres[at] += pull * (point - centres[at])
            variances[at] *= 1 - pull
        else:
            at, centres, variances = (
                len(centres),
                np.r_[centres, [point]],
                np.r_[variances, variance],
            )
        expected.append(at)
    assert places_so_far(unit_vectors(*(metres * METRE).T), 50, errors_m * 1.0).tolist() == expected


def next_cell_after_losses(fixes):
    studies = (mobpred.analyse(rows, **BASELINES) for rows in with_losses(fixes).values())
    whole, *rest = (study.scores("next_cell")["stationary"].mean() for study in studies)
    return np.array(rest) - whole


def test_losing_fixes_does_not_inflate_the_next_cell():
    lives = (invented_life(seed) for seed in range(4))
    fixes = pd.concat(
        recorded(life, "ten_minutes")[::2].assign(user=n) for n, life in enumerate(lives)
    )
    assert abs(next_cell_after_losses(fixes)).max() <= 0.015


@pytest.mark.real_data
def test_losing_students_fixes_does_not_inflate_the_next_cell():
    fixes = mobpred.read(real("studentlife"))
    assert mobpred.read(fixes)["user"].nunique() == 49  # nobody is taken for two devices
    bins = fixes["time"].dt.floor("20min").groupby(fixes["user"]).nunique()
    assert (
        abs(next_cell_after_losses(fixes[fixes["user"].isin(bins.nlargest(10).index)])).max()
        <= 0.015
    )


def test_observed_steps_and_moves_are_scored_apart():
    fixes = trace(np.tile(np.repeat([50, 50.1], 30), 2))
    study = mobpred.analyse(fixes[~np.isin(np.arange(120) % 30, range(10, 20))], analyses="best")
    rows = study["step_scores"].query("model == 'stationary'").set_index("steps")
    assert rows["predictions"].to_dict() == {"observed": 119 - 4 * 11, "moved": 3}
    assert rows["accuracy"].to_dict() == pytest.approx({"observed": 72 / 75, "moved": 0})
    assert "of the steps with a fix at both ends, and" in study.findings()[0]
