from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from support import mobpred, trace

from mobpred import MobpredError, analyse, demo_cohort, evaluate, forecast, load, place_sequences
from mobpred.predictors.choice import Choices, log_losses
from mobpred.predictors.network import Network

START, PLACES = pd.Timestamp("2024-03-04", tz="UTC"), [f"p{number}" for number in range(14)]


def stays(seed, people=4, length=60):
    """Rain sends a person to p1. Times are unique."""
    rng, rows = np.random.default_rng(seed), people * length
    rain = rng.random((people, length)) < 0.4
    places = np.minimum(rng.zipf(1.3, (people, length)) - 1, rng.integers(4, 14, (people, length)))
    places[:, 1:][rain[:, :-1]] = 1
    minutes = np.cumsum(rng.integers(60, 600, (people, length)), axis=1).ravel()
    times = (
        START + pd.to_timedelta(minutes, "m") + pd.to_timedelta(rng.random(rows), "s").round("us")
    )
    return pd.DataFrame(
        {
            "user": np.repeat([f"u{number}" for number in range(people)], length),
            "time": times,
            "end": times + pd.to_timedelta(rng.integers(5, 55, rows), "m"),
            "place": np.array(PLACES)[places.ravel()],
            "lat": 50 + places.ravel() / 100,
            "lon": 10.0,
            "rain": np.where(rain.ravel(), "yes", "no"),
            "noise": rng.normal(size=rows),
        }
    )


class Greedy:
    """Its answer changes with every value that it has ever been shown."""

    seen = 0

    def fit(self, people):
        for rows in people.values():
            self.predict(rows)

    def predict(self, history):
        self.seen = (self.seen + int(pd.util.hash_pandas_object(history).sum())) % 2**32
        return dict(zip(PLACES, np.random.default_rng(self.seen).random(14), strict=True))


@pytest.mark.parametrize("known", ["arrival", "departure", "next_arrival"])
@pytest.mark.parametrize("split", [None, 0.5, "2024-03-11", "part"])
def test_no_prediction_changes_with_later_rows(known, split):
    """The models are also not told what lies beyond `known` in the last two rows that count."""
    seed = len(known) + len(str(split))
    real, other = stays(seed, 3, 45), stays(seed + 100, 3, 45)
    real["part"] = np.where(real["time"] < "2024-03-11", "train", "test")
    last = real.query("user == 'u1'").index[-8]  # the row that the last case asks for
    told = {
        "arrival": real["time"][last - 1],
        "departure": real["end"][last - 1],
        "next_arrival": real["time"][last],
    }[known]
    changed, is_later, ends_later = real.copy(), real["time"] > told, real["end"] > told
    for column in ("place", "lat", "rain", "noise"):
        changed[column] = other[column].where(is_later, real[column])
    changed.loc[last, ["rain", "noise"]] = "snow", 9.0
    changed.loc[is_later, "time"] += pd.Timedelta(minutes=2)
    changed.loc[ends_later, "end"] += pd.Timedelta(minutes=3)
    changed.loc[last, ["place", "lat"]] = real.loc[last, ["place", "lat"]]
    built_in = ["toploc", "recent", "markov", "markov2", "location+weekhour", "d_from_home", "best"]
    before, after = (
        evaluate(
            rows,
            [*built_in, BernoulliNB(), Greedy()],
            split=split,
            known=known,
            context=["rain", "noise"],
            repeats="keep",
            timezone="UTC",
        ).predictions
        for rows in (real, changed)
    )
    is_last = (before["user"] == "u1") & (before["step"] == last - 45)
    is_settled = is_last | (before["time"] < told)
    assert is_last.sum() == 9 and not before[~is_settled].equals(after[~is_settled])
    pd.testing.assert_frame_equal(
        before[is_settled].drop(columns="time"),
        after[is_settled].drop(columns="time"),
        check_exact=True,
    )


def test_a_fitted_network_is_not_told_the_place_that_it_is_asked_for():
    real, known = stays(0, 9, 300), "next_arrival"
    real["part"] = np.where(real.groupby("user").cumcount() < 299, "train", "test")
    changed = real.assign(place=real["place"].mask(real["part"] == "test", "elsewhere"))
    changed.loc[real["part"] == "test", "lat"] = 40.0
    first, second = (
        evaluate(rows, "best", split="part", known=known, repeats="keep")
        for rows in (real, changed)
    )
    assert first.predictions["confidence"].tolist() == second.predictions["confidence"].tolist()
    assert second.scores["acc_10"].item() == 0 < first.scores["acc_10"].item()


@pytest.mark.filterwarnings("ignore:.*never named")
@pytest.mark.parametrize("task", ["next_place", "next_cell"])
def test_guessing_an_unseen_number_is_a_miss(task):
    class NextNumber:
        def predict(self, history):
            return {history["place"].max() + 1: 1}

    fixes = trace(np.random.default_rng(0).permutation(30).repeat(3) / 100 + 50)
    found = evaluate(fixes, NextNumber(), task).predictions
    assert found["first_visit"].sum() == 29 and found["rank"].isna().all()


def test_fit_is_given_the_training_rows_alone():
    rows, given = stays(1), {}
    rows["part"] = np.tile(
        ["old"] * 5 + ["train"] * 25 + ["valid"] * 10 + [" Test"] * 15 + ["train"] * 5, 4
    )

    class Spy(Greedy):
        def fit(self, people):
            given.update(people)

    with pytest.warns(UserWarning, match="20 visits are marked `train` but follow"):
        result = evaluate(rows, Spy(), split="part", repeats="keep")
    assert given["u2"]["time"].tolist() == rows["time"][125:150].tolist()
    assert "part" not in given["u2"] and given["u2"][["end", "next_time"]].iloc[-1].isna().all()
    assert result.predictions["time"].tolist() == rows.loc[rows["part"] == " Test", "time"].tolist()


def test_the_metrics_equal_scikit_learn_s():
    rows, said = stays(2, people=1, length=150), []

    class Random:
        def predict(self, history):
            said.append(
                np.random.default_rng(len(history)).dirichlet(np.ones(14)) * (np.arange(14) != 2)
            )
            said[-1] /= said[-1].sum()
            return pd.Series(said[-1], PLACES).sample(frac=1, random_state=0)

    scores = evaluate(rows, Random(), repeats="keep").scores.loc["Random"]
    truth, labels = rows["place"][1:].map(PLACES.index), range(14)
    assert (truth == 2).any() and scores["predictions"] == 149
    for top in (1, 5, 10):
        assert scores[f"acc_{top}"] == pytest.approx(
            metrics.top_k_accuracy_score(truth, said, k=top, labels=labels)
        )
    assert scores["mrr"] == pytest.approx(
        metrics.label_ranking_average_precision_score(np.eye(14)[truth], said)
    )
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(truth, said, labels=labels))


@pytest.mark.parametrize("repeats", ["keep", "merge"])
def test_the_new_baselines_equal_brute_force(repeats):
    class Recent:
        def predict(self, history):
            places = list(dict.fromkeys(history["place"][::-1]))[repeats == "merge" :]
            return [(place, -rank) for rank, place in enumerate(places)]

    class BackOff:
        def predict(self, history):
            past, order = history["place"].tolist(), []
            for depth in (2, 1, 0):
                ends = range(depth, len(past)) if len(past) >= depth else []
                followed = [
                    past[at] for at in ends if past[at - depth : at] == past[len(past) - depth :]
                ]
                order += [place for place, _ in Counter(followed[::-1]).most_common()]
            return [(place, -rank) for rank, place in enumerate(dict.fromkeys(order))]

    class Other:
        def predict(self, history):
            past = history["place"].tolist()
            counts = Counter(place for place in past[::-1] if place != past[-1])
            return {place: count / counts.total() for place, count in counts.items()}

    models = ["recent", Recent, "markov2", BackOff, "toploc_other", Other]
    result = evaluate(stays(3), models, repeats=repeats)
    assert result.scores.loc["toploc_other"].tolist() == pytest.approx(result.scores.loc["Other"])
    ranks = result.predictions.fillna({"rank": 0}).groupby("model")["rank"].agg(list)
    assert ranks["recent"] == ranks["Recent"] and ranks["markov2"] == ranks["BackOff"]
    assert result.scores["log_loss"].isna().tolist()[:4] == [
        False,
        True,
        False,
        True,
    ]  # scores below 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: 1 / 0, r"ZeroDivisionError.*test_evaluate.py, line"),
        (lambda: None, "returned NoneType"),
        (lambda: "p1", "returned str"),
        (lambda: ["p1", "p2"], "no scores"),
        (lambda: {"p1": np.nan}, "not a finite number"),
        (lambda: {"p1": "high"}, "not a finite number"),
        (lambda: {None: 1}, "not text or a whole number"),
        (lambda: [("p1", 1), ("p1", 2)], "twice"),
    ],
)
def test_nonsense_names_the_model_the_person_and_the_step(answer, message):
    class Broken:
        def predict(self, history):
            return answer() if (history["user"].iloc[0], len(history)) == ("u1", 7) else {}

    with pytest.raises(
        MobpredError, match=f"model Broken failed for user u1 at step 7: .*{message}"
    ):
        evaluate(stays(0, 2, 20), Broken())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": "marcov"}, "no model 'marcov'"),
        ({"models": "no_such_module:Model"}, "failed to load"),
        ({"models": [object()]}, "no method `predict"),
        ({"models": [LinearRegression()]}, "regressor"),
        ({"models": "all"}, "needs bt_entropy"),
        ({"models": LogisticRegression(C=-1)}, "LogisticRegression failed for user u0 at step 11"),
        ({"split": 80}, "between 0 and 1"),
        ({"split": "31/03/2024"}, "write a date as"),
        ({"split": "2030-01-01"}, "no move to score"),
        ({"split": "rain"}, "Mark rows `train`"),
        ({"split": "fold"}, "no column `fold`"),
        ({"known": "departure", "columns": {"end": "none"}}, "no end"),
        ({"task": "next_cell", "split": 0.5}, "too few regular fixes"),
    ],
)
def test_a_wrong_argument_gets_its_cause(arguments, message):
    with pytest.raises(MobpredError, match=message):
        evaluate(stays(0, 2, 40), **{"models": "markov"} | arguments)


def test_classifiers_learn_a_cycle_and_use_the_context():
    rows = stays(4, 2, 90).drop(columns=["lat", "lon"])
    cycle = rows.assign(place=np.resize([7, 8, 9], len(rows)))
    scores = evaluate(cycle, [DecisionTreeClassifier(), LinearSVC(), LinearSVC()], split=0.5).scores
    assert scores["acc_1"].to_dict() == {
        "DecisionTreeClassifier": 1,
        "LinearSVC": 1,
        "LinearSVC 2": 1,
    }
    assert scores["log_loss"].isna().tolist() == [False, True, True]
    with pytest.warns(UserWarning, match="Greedy never named the true place"):
        evaluate(cycle, Greedy())
    rows["place"] = rows["rain"].shift(fill_value="no")
    told, untold = (
        evaluate(rows, LogisticRegression(), split=0.5, context=context, repeats="keep")
        .scores["acc_1"]
        .item()
        for context in (["rain"], [])
    )
    assert told > 0.95 and untold < 0.7


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(BernoulliNB(), {"alpha": [0.1, 1]}),
        LogisticRegressionCV(Cs=[10]),
        KNeighborsClassifier(15),
    ],
)
def test_a_classifier_that_needs_many_moves_answers_once_it_has_them(model):
    rows = stays(4, 1, 130).drop(columns=["lat", "lon"])
    rows["place"] = np.resize([7, 8, 9], 130)
    rows.loc[20, "place"] = 1  # too rare for any fold
    found = evaluate(rows, [model, "toploc"]).predictions.groupby("model", sort=False)["rank"]
    own, stand_in = (ranks.eq(1).to_numpy() for _, ranks in found)
    assert own[:11].tolist() == stand_in[:11].tolist() and own[-30:].mean() > 0.9
    with pytest.warns(UserWarning, match="`toploc` answered in its place"):
        evaluate(rows[:12], model)


def test_renaming_people_does_not_change_a_fitted_best():
    rows = stays(11, 6, 120)
    names = {f"u{number}": f"v{5 - number}" for number in range(6)}
    first, second = (
        evaluate(each, "best", split=0.7).predictions.sort_values("time")["probability"].tolist()
        for each in (rows, rows.replace({"user": names}))
    )
    assert first == second


@pytest.mark.parametrize("split", [None, 0.6])
def test_a_telling_column_gains_and_noise_does_not(split):
    rows = stays(5, 12, 150).assign(constant="x")
    result = evaluate(
        rows, "best", split=split, context=["rain", "noise", "constant"], repeats="keep"
    )
    gains = result.information.query("metric == 'acc_1'").set_index("information")
    assert gains.loc["column rain", "low"] > 0.02  # 9 points at the very most
    for useless in ("column noise", "column constant", "clock", "departure", "next arrival"):
        assert gains.loc[useless, "low"] <= 0 and gains.loc[useless, "pooled"] < 0.01, useless


def test_the_time_that_tells_is_the_one_that_gains():
    rows = stays(6, 6, 150)
    is_long = (rows["end"] - rows["time"] > pd.Timedelta(minutes=20)).shift(fill_value=False)
    rows = rows.assign(place=np.where(is_long, "a", "b")).drop(columns=["lat", "lon"])
    results = {
        known: evaluate(rows, "best", known=known, repeats="keep")
        for known in ("arrival", "departure")
    }
    gain = results["departure"].scores["acc_1"].item() - results["arrival"].scores["acc_1"].item()
    told = results["arrival"].information.query("metric == 'acc_1' and information == 'departure'")
    assert told["pooled"].item() == pytest.approx(gain) and told["low"].item() > 0.15
    assert results["departure"].ceiling["gap"].item() >= 0
    assert (
        results["departure"].ceiling["ceiling"].item()
        > results["arrival"].ceiling["ceiling"].item()
    )


@pytest.mark.parametrize("has_ids", [True, False])
def test_best_names_a_place_that_only_others_have_visited(has_ids):
    """Everyone goes from each of many gates to its own garden, once."""
    rng = np.random.default_rng(7)
    gates = np.concatenate([rng.permutation(20)[:12] for _ in range(30)])
    places = np.column_stack([gates, gates + 20]).ravel()
    rows = pd.DataFrame({"user": np.arange(30).repeat(24), "lat": 50 + places / 100, "lon": 10.0})
    rows["time"] = START + pd.to_timedelta(
        np.cumsum(rng.integers(60, 2000, (30, 24)), axis=1).ravel(), "m"
    )
    rows["part"] = np.tile(["train"] * 23 + ["test"], 30)
    rows = rows.assign(place=places) if has_ids else rows
    result = evaluate(rows, ["best", "markov"], split="part")
    assert result.predictions["first_visit"].all()
    assert result.scores["acc_1"]["best"] > 0.9 and result.scores["acc_10"]["markov"] == 0
    guessed = (
        forecast(rows[rows["part"] == "train"], top=1).astype({"user": int}).sort_values("user")
    )
    assert np.isclose(guessed["lat"], rows.loc[rows["part"] == "test", "lat"]).mean() > 0.9
    assert guessed["place"].notna().mean() == pytest.approx(int(has_ids), abs=0.1)


def test_the_network_s_slopes_equal_finite_differences():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(40, 30, 3)).astype(np.float32)
    choices = Choices(("a", "b", "c"), features, np.full(40, 28), rng.integers(29, size=40))
    network = Network(choices, {}, rng)
    network.layers, network.trust = [rng.normal(size=each.shape) / 9 for each in network.layers], 1
    slopes = network._slopes(*network._shortlisted(choices)[:2])
    for layer, slope in zip(network.layers, slopes, strict=True):
        before = log_losses(network.chances(choices), choices).mean()
        layer += (nudge := 1e-6 * rng.normal(size=layer.shape))
        rise = log_losses(network.chances(choices), choices).mean() - before
        assert rise == pytest.approx((slope * nudge).sum(), rel=1e-2)


def test_the_comparisons_follow_from_the_predictions():
    rows = pd.concat([stays(8, 5, 80), stays(9, 1, 1).assign(user="once")])
    with pytest.warns(UserWarning, match="1 of 6 people are left out"):
        result = evaluate(rows, ["best", "toploc"], synthetic=True)
    assert result.left_out.to_dict() == {"once": "under two visits"}
    cases = result.predictions.assign(hit=result.predictions["rank"] == 1)
    people = cases.pivot_table(index="user", columns="model", values="hit")
    row = result.differences.query("model == 'best' and metric == 'acc_1'").iloc[0]
    expected = ttest_rel(people["best"], people["toploc"]).confidence_interval()
    assert [row["per_person_low"], row["per_person_high"]] == pytest.approx(expected)
    assert row["pooled"] == pytest.approx(result.scores["acc_1"].diff(-1).iloc[0])
    kinds = result.intervals.query("model == 'best' and metric == 'acc_1'").set_index("cases")[
        "pooled"
    ]
    assert kinds["first visits"] == 0
    assert kinds["returns"] == pytest.approx(
        cases.query("model == 'best' and not first_visit")["hit"].mean()
    )
    assert result.ceiling["gap"].diff().iloc[1] == pytest.approx(row["per_person"])
    assert result.plot().get_suptitle() == "SYNTHETIC DATA"


@pytest.mark.parametrize("task", ["next_place", "next_cell"])
def test_evaluate_and_the_study_agree_on_fixes(task):
    fixes, _ = demo_cohort(people=2, days=14)
    study, result = analyse(fixes, analyses="best"), evaluate(fixes, ["markov", "best"], task)
    ours = result.per_person.query("cases == 'all'").pivot(
        index="user", columns="model", values="acc_1"
    )
    assert ours.to_numpy() == pytest.approx(study.scores(task)[["best", "markov"]].to_numpy())
    ceilings = study["task_estimates"].query("task == @task")["estimate"]
    assert result.ceiling["ceiling"][0] == pytest.approx(ceilings.mean())
    assert evaluate(fixes, "best", task, split=0.5).scores["acc_1"].item() > 0.3


@pytest.mark.parametrize("model", ["best", "markov2", "location+weekhour", BernoulliNB(), Greedy()])
def test_a_forecast_ranks_each_person_s_next_places(model):
    found = forecast(stays(10, 2), model, top=3, known="departure")
    assert found[["user", "rank"]].to_numpy().tolist() == [
        [u, r] for u in ("u0", "u1") for r in (1, 2, 3)
    ]
    assert (
        found["place"].isin(PLACES).all()
        and (found.groupby("user")["probability"].diff() <= 0).sum() == 4
    )


def test_a_forecast_from_fixes_numbers_places_as_place_sequences_does():
    fixes, _ = demo_cohort(people=1, days=14)
    assert (
        forecast(fixes, "toploc", top=1)["place"].item()
        in place_sequences(fixes)["place"].mode().tolist()
    )


BESIDE = """
from pathlib import Path

def favourite():
    return Path("beside.txt").read_text()

class Beside:
    at_import = favourite()

    def __init__(self):
        self.at_start = favourite()

    def fit(self, people):
        self.at_fit = favourite()

    def predict(self, history):
        return {favourite(): 1}
"""


def test_a_model_opens_the_files_beside_it_in_the_command_as_in_the_library(tmp_path, monkeypatch):
    stays(0, 2, 30).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "beside.txt").write_text("p1")
    (tmp_path / "beside_model.py").write_text(BESIDE)
    monkeypatch.chdir(tmp_path)
    model = "beside_model:Beside"
    mobpred(
        "run", "in.csv", "--out", "out", "--set", f"models={model}", "split=0.5", "analyses=best"
    )
    stored = load("out")["comparison"].query("model == @model and metric == 'acc_1'")["pooled"]
    assert stored.iloc[0] == pytest.approx(
        evaluate("in.csv", model, split=0.5).scores["acc_1"].item()
    )
    assert stored.iloc[0] > 0
