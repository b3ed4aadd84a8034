"""A study that is saved from Python keeps to the rules of a run."""

import pytest
from support import mobpred as command
from support import table_bytes, write_people

import mobpred

SMALL = {"analyses": "bounds", "orders": 14, "minutes": 60}


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_people(tmp_path / "data", "ab")


def test_it_is_the_folder_that_a_run_writes(data, tmp_path):
    command("run", data, "--out", "run", "--set", *(f"{k}={v}" for k, v in SMALL.items()))
    mobpred.analyse(data, name=mobpred.load("run").settings.name, **SMALL).save("saved")
    run, saved = tmp_path / "run", tmp_path / "saved"
    assert table_bytes(saved) == table_bytes(run)
    assert (saved / "report.html").read_bytes() == (run / "report.html").read_bytes()
    (run / "tables" / "people.csv").write_text("edited")
    with pytest.raises(mobpred.MobpredError, match="will not overwrite"):
        mobpred.load(saved).save(run)
    assert (run / "tables" / "people.csv").read_text() == "edited"


def test_it_keeps_away_from_the_input_and_from_others_files(data, tmp_path):
    study = mobpred.analyse(data, **SMALL)
    (tmp_path / "paper" / "figures").mkdir(parents=True)
    for folder, message in [("data/out", "overlaps the input"), ("paper", "did not make")]:
        with pytest.raises(mobpred.MobpredError, match=message):
            study.save(folder)
    study["people"]["mine"] = 1
    with pytest.raises(mobpred.MobpredError, match="columns of `people`"):
        study.save("out")
    assert not (tmp_path / "out").exists() and not (data / "out").exists()
