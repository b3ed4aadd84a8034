import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support
from support import ROOT, trace, wanderer

import mobpred
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.scores import exploration_rows
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.predictors.features import event_features, stop_features
from mobpred.report.topics import ALL_TOPICS
from mobpred.results.settings import Settings
from mobpred.summaries.claims import Claim
from mobpred.symbols.period import PeriodSettings
from mobpred.synthetic.contrasts import planted_cohort


@pytest.fixture(scope="module")
def cohort():
    fixes, events = mobpred.demo_cohort(people=3, days=16)
    return fixes, events[(events["user"] != "synthetic-02") | (events["kind"] != "bluetooth")]


@pytest.fixture(scope="module")
def study(cohort):
    grid = {"orders": [12, 16], "minutes": [1, 15, 60], "samplings": ["observed", "released"]}
    return mobpred.analyse(
        *cohort, **grid, min_days=7, synthetic=True, scorecard=["smith", "cuttone"]
    )


def test_heatmaps_are_means_over_those_with_a_solution(study):
    solved = study["bounds"].query("status == 'ok'").astype({"sampling": str})
    means = solved.groupby(["sampling", "order", "minutes"])["bound_smith"].mean()
    cells = study["heatmaps"].query("users > 0")
    assert cells["bound_smith"].tolist() == pytest.approx(means.tolist())
    assert cells["bound_smith"].between(cells["smith_low"], cells["smith_high"]).all()


def test_a_step_finer_than_the_data_is_unsupported(study):
    too_fine = study["bounds"].query("minutes == 1")
    assert set(too_fine["status"]) == {"unsupported"}
    assert too_fine["bound_song"].isna().all()


def test_a_missing_stream_gives_no_model_and_cohorts_compare_like_with_like(study):
    scores = study.scores("next_place")
    assert scores.columns[scores.loc["synthetic-02"].isna()].tolist() == [
        "all",
        "bt_entropy",
        "bt_unique",
    ]
    rows = study["models"].query("task == 'next_place' and model == 'markov'").set_index("cohort")
    assert rows["users"].to_dict() == {"everyone": 3, "most streams": 2}
    assert rows.loc["most streams", "score"] == pytest.approx(scores.dropna()["markov"].mean())


def test_every_figure_is_drawn_and_labelled_synthetic(study):
    arms = pd.DataFrame({"user": range(8), "arm": ["$a", "b_$^"] * 4, "$_^$": range(8)})
    asked = {"groups": arms, "split": 0.5, "analyses": "best", "synthetic": True}
    further = mobpred.analyse(planted_cohort(8, 7, 0), **asked)
    studies = dict.fromkeys(further.figure_names, further) | dict.fromkeys(
        study.figure_names, study
    )
    assert studies.keys() == {
        name for topic in ALL_TOPICS.values() if topic.target == "study" for name in topic.figures
    }
    assert {each.figure(name).get_suptitle() for name, each in studies.items()} == {
        "SYNTHETIC DATA"
    }


def test_features_worked_out_on_paper():
    fixes = trace(np.repeat([50, 50.1, 50, 50.2], 4), start="2024-03-08 21:00")  # a Friday
    arrival = fixes["time"][4]
    events = pd.DataFrame(
        [(-31, "sms_sent", "x"), (-30, "sms_sent", "x"), (0, "sms_sent", "x")]
        + [(-5, "bluetooth", peer) for peer in "aabc"],
        columns=["time", "kind", "peer"],
    ).assign(user="a", time=lambda rows: arrival + pd.to_timedelta(rows["time"], "min"))
    settings = PeriodSettings()
    prepared = Prepared(*read_people(fixes, events, ReadSettings(), Notes()), None)
    around = event_features(prepared.person.events, prepared.period(settings).visits.arrival_us, 30)
    features = {
        name: values.tolist()
        for name, values in (stop_features(prepared.next_place(settings)) | around).items()
    }
    assert prepared.zone == "Europe/Berlin"
    assert features["hour"] == [22, 23, 0, 1]
    assert features["weekhour"] == [118, 119, 120, 121]
    assert features["weekend"] == [0, 0, 1, 1]
    assert features["explore_now"] == [1, 1, 0, 1]
    assert features["explore_before"] == [0, 1, 1, 0]
    assert features["home"] == [1, 1, 1, 0]
    assert np.expm1(features["d_from_home"]) == pytest.approx([0, 0, 0, 22.239], abs=1e-3)
    assert np.expm1(features["sms_sent"]) == pytest.approx([0, 1, 0, 0])
    assert (features["bt_entropy"][1], np.expm1(features["bt_unique"][1])) == pytest.approx(
        (1.5, 3)
    )
    assert "calls_sent" not in features


@pytest.mark.parametrize("rate", [0, 0.3])
def test_exploration_scores_are_scikit_learn_s(rate):
    guessed, explored = np.random.default_rng(0).random((2, 50)) < [[rate], [0.4]]
    ((_, row),) = exploration_rows(guessed, explored, "any")
    expected = precision_recall_fscore_support(explored, guessed, average="binary", zero_division=0)
    assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(expected[:3])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (Claim("", 0.5, 0.509), "reproduced"),
        (Claim("", 0.5, 0.46), "close"),
        (Claim("", 0.5, 0.56), "not reproduced"),
        (Claim("", 200, 192), "close"),
        (Claim("", 0.45, 0.451, "below"), "not reproduced"),
        (Claim("", 0, 0.001, "above"), "reproduced"),
        (Claim("", 0.5, np.nan), "not tested"),
    ],
)
def test_verdicts(claim, verdict):
    assert claim.verdict == verdict


@pytest.mark.parametrize("keep", [slice(None), slice(None, None, 4), np.arange(576) % 8 < 5])
def test_the_remedy_admits_the_person(keep):
    fixes = wanderer("a", 0)[keep]
    refused = mobpred.analyse(
        fixes, preset="papers", analyses=["bounds", "estimates", "baselines"], orders=[14]
    )
    assert refused.has("estimates")
    assert not refused.has("accuracy")
    assert "nobody qualifies" in refused["skipped"].set_index("figures").loc["prediction", "reason"]
    remedy = dict(pair.split("=") for pair in refused["people"]["remedy"][0].split())
    assert mobpred.analyse(fixes, preset="papers", analyses="baselines", **remedy).has("accuracy")


def test_location_ids_get_everything_but_the_spatial_steps():
    fixes = wanderer("a", 0)
    towers = fixes.assign(location="tower " + fixes["lat"].round(2).astype(str)).drop(
        columns=["lat", "lon"]
    )
    study = mobpred.analyse(towers, min_days=1)
    assert study["bounds"]["order"].isna().all()
    expected = mobpred.online_accuracy(towers["location"], "markov")
    assert study.scores("next_cell").loc["a", "markov"] == pytest.approx(expected)
    assert study["skipped"]["figures"].tolist() == [
        "comparison",
        "information",
        "groups",
        "trends",
        "measures",
        "samplings",
        "radii",
    ]
    assert "tower" not in re.sub(r'base64,.*?"', "", study.report())


def test_check_ins_too_sparse_for_any_step_still_get_an_estimate():
    rows = (
        trace(np.zeros(60), minutes=2000)
        .assign(venue=list("abc" * 20))
        .drop(columns=["lat", "lon"])
    )
    study = mobpred.analyse(rows)
    assert study["estimates"]["estimate"][0] > 0.9
    assert "as recorded" in " ".join(study.findings())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 3}, "no setting `order`"),
        ({"orders": [40]}, "`orders` cannot be 40"),
        ({"users": [7]}, "in quotes"),
        ({"timezone": "Mars/Olympus"}, "not a time zone"),
        ({"minutes": [5, 5]}, "twice"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(mobpred.MobpredError, match=message):
        Settings.parse(settings)


@pytest.mark.parametrize("name", ["geolife", "geolife-182", "studentlife", "calibration"])
def test_published_tables_open(name):
    study = mobpred.load(ROOT / "results" / "published" / name)
    assert sum(len(table) for table in study.values()) > 100
    assert study.figure(study.figure_names[0]).axes


def test_a_new_name_changes_no_result():
    first, second = (mobpred.analyse(wanderer(user, 0), min_days=2, orders=14) for user in "ab")
    for name in ("exploration", "accuracy", "task_estimates", "habits"):
        pd.testing.assert_frame_equal(
            first[name].drop(columns="user"), second[name].drop(columns="user")
        )
