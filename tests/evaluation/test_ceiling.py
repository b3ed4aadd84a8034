from dataclasses import astuple
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.linear_model import QuantileRegressor
from support import random_sequences

import mobpred
from mobpred.evaluation.calibration import measure_runs, task_of
from mobpred.evaluation.ceiling import Signs, ceiling, stored_constants
from mobpred.evaluation.hierarchy import Level
from mobpred.evaluation.hindsight import agreement_gain
from mobpred.evaluation.scoring import accuracy, score
from mobpred.predictors.baselines import PREDICTORS
from mobpred.predictors.best import BEST
from mobpred.predictors.task import Task
from mobpred.summaries.calibration import TAIL, _upper_multiple, calibration
from mobpred.summaries.intervals import ceiling_interval
from mobpred.symbols.codes import earlier_run, encode, lagged
from mobpred.synthetic.contrasts import planted_cohort
from mobpred.synthetic.sources import KNOWN_KINDS, draw
from mobpred.synthetic.sources.recording import CELL_M


def test_leaving_one_out_equals_really_leaving_it_out():
    context, target = np.random.default_rng(0).integers(6, size=(2, 60)).astype(np.int32)
    level = Level(context, target, np.full(60, 1 / 6))
    for at in range(60):
        others = np.delete(target, at)[np.delete(context, at) == context[at]]
        kept = max(np.sum(others == target[at]) - level.discount, 0)
        escape = level.strength + level.discount * len(set(others))
        assert level.held_out[at] == pytest.approx(
            (kept + escape / 6) / (len(others) + level.strength)
        )


@pytest.mark.parametrize("kind", ["iid", "random_pairs", "routes", "first_order"])
def test_the_smoothing_is_the_best_that_scipy_finds(kind):
    codes = encode(draw(kind, 600, 0).sequence)
    below = np.bincount(codes)[codes[1:]] / 1200
    level = Level(codes[:-1], codes[1:], below)

    def nats(point):
        level.discount, level.strength = point[0], np.exp(point[1])
        own = level.counted[0, :, None]
        chances = level.blend(own, below[:, None], own > 0, hold_out=True)
        return -np.log(chances).sum() + (point - 0.5) ** 2 @ [16, 0.44] / 2

    found = optimize.minimize(nats, [0.5, 0.5], bounds=[(0, 0.98), (-6, 12)])
    assert level.nats == pytest.approx(found.fun, abs=0.2)


def test_a_long_sequence_is_smoothed_from_a_sample_as_well_as_from_all(monkeypatch):
    codes = encode(draw("schedule", 48_001, 0).sequence)
    arguments = codes[:-1], codes[1:], np.bincount(codes)[codes[1:]] / len(codes)
    sampled = Level(*arguments)
    monkeypatch.setattr("mobpred.evaluation.hierarchy.MOST_FITTED_STEPS", len(codes))
    assert sampled.nats == pytest.approx(Level(*arguments).nats, rel=1e-3)


def test_the_estimate_is_coherent_on_any_sequence():
    for sequence in [*random_sequences(60, 200), [0] * 30, list(range(30)), [0] * 29 + [1]]:
        if len(sequence) >= 20:
            found = mobpred.best_accuracy(sequence)
            assert 0 <= found.low <= found.estimate <= found.high <= 1
            assert found.estimate >= found.achieved == mobpred.online_accuracy(sequence, "best")
            assert found.first_visits == (len(set(sequence)) - 1) / (len(sequence) - 1)
            assert 0 <= found.entropy < 10
            assert found.estimate >= 2**-found.entropy - 1e-12
    assert mobpred.best_accuracy(range(500)).estimate < 1 / 499
    with pytest.raises(mobpred.MobpredError, match="20"):
        mobpred.best_accuracy("abc")


def hours(count):
    return pd.date_range("2024-01-01", periods=count, freq="h", tz="UTC")


def test_the_ceiling_is_never_below_a_baseline():
    leads = []
    for kind, seed in product(
        ["ship", "long_stays", "iid", "uniform_noise", "first_order"], range(12)
    ):
        task = task_of(draw(kind, 40, seed), "steps", seed)
        found, most = (
            ceiling(task),
            max(accuracy(each, task) for each in PREDICTORS if "next_cell" in each.tasks),
        )
        assert found.estimate >= most
        leads.append(most - found.achieved)
    assert max(leads) > 0  # so starting from `best` would not have been enough


def test_a_ship_s_ceiling_is_near_its_truth():
    runs = [draw("ship", 600, seed) for seed in range(100, 106)]
    errors = [ceiling(task_of(run, "steps", 0)).estimate - run.accuracy for run in runs]
    assert abs(np.mean(errors)) < 0.07


@pytest.mark.parametrize(
    ("kind", "path", "seed"),
    [("errands", "visits", 0), ("errands", "visits", 1), ("ship", "steps", 0)],
)
def test_the_calibration_takes_the_path_of_a_study(kind, path, seed):
    task = task_of(draw(kind, 300, seed, may_repeat=path == "steps"), path, seed)
    rows = pd.DataFrame({"time": task.times, "lat": task.lat, "lon": task.lon})
    if path == "visits":
        rows = rows.assign(venue=task.codes, **{} if task.ends is None else {"end": task.ends})
    study = mobpred.analyse(rows, analyses="best", timezone="UTC", cell_m=CELL_M)
    name = "next_place" if path == "visits" else "next_cell"
    row = study["task_estimates"].set_index("task").loc[name]
    assert row[["estimate", "low", "high"]].tolist() == pytest.approx(astuple(ceiling(task))[:3])


@pytest.fixture(scope="module")
def runs():
    """The whole calibration takes minutes, so this has a third of the known kinds."""
    kinds = list(KNOWN_KINDS)[::3]
    return pd.concat(measure_runs(length, 1, kinds, ["visits"]) for length in (150, 600))


def test_the_stored_constants_are_those_of_the_current_model(runs):
    signs = Signs(*(runs[name].to_numpy(float) for name in Signs._fields))
    runs = runs.assign(
        **dict(zip(["estimate", "low", "high"], signs.ceiling(stored_constants()), strict=True))
    )
    assert runs["true_accuracy"].between(runs["low"], runs["high"]).mean() >= 0.85
    for length, widest in (150, 0.25), (600, 0.13):
        cohorts = runs[runs["items"] == length].groupby("kind")
        found = [
            ceiling_interval(own[["estimate", "low", "high"]].to_numpy()) for _, own in cohorts
        ]
        _, low, high = np.transpose(found)
        assert cohorts["true_accuracy"].mean().between(low, high).mean() >= 0.8
        assert np.mean(high - low) < widest + 0.02


def test_a_kind_s_own_truth_does_not_reach_its_constants(runs):
    few = runs[runs["kind"].isin(runs["kind"].unique()[:4])]
    own, other = few["kind"].unique()[:2]
    shifted = few.assign(true_accuracy=few["true_accuracy"] + 0.2 * (few["kind"] == own))
    before, after = (
        calibration(each)
        .query("suite == 'visits' and method in ['best_accuracy', 'cohort']")
        .set_index("sources")
        for each in (few, shifted)
    )
    assert (before.loc[own, "bias"] - after.loc[own, "bias"]).tolist() == pytest.approx([0.2] * 4)
    assert before.loc[own, "interval_width"].equals(after.loc[own, "interval_width"])
    assert not before.loc[other, "bias"].equals(after.loc[other, "bias"])


def test_an_interval_s_end_is_a_quantile_regression():
    rng = np.random.default_rng(0)
    doubt = rng.random(500)
    values, weights = 3 * doubt * rng.normal(size=500), 1 + rng.random(500)
    oracle = QuantileRegressor(quantile=1 - TAIL, alpha=0, fit_intercept=False)
    expected = oracle.fit(doubt[:, None], values, weights).coef_
    assert _upper_multiple(doubt, values, weights) == pytest.approx(expected)


def test_a_cohort_s_interval_keeps_the_error_that_its_people_share():
    assert ceiling_interval(np.array([[0.5, 0.4, 0.8]])) == pytest.approx((0.5, 0.4, 0.8))
    shares = np.array(stored_constants()["shared"])
    assert shares.min() > 0.2
    _, low, high = ceiling_interval(np.tile([0.5, 0.4, 0.8], (100_000, 1)))
    assert [0.5 - low, high - 0.5] == pytest.approx(shares * [0.1, 0.3], abs=1e-4)
    sure = [0.4, 0.45, 0.6]
    expected = stats.ttest_1samp(sure, 0).confidence_interval(0.9)
    assert ceiling_interval(np.column_stack([sure] * 3))[1:] == pytest.approx(expected)


def test_one_mean_has_one_interval_whatever_people_are_called():
    visits = planted_cohort(6, 14, 0)
    first, renamed = (
        mobpred.analyse(rows, analyses=["best", "comparison"], timezone="UTC")
        for rows in (visits, visits.assign(user=(5 * visits["user"] + 3) % 6))
    )
    for name in ("answer", "models", "headroom"):
        pd.testing.assert_frame_equal(first[name], renamed[name], atol=1e-9)
    answer = first["answer"].set_index("measure")[["low", "high"]]
    expected = stats.ttest_1samp(first.scores("next_place")["best"], 0).confidence_interval()
    best = "model == 'best'"
    compared = first["comparison"].query(f"{best} and cases == 'all' and metric == 'acc_1'")
    for found in (
        answer.loc["best"],
        first["models"].query(f"{best} and task == 'next_place'")[["low", "high"]].iloc[0],
        compared[["per_person_low", "per_person_high"]].iloc[0],
    ):
        assert found.tolist() == pytest.approx(expected)
    headroom = first["headroom"][["ceiling_low", "ceiling_high"]].iloc[0]
    assert headroom.tolist() == pytest.approx(answer.loc["ceiling"].tolist())


@pytest.mark.parametrize(
    ("length", "alphabet"), [(50, 2), (50, 6), (50, 25), (200, 3), (500, 300), (500, 10**6)]
)
def test_nothing_is_found_in_noise(length, alphabet):
    noise = np.random.default_rng(alphabet).integers(
        alphabet, size=(60 if length <= 200 else 12, length)
    )
    found = [mobpred.best_accuracy(each, hours(length)) for each in noise]
    luckiest = [
        max(
            mobpred.online_accuracy(each, model)
            for model in ("best", "toploc", "markov", "markov2", "stationary")
        )
        for each in noise
    ]
    assert np.mean([each.estimate for each in found]) <= np.mean(luckiest) + 0.02
    assert np.mean([each.low <= 1 / alphabet <= each.high for each in found]) >= 0.8


@pytest.mark.parametrize("period", [2, 7, 31, 200])
@pytest.mark.parametrize("has_times", [False, True])
def test_an_exact_cycle_is_found(period, has_times):
    rng = np.random.default_rng(period)
    with_stays = np.repeat(rng.integers(3, size=period), rng.integers(1, 12, period))[:period]
    for cycle in (
        np.arange(period),
        rng.integers(2, size=period),
        with_stays,
        np.arange(period) == 0,
    ):
        assert (
            mobpred.best_accuracy(
                np.tile(cycle, 10), hours(10 * period) if has_times else None
            ).estimate
            >= 0.95
        )


def test_agreement_equals_counting_pairs():
    task = Task(encode(np.tile(np.random.default_rng(0).integers(60, size=150), 2)))
    here, following, hits, found = task.codes[:-1], task.codes[1:], score(BEST, task).hits, []
    for other in (here, lagged(here), earlier_run(here, 1)):
        gains = np.zeros(299)
        for at in range(299):
            is_alike = (here == here[at]) & (other == other[at]) & (np.arange(299) != at)
            gains[at] = (
                np.mean(following[is_alike] == following[at]) - hits[at] if is_alike.any() else 0
            )
        found.append(gains.mean() - gains.std() / np.sqrt(299))
    assert agreement_gain(task, score(BEST, task).hits) == pytest.approx(max(found))
    assert max(found) > 0.01


def test_weekly_regularity_is_held_out():
    rng = np.random.default_rng(0)
    codes, times = rng.integers(4, size=600), hours(3000)[np.sort(rng.choice(3000, 600))]
    slot, credits = 24 * times.day_of_week + times.hour, []
    for at in range(600):
        others = codes[(slot == slot[at]) & (times != times[at])]
        if len(others):
            is_top = (counts := np.bincount(others, minlength=4)) == counts.max()
            credits.append(is_top[codes[at]] / is_top.sum())
    assert mobpred.weekly_regularity(codes, times) == pytest.approx(np.mean(credits))
    assert np.mean(credits) == pytest.approx(0.25, abs=0.06)
    assert np.isnan(mobpred.weekly_regularity(codes[:100], hours(100)))
