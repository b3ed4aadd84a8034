"""Whatever happened before, a finished run gives the tables of a fresh one."""

import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from support import BIN, ROOT, SMALL, jobs, mobpred, table_bytes, write_people

from mobpred import MobpredError, analyse, load
from mobpred.analyses import ALWAYS, USUAL
from mobpred.pipeline import fingerprints
from mobpred.pipeline.plan import Plan
from mobpred.results.folder import ResultsFolder

PLACES = ["--set", "analyses=baselines", "min_days=2", "shards=2"]


@pytest.fixture
def data(tmp_path):
    return write_people(tmp_path / "data")


def test_without_snakemake_s_memory_a_change_still_counts(data, tmp_path):
    out = tmp_path / "out"
    mobpred("run", data, "--out", out, *PLACES)
    shutil.rmtree(tmp_path / "out.work" / ".snakemake")
    mobpred("run", data, "--out", out, *PLACES, "cell_m=5000")
    assert set(load(out)["accuracy"]["cell_m"].dropna()) == {5000}

    shutil.rmtree(tmp_path / "out.work" / ".snakemake")
    (data / "a.csv").unlink()
    mobpred("run", data, "--out", out, *PLACES, "cell_m=5000", "--", "tables/accuracy.csv")
    assert jobs(out).count("analyse_shard") == 1
    stored, fresh = load(out), analyse(data, analyses="baselines", min_days=2, cell_m=5000)
    for name in fresh:
        pd.testing.assert_frame_equal(stored[name], fresh[name], check_categorical=False, obj=name)

    shutil.rmtree(tmp_path / "out.work")  # which is safe to delete
    mobpred("run", data, "--out", out, *PLACES, "cell_m=5000")
    assert jobs(out) == []


def test_a_removed_person_and_other_settings_leave_nothing_behind(data, tmp_path):
    out, target = tmp_path / "out", "combinations/a/observed-order14-30min.csv"
    mobpred("run", data, "--out", out, *PLACES, "--", "all", target)
    assert (out / target).exists()
    (out / "figures" / "mine.png").write_text("mine")
    (data / "a.csv").unlink()
    mobpred("run", data, "--out", out, *SMALL, "--", "heatmaps")
    assert not (out / target).exists()
    assert sorted(table_bytes(out)) == [
        "bounds.csv",
        "convergence.csv",
        "heatmaps.csv",
        "notes.csv",
    ]
    assert {path.stem[:4] for path in (out / "figures").iterdir()} == {"heat", "mine"}
    for attempt in (["draw", out], ["run", data, "--out", out, "--", target]):
        assert re.search("unfinished|no user a", mobpred(*attempt, check=False).stderr)


def test_a_rerun_that_is_killed_or_fails_says_so_and_loses_nothing(data, tmp_path):
    out = tmp_path / "out"
    mobpred("run", data, "--out", out, *PLACES)
    before = table_bytes(out)
    command = [BIN / "mobpred", "run", data, "--out", out, *PLACES, "cell_m=5000"]
    with subprocess.Popen(command, start_new_session=True) as rerun:
        while (
            rerun.poll() is None and '"is_behind": true' not in (out / ".mobpred.json").read_text()
        ):
            time.sleep(0.01)
        os.killpg(rerun.pid, signal.SIGKILL)
    with pytest.warns(UserWarning, match="unfinished"):
        assert load(out).settings.cell_m[0] == 50
    (data / "b.csv").write_text("time,lat,lon\n2024-01-01 08:00,500000,4000000\n")
    assert "b.csv" in mobpred("run", data, "--out", out, *PLACES, check=False).stderr
    assert table_bytes(out) == before


def test_a_delivery_that_is_cut_short_leaves_an_unfinished_folder(tmp_path, monkeypatch):
    folder, built = ResultsFolder(tmp_path / "out"), ROOT / "tests" / "data" / "released"
    folder.claim()
    folder.deliver(built, "study", "first")
    assert len(load(folder.path)) > 20
    copies = iter([shutil.copyfile] * 5)
    monkeypatch.setattr(shutil, "copyfile", lambda *paths: next(copies)(*paths))
    with pytest.raises((StopIteration, RuntimeError)):
        folder.deliver(built, "study", "second")
    assert not folder.holds("study", "first") and not folder.holds("study", "second")
    with pytest.raises(MobpredError, match="unfinished"):
        load(folder.path)


def parts(data, **settings):
    plan = Plan.from_config({"data": data, "results": data.parent / "out", "shards": 2, **settings})
    return {
        (name, shard): part
        for shard in plan.shards
        for name, part in plan.shard("study", shard).parts.items()
    }


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"window_minutes": 10}, {"regression"}),
        ({"seed": 1}, {"regression", "estimates"}),
        ({"scorecard": "smith"}, set()),
        ({"timezone": "Asia/Tokyo"}, {ALWAYS, *USUAL}),
    ],
)
def test_a_setting_reruns_the_analyses_that_use_it(data, change, redone):
    before, after = parts(data), parts(data, **change)
    assert {name for (name, _), part in after.items() if part not in before.values()} == redone


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("io/formats/__init__.py", {"io", "analyses", "report"}),
        ("entropy/_matches.pyx", {"analyses", "report"}),
        ("predictors/weights.json", {"analyses", "report"}),
        ("report/page.html", {"report"}),
        ("cli/main.py", set()),
    ],
)
def test_an_edit_changes_the_fingerprint_of_all_that_could_run_it(
    edited, affected, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        fingerprints, "PACKAGE", shutil.copytree(fingerprints.PACKAGE, tmp_path / "copy")
    )
    monkeypatch.setattr(fingerprints, "_files_of", fingerprints._files_of.__wrapped__)
    before = {layer: fingerprints.code_up_to(layer) for layer in ("io", "analyses", "report")}
    with (tmp_path / "copy" / edited).open("a") as stream:
        stream.write("\n")
    assert {
        layer for layer in before if fingerprints.code_up_to(layer) != before[layer]
    } == affected
