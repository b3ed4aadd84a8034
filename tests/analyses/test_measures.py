"""The tables `measures` and `weekly`. benchmarks/measures.py tries more devices, and the peers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy, spearmanr
from support import METRE, trace

import mobpred
from mobpred.synthetic.contrasts import planted_cohort
from mobpred.synthetic.devices import recorded
from mobpred.synthetic.lives import invented_life


def measured(rows, **settings):
    return mobpred.analyse(rows, analyses="measures", **settings)


def test_a_fortnight_worked_out_on_paper():
    """Nights at a home, longer days at work 3 km off, and in week two a day at a lake instead."""
    hours = np.ravel([[24 * day, 24 * day + 8] for day in range(14)])
    times = pd.Timestamp("2024-03-06", tz="Asia/Tokyo") + pd.to_timedelta([*hours, 336], "h")
    north_m = np.tile([0, 3000], 14)
    north_m[19] = -1000
    stays = pd.DataFrame({"time": times[:-1], "end": times[1:], "lat": 35 + north_m * METRE})
    study = measured(stays.assign(user="a", lon=139.0), timezone="Asia/Tokyo")
    (first, second), whole = study["weekly"].to_dict("records"), study["measures"].iloc[0]
    assert (first["start"], second["start"]) == ("2024-03-06", "2024-03-13")
    assert [first["places"], second["places"], whole["places"], whole["visits"]] == [2, 3, 3, 28]
    assert np.isnan(first["new_places_per_week"]) and whole["new_places_per_week"] == 1
    assert [first["home_share"], whole["home_share"], whole["accounted"]] == pytest.approx(
        [1 / 3, 1 / 3, 1]
    )
    assert first["radius_of_gyration_m"] == round(3000 * np.sqrt(2) / 3)
    assert second["place_entropy_bits"] == pytest.approx(entropy([7 * 8, 6 * 16, 16], base=2))
    assert whole["km_per_day"] == round((25 * 3 + 2) / 14, 2)
    assert whole["next_place"] == study.scores("next_place")["best"].item()
    assert whole["next_place_ceiling"] == study["task_estimates"]["estimate"].item()


def test_gaps_are_no_time_at_all_and_ids_have_no_distances():
    hour = np.arange(14 * 96) / 4
    rows = trace(hour).assign(location=np.where(hour % 24 < 12, "home", "work"))
    rows = rows[(hour < 120) | (hour >= 216)].drop(columns=["lat", "lon"])  # four days are lost
    study = measured(rows)
    assert study["weekly"]["accounted"].tolist() == pytest.approx([5 / 7, 5 / 7], abs=0.01)
    assert study["weekly"]["home_share"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert study["measures"][["radius_of_gyration_m", "km_per_day"]].isna().all(axis=None)


def test_everyone_has_a_row_however_little_they_have():
    study = measured(pd.concat([trace([1.0], user="once"), trace(np.ones(500), user="home")]))
    rows = study["measures"].set_index("user")
    assert rows.loc["home", ["home_share", "radius_of_gyration_m"]].tolist() == pytest.approx(
        [1, 0]
    )
    assert rows.loc["once"].isna().all() and rows["next_place"].isna().all()


@pytest.mark.parametrize("device", ["ten_minutes", "heartbeat", "outages"])
def test_time_at_home_is_the_diary_s(device):
    life = invented_life(1, 28)
    at_home = (life.leave_minute - life.arrive_minute)[life.place == 0].sum() / (28 * 1440)
    found = measured(recorded(life, device).assign(user="a"))["measures"]
    assert found["home_share"].item() == pytest.approx(at_home, abs=0.03)


@pytest.fixture(scope="module")
def changed():
    return measured(planted_cohort(40, 56, 1, 0.15, "later"))


def test_learning_is_taken_out_and_a_lasting_change_is_left_in(changed):
    weeks = changed["weekly"].groupby("week")[["next_place", "next_place_adjusted"]].mean()
    raw, adjusted = weeks.to_numpy().T
    assert raw[3] - raw[0] > 0.2 and abs(adjusted[2:4].mean() - adjusted[:2].mean()) < 0.03
    assert np.diff(adjusted).argmin() == 3
    assert adjusted[4:].mean() - adjusted[:4].mean() == pytest.approx(-0.15, abs=0.04)
    assert changed["measures"]["home_share"].isna().all()  # check-ins have no length


def test_reliability_sets_odd_weeks_against_even_ones(changed):
    weeks = changed["weekly"]
    visits = weeks.pivot_table("visits", "user", weeks["week"] % 2, "sum")
    halves = changed["alternate_weeks"].pivot(index="user", columns="weeks")
    assert halves["visits"]["odd"].tolist() == visits[1].tolist()
    r = spearmanr(halves["next_place"]).statistic
    row = changed["agreement"].set_index("measure").loc["next_place"]
    assert row.tolist() == pytest.approx([40, r, 2 * r / (1 + r)])
