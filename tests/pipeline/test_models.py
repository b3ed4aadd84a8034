"""Users' own models, groups and periods, through the workflow."""

import re

import pandas as pd
from support import jobs, mobpred, wanderer

from mobpred import analyse, load
from mobpred.pipeline.plan import Plan

MODEL = """
from own_rules import SIGN

class Often:
    def fit(self, people):
        self.people = len(people)

    def predict(self, history):
        assert self.people == 6
        return SIGN * history["place"].value_counts()
"""


def test_a_model_is_fitted_once_scored_in_shards_and_rerun_when_edited(tmp_path, monkeypatch):
    fixes = pd.concat(wanderer(user, seed) for seed, user in enumerate("abcdef"))
    fixes.assign(venue=(100 * fixes["lat"]).round().astype(int).astype(str) + "-secret").to_csv(
        tmp_path / "in.csv"
    )
    (tmp_path / "groups.csv").write_text("id;arm\na;=x\nb;=x\nc;=x\nd;$y$\ne;$y$\n")
    (tmp_path / "own_model.py").write_text(MODEL)
    (tmp_path / "own_rules.py").write_text("SIGN = +1")
    settings = {
        "models": "own_model:Often",
        "split": 0.5,
        "groups": "groups.csv",
        "analyses": "timing",
    }
    monkeypatch.chdir(tmp_path)
    command = [
        "run",
        "in.csv",
        "--out",
        "out",
        "--set",
        "shards=2",
        *(f"{k}={v}" for k, v in settings.items()),
    ]
    assert re.search(
        r"`own_model:Often` does .* our model", " ".join(mobpred(*command).stdout.split())
    )
    assert (jobs("out").count("fit_cohort"), jobs("out").count("analyse_shard")) == (1, 2)
    stored, fresh = load("out"), analyse("in.csv", **settings)
    for name in fresh:
        pd.testing.assert_frame_equal(stored[name], fresh[name], check_categorical=False, obj=name)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "own_model:Often" in page and "Whether groups differ" in page
    for file in (tmp_path / "out" / "tables").iterdir():
        assert "secret" not in file.read_text() and str(tmp_path) not in file.read_text()

    def parts():
        plan = Plan.from_config({"data": "in.csv", **settings})
        return {"study": plan.fingerprints["study"], **plan.shard("study", 0).parts}

    before = parts()
    (tmp_path / "own_rules.py").write_text("SIGN = -1")
    assert [name for name, part in parts().items() if part != before[name]] == [
        "study",
        "comparison",
    ]
    before = parts()
    (tmp_path / "groups.csv").write_text("id,arm\na,x\n")
    assert [name for name, part in parts().items() if part != before[name]] == ["study"]


def test_an_online_model_joins_the_papers_tables():
    study = analyse(wanderer("a", 0), models="sklearn.naive_bayes:BernoulliNB", analyses="best")
    own = study["person_scores"].query("cases == 'all'").set_index("model")["acc_1"]
    for model in ("sklearn.naive_bayes:BernoulliNB", "best", "markov2"):
        assert study.scores("next_place")[model].item() == own[model]
