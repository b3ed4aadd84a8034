"""Times of the week, periods and groups. benchmarks/contrasts.py simulates many more studies."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr, ttest_ind

import mobpred
from mobpred.summaries import chance
from mobpred.summaries.groups import trends
from mobpred.summaries.intervals import mean_interval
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
    assert [row["low"], row["high"]] == pytest.approx([*expected], abs=1e-3) and row["high"] < 0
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


def test_a_number_gets_a_correlation_and_bands_of_several_people(by_group):
    scores = by_group.scores("next_place")["best"]
    noise = np.random.default_rng(0).normal(0, 5, 40)
    table = pd.DataFrame({"calm": (100 * scores + noise).round(), "home_lat": 50 + noise})
    rows = by_group.compare_groups(table.reset_index()).query("measure == 'best'")
    assert rows["correlation"].tolist() == pytest.approx(
        [spearmanr(scores, table[n]).statistic for n in table]
    )
    assert (rows["p_holm"] < 0.05).tolist() == [True, False]
    calm, home = (own for _, own in trends(by_group, table).groupby("attribute"))
    assert calm["value"].is_monotonic_increasing and calm["mean"].diff().sum() > 0.1
    assert np.average(calm["mean"], weights=calm["users"]) == pytest.approx(scores.mean(), abs=1e-3)
    assert home["users"].tolist() == [8] * 5 and home["value"].isna().all()


def test_longer_records_are_not_taken_for_a_difference():
    days = np.random.default_rng(0).uniform(5, 16, 40) * np.tile([1, 2], 20)
    rows = planted_cohort(40, 32, 0)
    rows = rows[rows["time"].dt.day_of_year <= days[rows["user"]]]
    table = ARMS.assign(days=days)
    found = mobpred.analyse(rows, groups=table, analyses="best")["groups"].query(
        "measure == 'best'"
    )
    assert (found["mean"] - found["mean_against"] > 0.07).all() and (found["p_holm"] > 0.05).all()
    assert abs(found["difference"].iloc[0]) < 0.04


def test_a_difference_is_that_of_a_regression_with_robust_errors():
    rng = np.random.default_rng(0)
    scores, is_in, amount = rng.random(15), np.arange(15.0) < 4, rng.random(15)
    scores[is_in] *= 5
    design = np.column_stack([is_in, amount, np.ones(15)])
    solver = np.linalg.pinv(design)
    squares = (scores - design @ solver @ scores) ** 2 / (1 - np.diag(design @ solver))
    found = chance.difference(scores, 1.0 * is_in, amount)
    assert found.value == pytest.approx(solver[0] @ scores)
    assert 2.1 < (found.high - found.value) / np.sqrt(solver[0] ** 2 @ squares) < 2.8  # Student's t
    assert np.isnan(chance.difference(scores, 1.0 * is_in, 2.0 * is_in).value)


def test_verdicts_allow_for_how_many_there_are(by_group):
    assert chance.holm([0.04, np.nan, 0.01, 0.03]) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 60))).add_prefix("coin")
    rows = by_group.compare_groups(noise.assign(user=range(40))).query("measure == 'best'")
    assert (rows["low"] * rows["high"] > 0).any() and (rows["p_holm"] > 0.05).all()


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
            chance.difference(scores, np.arange(people) % 2.0, np.log(counts))[:3],
        )
        misses.append([not low <= 0 <= high for _, low, high in intervals])
    assert (np.mean(misses, axis=0) < 0.08).all() and np.mean(misses) > 0.02
