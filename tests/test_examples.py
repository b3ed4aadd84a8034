"""The examples in the manual run, and what it says of their results is true."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from typer.testing import CliRunner

import mobpred
from mobpred.cli.main import app
from mobpred.synthetic.devices import recorded
from mobpred.synthetic.lives import invented_life

PAGE = (ROOT / "docs" / "examples.md").read_text()
STUDIES = {"fixes.csv": "gps", "checkins.csv": "checkins", "stays.csv": "stays"}


def blocks(language, page="examples"):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The page's variables, and the folder that it ran in."""
    names = {"folder": tmp_path_factory.mktemp("examples")}
    with chdir(names["folder"]):
        exec("\n".join(blocks("python")), names)
    return names


def ceiling(study, user):
    return study["task_estimates"].query("task == 'next_place'").set_index("user").loc[user]


def assert_quoted(scores, *models):
    for model in models:
        assert re.search(rf"`{model}`\s+scores\s+{scores[model]:.2f}", PAGE)


def test_the_files_begin_as_shown(made):
    for name, shown in zip(STUDIES, blocks("csv"), strict=True):
        assert (made["folder"] / name).read_text().startswith(shown)


def test_the_commands_choose_the_same_settings_as_the_python(made, monkeypatch):
    chosen = []
    monkeypatch.chdir(made["folder"])
    monkeypatch.setattr("mobpred.cli.run.run_study", lambda settings, *_: chosen.append(settings))
    for command, (name, study) in zip(blocks("sh"), STUDIES.items(), strict=True):
        assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
        settings = chosen.pop()
        assert Path(settings.data).name == name
        assert settings.portable() | {"analyses": None, "name": None} == (
            made[study].settings.portable() | {"analyses": None, "name": None}
        )


def test_gps_fixes(made):
    cell, place = (made["gps"].scores(task).loc["ann"] for task in ("next_cell", "next_place"))
    assert_quoted(cell, "markov")
    assert_quoted(place, "markov", "toploc")
    assert round(cell["stationary"], 2) == round(cell["markov"], 2)
    assert made["gps"]["places"]["places"].tolist() == [3]
    ann = ceiling(made["gps"], "ann")
    assert ann["low"] < 2 / 2.3 < ann["high"]


def test_check_ins(made):
    study = made["checkins"]
    bo, cy = ceiling(study, "bo"), ceiling(study, "cy")
    assert bo["samples"] == 1000
    assert bo["estimate"] == pytest.approx(0.6, abs=0.03)
    assert cy["high"] - cy["low"] > 0.5
    assert set(study["accuracy"]["user"]) == {"bo", "cy"}
    assert set(study["accuracy"]["task"]) == {"next_place"}
    assert "visits" in study["people"].set_index("user").loc["di", "reason"]


def test_stays(made):
    scores, eve = made["stays"].scores("next_place").loc["eve"], ceiling(made["stays"], "eve")
    assert_quoted(scores, "markov")
    assert scores["markov"] == pytest.approx(12 / 14, abs=0.02)
    assert 0.9 < scores["best"] < eve["estimate"]
    assert eve["estimate"] == pytest.approx(1, abs=0.02)


def test_the_page_on_models_leads_to_a_comparison_in_under_20_lines(made):
    first, forecast = blocks("python", "models")
    with chdir(made["folder"]):
        exec(first + forecast, names := {})
    scores = names["result"].scores
    assert len(first.splitlines()) < 20
    assert scores.index.tolist() == ["SameHour", "LogisticRegression", "markov", "best"]
    assert scores["acc_1"].tolist() == pytest.approx([0.6] * 4, abs=0.08)  # the true ceiling


def test_the_page_on_groups_finds_its_planted_difference():
    exec(*blocks("python", "questions"), names := {})
    row = names["study"]["groups"].query("measure == 'ceiling'").iloc[0]
    assert row["group"] == "restless" and row["low"] < -0.1 < row["high"] < 0


def test_the_page_on_measures_goes_from_files_to_a_correlation_in_under_15_lines(tmp_path):
    (tmp_path / "gps").mkdir()
    lives = {f"{number:02}": invented_life(number, 14) for number in range(8)}
    for user, life in lives.items():
        recorded(life, "ten_minutes").to_csv(tmp_path / "gps" / f"{user}.csv", index=False)
    away = [
        np.sum((life.leave_minute - life.arrive_minute)[life.place > 0]) for life in lives.values()
    ]
    pd.DataFrame({"user": list(lives), "wellbeing": away}).to_csv(
        tmp_path / "survey.csv", index=False
    )
    (example,) = blocks("python", "measures")
    with chdir(tmp_path):
        exec(example, names := {})
    table, saved = names["table"], mobpred.load(tmp_path / "results" / "measures")
    assert len(example.splitlines()) < 15 and (tmp_path / "weekly.pdf").stat().st_size
    assert len(table) == 8 and table["home_share"].corr(table["wellbeing"]) < -0.8
    assert saved["groups"]["correlation"].count() and list(saved) == list(names["study"])
    for name, rows in saved.items():
        pd.testing.assert_frame_equal(rows, names["study"][name], check_categorical=False)
