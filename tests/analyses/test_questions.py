"""Times of the week, periods and groups. benchmarks/contrasts.py simulates many more studies."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import mobpred
from mobpred.summaries.intervals import difference_interval, mean_interval
from mobpred.synthetic.contrasts import planted_cohort

ARMS = pd.DataFrame({"user": range(40), "arm": ["b", "a"] * 20})


def study_of(where, drop, **settings):
    return mobpred.analyse(
        planted_cohort(40, 28, 0, drop, where), analyses="timing", timezone="UTC", **settings
    )


@pytest.fixture(scope="module")
def by_group():
    return study_of("group", 0.1, groups=ARMS, periods=["weekend", "2024-01-15"])


def test_learning_is_not_taken_for_a_difference(by_group):
    rows = by_group["periods"].query("model == 'best'")
    assert (
        len(rows) == 2
        and (rows["difference"].abs() < 0.03).all()
        and (rows["learning"] > 0.05).all()
    )
    raw = (
        by_group["person_periods"]
        .query("model == 'best'")
        .pivot(index="user", columns="period", values="accuracy")
    )
    assert mean_interval(raw["after"] - raw["before"]).low > 0


@pytest.mark.parametrize(("where", "periods"), [("weekend", "weekend"), ("later", "2024-01-15")])
def test_a_planted_difference_between_periods_is_found(where, periods):
    study = study_of(where, 0.1, periods=periods)
    row = study["periods"].query("model == 'best'").iloc[-1]
    assert row["high"] < 0 and row["difference"] == pytest.approx(-0.1, abs=0.05)
    if where == "weekend":
        assert set(study["week"].groupby("weekday")["difference"].mean().nsmallest(2).index) == {
            5,
            6,
        }


def test_a_period_s_steps_keep_their_whole_history(by_group):
    rows = planted_cohort(40, 28, 0, 0.1).query("user == 3")
    cases = mobpred.evaluate(rows, "best", timezone="UTC").predictions
    hits, times = cases["rank"] == 1, cases["time"].dt
    own = (
        by_group["person_periods"]
        .query("user == '3' and model == 'best'")
        .set_index("period")["accuracy"]
    )
    assert own["weekends"] == pytest.approx(hits[times.day_of_week >= 5].mean())
    assert own["after"] == pytest.approx(hits[times.day >= 15].mean())
    slots = by_group["person_week"].query("user == '3'")["accuracy"]
    assert slots.tolist() == pytest.approx(
        hits.groupby([times.day_of_week, times.hour // 3]).mean().tolist()
    )


def test_a_planted_difference_between_groups_is_found(by_group):
    row, scores = (
        by_group["groups"].query("measure == 'best'").iloc[0],
        by_group.scores("next_place")["best"],
    )
    is_odd = scores.index.astype(int) % 2 == 1
    expected = ttest_ind(scores[is_odd], scores[~is_odd], equal_var=False).confidence_interval()
    assert (row["group"], row["against"], row["users"]) == ("a", "b", 20)
    assert [row["low"], row["high"]] == pytest.approx(expected) and row["high"] < 0
    assert row["effect_size"] == pytest.approx(
        ttest_ind(scores[is_odd], scores[~is_odd]).statistic / 10**0.5
    )


@pytest.mark.parametrize(
    ("encoding", "separator", "ids"),
    [("utf-8-sig", ",", "{}"), ("utf-16", "\t", " {} "), ("cp1252", ";", "{:03}")],
)
def test_a_table_of_groups_reads_as_people_save_it(by_group, tmp_path, encoding, separator, ids):
    lines = [
        ["Our trial", ""],
        ["Städte", "Participant ID"],
        *([arm, ids.format(user)] for user, arm in ARMS.to_numpy()),
        ["", ""],
    ]
    (tmp_path / "g.csv").write_text("\r\n".join(map(separator.join, lines)), encoding)
    found = by_group.compare_groups(tmp_path / "g.csv")
    assert set(found["attribute"]) == {"Städte"}
    assert found["difference"].tolist() == pytest.approx(by_group["groups"]["difference"].tolist())


def test_numbers_stay_private_and_what_is_not_compared_is_counted(by_group):
    table = ARMS[:30].assign(
        home_lat=50.123 + np.arange(30) % 3,
        name=[f"n{n}" for n in range(30)],
        year=[1, 2, 3] * 10,
        age=["unknown", *map(str, range(20, 49))],
        sex=["F", "M"] * 14 + ["f", "M"],
    )
    rows = by_group.compare_groups(table)
    assert rows.groupby("attribute")["group"].agg(
        lambda names: sorted(set(names.dropna()))
    ).to_dict() == {
        "age": ["over 34"],
        "sex": ["F"],
        "arm": ["a"],
        "home_lat": ["higher values"],
        "name": [],
        "year": ["1", "2", "3"],
    }
    assert set(rows["users_unknown"]) == {10, 11}
    for wrong, message in [
        (ARMS.assign(user=ARMS["user"] + 100), "nobody in the study"),
        (ARMS.assign(user=1), "`1` has two rows"),
        (ARMS[["user"]], "a column for each attribute"),
        ("no-such-file.csv", "cannot be read"),
    ]:
        with pytest.raises(mobpred.MobpredError, match=message):
            by_group.compare_groups(wrong)


@pytest.mark.parametrize("people", [5, 40])
def test_with_no_difference_few_intervals_exclude_zero(people):
    """People differ greatly in how many cases they have, and so in how noisy their scores are."""
    rng, misses = np.random.default_rng(0), []
    for _ in range(1500):
        counts = rng.lognormal(4, 1, people).astype(int) + 5
        scores = rng.binomial(counts, rng.beta(10, 10, people)) / counts - 0.5
        intervals = (
            mean_interval(scores),
            mean_interval(scores, counts),
            difference_interval(scores[::2], scores[1::2]),
        )
        misses.append([not low <= 0 <= high for _, low, high in intervals])
    assert (np.mean(misses, axis=0) < 0.08).all() and np.mean(misses) > 0.02
