from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support import random_sequences

import mobpred
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.best import BEST
from mobpred.predictors.choice import Choices, fit_shared
from mobpred.predictors.logistic import Design, rank_classes
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode
from mobpred.synthetic.contrasts import planted_cohort


def most_frequent(symbols):
    counts = Counter(symbols)
    return next(s for s in reversed(symbols) if counts[s] == max(counts.values()))


def guess(model, past):
    successors = [b for a, b in pairwise(past) if a == past[-1]]
    if model == "stationary":
        return past[-1]
    return most_frequent(successors if model == "markov" and successors else past)


@pytest.mark.parametrize("model", ["toploc", "markov", "stationary"])
def test_baselines_equal_a_brute_force(model):
    for sequence in random_sequences(200, 60):
        hits = [guess(model, sequence[:at]) == sequence[at] for at in range(1, len(sequence))]
        assert mobpred.online_accuracy(sequence, model) == pytest.approx(np.mean(hits))


def regression_problem(kind):
    rng = np.random.default_rng(0)
    y = np.minimum(rng.zipf(1.6, 50), 12) if kind != "binary" else rng.random(50) < 0.25
    X = np.column_stack([np.eye(13)[np.roll(y, 1) * 1], np.eye(5)[rng.integers(5, size=50)]])
    if kind == "dense":
        X = rng.normal(size=(50, 4)) + y[:, None] / 3
    return (X[:, 13:16] * [1, 5, 30] + 10 if kind == "unscaled" else X), y


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("kind", ["one-hot", "dense", "binary", "unscaled"])
@pytest.mark.filterwarnings("ignore:The number of unique classes", "ignore:.*[Ll]ine [Ss]earch")
def test_online_logistic_predicts_what_scikit_learn_does(kind, balanced):
    X, y = regression_problem(kind)
    predicted, compared = mobpred.online_logistic(X, y, balanced), 0
    model = LogisticRegression(solver="newton-cg", tol=1e-8, max_iter=500)
    model.set_params(class_weight="balanced" if balanced else None)
    for at in range(1, len(y)):
        if len(set(y[:at])) == 1:
            assert predicted[at - 1] == y[0]
            continue
        chances = model.fit(X[:at], y[:at]).predict_proba(X[[at]])[0]
        if np.diff(np.sort(chances)[-2:]) > 1e-3:
            assert predicted[at - 1] == model.classes_[chances.argmax()]
            compared += 1
    assert compared > 20


def test_online_logistic_at_its_edges():
    assert mobpred.online_logistic(np.zeros((4, 0)), list("aabb")).tolist()[:2] == ["a", "a"]
    assert len(mobpred.online_logistic([[1.0]], ["a"])) == 0
    for X in ([[1.0]], [[1.0], [np.nan]]):
        with pytest.raises(mobpred.MobpredError):
            mobpred.online_logistic(X, [0, 1])


def test_best_learns_what_markov_cannot():
    routine = list("hwhg" * 60)  # what follows home depends on what came before it
    assert mobpred.online_accuracy(routine, "best") > 0.95
    assert mobpred.online_accuracy(routine, "markov") < 0.6


def test_best_uses_the_clock():
    days = pd.date_range("2024-01-01", periods=200, tz="UTC")
    days = days[
        np.sort(np.random.default_rng(0).choice(200, 140, replace=False))
    ]  # no period in steps
    times = days.repeat(2) + pd.to_timedelta([9, 18] * 140, "h")
    weekly = np.array([1, 1, 2, 1, 1, 1, 3])[days.day_of_week]
    places = np.column_stack([np.roll(weekly, 1), np.zeros(140, int)]).ravel()
    assert (
        mobpred.online_accuracy(places, "best", times)
        > mobpred.online_accuracy(places, "best") + 0.04
    )
    with pytest.raises(mobpred.MobpredError, match="times"):
        mobpred.online_accuracy(places, "best", times[::-1])


def test_best_is_the_same_in_pieces(monkeypatch):
    codes = np.random.default_rng(0).integers(5, size=400).astype(np.int32)
    whole = BEST.rank(Task(encode(codes)), np.arange(1, 400), 3).places
    monkeypatch.setattr("mobpred.predictors.questions.STEPS_AT_ONCE", 41)
    assert (BEST.rank(Task(encode(codes)), np.arange(1, 400), 3).places == whole).all()


def test_habits_worked_out_on_paper():
    assert mobpred.stationarity("aabbb") == 0.75
    assert mobpred.regularity("aabbb") == pytest.approx(0.6)
    mondays = pd.date_range("2024-01-01", periods=4, freq="7D", tz="UTC")
    assert mobpred.weekly_regularity("aaba", mondays) == 0.75


def test_toploc_ranks_by_count_and_then_by_recency():
    for sequence in random_sequences(100, 60):
        codes = encode(sequence).tolist()
        places, shares, _ = ALL_PREDICTORS["toploc"].rank_steps(Task(encode(sequence)), 3)
        for at in range(1, len(codes)):
            expected = Counter(reversed(codes[:at])).most_common(3)
            assert places[at - 1].tolist() == [*(place for place, _ in expected), -1, -1][:3]
            assert shares[at - 1, : len(expected)] == pytest.approx([n / at for _, n in expected])


def test_ranked_classes_have_scikit_learn_s_probabilities():
    X, y = regression_problem("one-hot")
    classes, chances = rank_classes(Design.from_matrix(X), encode(y), 3)
    expected = LogisticRegression(tol=1e-8).fit(X[:-1], encode(y)[:-1]).predict_proba(X[-1:])[0]
    assert chances[-1] == pytest.approx(expected[classes[-1]], abs=2e-3)
    assert chances[-1] == pytest.approx(np.sort(expected)[:-4:-1], abs=2e-3)


def test_the_shared_fit_is_scikit_learn_s_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3)).astype(np.float32)
    is_yes = X @ [1, -2, 0] + rng.logistic(size=300) > 0
    choices = Choices(tuple("abc"), X[:, None, :], np.ones(300, np.intc), (~is_yes).astype(np.intc))
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(X, is_yes).coef_[0]
    assert list(fit_shared([choices], 2).values()) == pytest.approx(expected, abs=1e-3)


def test_best_on_visits_is_the_same_in_pieces(monkeypatch):
    rows = planted_cohort(people=2, days=20, seed=0)
    whole = mobpred.evaluate(rows, "best").predictions
    monkeypatch.setattr("mobpred.predictors.questions.STEPS_AT_ONCE", 17)
    pd.testing.assert_frame_equal(mobpred.evaluate(rows, "best").predictions, whole)


def test_solving_for_some_rows_alone_gives_them_the_same_probabilities():
    rng = np.random.default_rng(0)
    X, classes = rng.integers(2, size=(120, 4)), encode(rng.integers(12, size=120))
    design, is_asked = Design.from_matrix(X), rng.random(119) < 0.1
    every, some = (rank_classes(design, classes, 5, is_asked=each) for each in (None, is_asked))
    assert some[1][is_asked] == pytest.approx(every[1][is_asked], abs=2e-3)
    assert (some[0][~is_asked][5:] == -1).all()
