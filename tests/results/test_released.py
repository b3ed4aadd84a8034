"""What the released versions wrote and documented keeps working."""

import io
import re
import shutil
import subprocess
import tarfile
from itertools import product

import pandas as pd
import pytest
from support import ROOT, mobpred

from mobpred import load
from mobpred.report.page import render

RELEASED, COMMITS = ROOT / "tests" / "data" / "released", ("7b79b4d", "9ab7389")


def assert_opens_whole(folder):
    study = load(folder)
    assert list(study) == sorted(path.stem for path in (folder / "tables").glob("*.csv"))
    for name, table in study.items():
        stored = pd.read_csv(folder / "tables" / f"{name}.csv", dtype={"user": str})
        numbers = stored.select_dtypes("number").dropna(axis=1, how="all")
        assert set(stored) <= set(table)
        assert table[list(numbers)].to_numpy(float) == pytest.approx(
            numbers.to_numpy(), nan_ok=True
        )
    return study


@pytest.mark.parametrize("folder", [RELEASED, ROOT / "docs"], ids=["released", "current"])
def test_the_tutorial_runs(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (folder / "tutorial.md").read_text(), re.DOTALL)
    exec("\n".join(blocks), {})
    assert (tmp_path / "next_place.pdf").stat().st_size


@pytest.mark.parametrize("pages", ["tutorial", "examples models", "questions"])
def test_the_manual_of_the_last_release_runs(pages, tmp_path, monkeypatch):
    names = [f"docs/{page}.md" for page in pages.split()]
    shown = ["git", "show", *(f"{COMMITS[-1]}:{name}" for name in names)]
    found = subprocess.run(shown, cwd=ROOT, capture_output=True, text=True)
    if found.returncode:
        pytest.skip("this copy has no git history")
    today = "".join((ROOT / name).read_text() for name in names)
    old, new = (
        re.findall(r"```python\n(.*?)```", text, re.DOTALL) for text in (found.stdout, today)
    )
    assert old
    monkeypatch.chdir(tmp_path)
    if old != new:  # other tests run today's
        exec("\n".join(old), {})


def test_a_released_folder_opens_and_redraws(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old")
    study = assert_opens_whole(folder)
    mobpred("draw", folder)
    assert len(list((folder / "figures").glob("*.pdf"))) == len(study.figure_names) > 25
    page = render(study, lambda name: (folder / "figures" / f"{name}.png").read_bytes())
    assert "best possible predictor" in page


@pytest.mark.parametrize(
    ("commit", "name"),
    [
        *product(COMMITS, ["geolife", "geolife-182", "studentlife", "calibration"]),
        (COMMITS[1], "leaderboard"),
    ],
)
def test_the_results_published_with_it_open_and_redraw(commit, name, tmp_path):
    tables = f"results/published/{name}/tables"
    found = subprocess.run(["git", "archive", commit, tables], cwd=ROOT, capture_output=True)
    if found.returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as archive:
        archive.extractall(tmp_path)
    study = assert_opens_whole((tmp_path / tables).parent)
    assert study.figure_names and all(study.figure(each).axes for each in study.figure_names)
