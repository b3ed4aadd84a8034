import numpy as np
import pandas as pd
import pytest
from support import random_sequences

import mobpred
from mobpred.evaluation.calibration import KNOWN_KINDS, calibration, fit_constants, measure_runs
from mobpred.evaluation.ceiling import Signs, stored_constants
from mobpred.evaluation.hierarchy import Level
from mobpred.evaluation.hindsight import agreement_gain
from mobpred.evaluation.scoring import score
from mobpred.predictors.best import BEST
from mobpred.predictors.task import Task
from mobpred.symbols.codes import earlier_run, encode, lagged


def test_leaving_one_out_equals_really_leaving_it_out():
    context, target = np.random.default_rng(0).integers(6, size=(2, 60)).astype(np.int32)
    level = Level(context, target, np.full(60, 1 / 6)).fit()
    for at in range(60):
        others = np.delete(target, at)[np.delete(context, at) == context[at]]
        kept = max(np.sum(others == target[at]) - level.discount, 0)
        escape = level.strength + level.discount * len(set(others))
        assert level.held_out[at] == pytest.approx(
            (kept + escape / 6) / (len(others) + level.strength)
        )


def test_the_estimate_is_coherent_on_any_sequence():
    for sequence in [*random_sequences(60, 200), [0] * 30, list(range(30)), [0] * 29 + [1]]:
        if len(sequence) >= 20:
            found = mobpred.best_accuracy(sequence)
            assert 0 <= found.low <= found.estimate <= found.high <= 1
            assert found.estimate >= found.achieved == mobpred.online_accuracy(sequence, "best")
            assert found.first_visits == (len(set(sequence)) - 1) / (len(sequence) - 1)
            assert 0 <= found.entropy < 10
    assert mobpred.best_accuracy(range(500)).estimate == 0
    with pytest.raises(mobpred.MobpredError, match="20"):
        mobpred.best_accuracy("abc")


def hours(count):
    return pd.date_range("2024-01-01", periods=count, freq="h", tz="UTC")


@pytest.fixture(scope="module")
def runs():
    return pd.concat(
        (measure_runs(length, range(50, 53), kinds=KNOWN_KINDS) for length in (100, 500, 2000)),
        ignore_index=True,
    )


def test_each_kind_left_out_is_estimated_well(runs):
    scores = (
        calibration(runs)
        .query("method == 'best_accuracy' and sources == 'all kinds'")
        .set_index("length")
    )
    assert scores.loc[2000, "rmse"] < 0.035 and scores.loc[500, "rmse"] < 0.065
    assert scores["interval_coverage"].min() >= 0.85
    assert scores.loc[2000, "interval_width"] < 0.11


def test_a_kind_s_own_truth_does_not_reach_its_constants(runs):
    few = runs[runs["kind"].isin(["routes", "iid", "shifts", "recency"])]
    shifted = few.assign(true_accuracy=few["true_accuracy"] + 0.2 * (few["kind"] == "routes"))
    before, after = (
        calibration(each).query("method == 'best_accuracy'").set_index("sources")["bias"]
        for each in (few, shifted)
    )
    assert (before["routes"] - after["routes"]).tolist() == pytest.approx([0.2] * 3)
    assert before["shifts"].tolist() != after["shifts"].tolist()


def test_the_stored_constants_are_those_of_the_current_model(runs):
    signs = Signs(*(runs[name].to_numpy(float) for name in Signs._fields))
    estimate, low, high = signs.ceiling(stored_constants())
    assert np.abs(estimate - signs.estimate(fit_constants(runs))).mean() < 0.01
    assert runs["true_accuracy"].between(low, high).mean() >= 0.85


@pytest.mark.parametrize(
    ("length", "alphabet"), [(50, 2), (50, 6), (50, 25), (200, 3), (500, 300), (500, 10**6)]
)
def test_nothing_is_found_in_noise(length, alphabet):
    noise = np.random.default_rng(alphabet).integers(
        alphabet, size=(60 if length < 100 else 12, length)
    )
    estimates = [mobpred.best_accuracy(each, hours(length)).estimate for each in noise]
    assert np.mean(estimates) == pytest.approx(1 / alphabet, abs=0.03)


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
