"""Only what mobpred wrote is replaced, and nothing private lies among the results."""

import json
import os
import shutil

import pandas as pd
import pytest
from support import ROOT, SMALL, mobpred, wanderer, write_people

from mobpred import MobpredError, analyse, load
from mobpred.pipeline.plan import Plan
from mobpred.results.folder import BIBLIOGRAPHY, DESCRIPTION, ResultsFolder

RELEASED = ROOT / "tests" / "data" / "released"


def write(folder, **files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_rerun_keeps_the_user_s_files_and_edits_even_without_its_record(tmp_path):
    data, out = write_people(tmp_path / "data", "ab"), tmp_path / "proj"
    mobpred("run", data, "--out", out, *SMALL)
    mine = ["logs/a", "work/b", "tables/groups.csv", "combinations/c/d.csv", BIBLIOGRAPHY]
    write(out, **dict.fromkeys(mine, "mine"))
    (out / ".mobpred.json").unlink()
    (data / "a.csv").unlink()
    assert "references.new.bib" in mobpred("run", data, "--out", out, *SMALL).stdout
    assert load(out)["people"]["user"].tolist() == ["b"]
    assert "@article" in (out / "methods" / "references.new.bib").read_text()
    write(tmp_path, **{"arms.csv": "user,arm\nb,1\n"})
    refused = mobpred("run", data, "--out", out, *SMALL, f"groups={tmp_path}/arms.csv", check=False)
    assert "tables/groups.csv, which mobpred will not overwrite" in refused.stderr
    assert "holds another study" in mobpred("draw", RELEASED, "--out", out, check=False).stderr
    assert {(out / name).read_text() for name in mine} == {"mine"}


def test_a_folder_of_version_0_2_is_taken_over_but_for_its_edits(tmp_path):
    names = [BIBLIOGRAPHY, "tables/people.csv", "tables/stale.csv", DESCRIPTION]
    record = json.dumps({"study": {"fingerprint": "old", "files": names}, "is_behind": False})
    out = write(tmp_path / "out", **dict.fromkeys(names, "old"), **{".mobpred.json": record})
    os.utime(out / BIBLIOGRAPHY, (2**31, 2**31))
    built = write(tmp_path / "built", **dict.fromkeys([*names[:2], DESCRIPTION], "new"))
    (folder := ResultsFolder(out)).claim()
    folder.deliver(built, "study", "new")
    assert [(out / name).read_text() for name in names[:2]] == ["old", "new"]
    assert not (out / "tables" / "stale.csv").exists()


def test_a_folder_of_version_0_1_is_left_as_it_is(tmp_path):
    out = write(shutil.copytree(RELEASED, tmp_path / "old"), **{".mobpred": "", "work/a": "x"})
    with pytest.raises(MobpredError, match="will not overwrite"):
        Plan.from_config({"results": out}).claim()
    assert (out / "work" / "a").exists() and len(load(out)) > 20


def test_no_working_folder_lies_inside_a_results_folder(tmp_path):
    def claim(name):
        (plan := Plan.from_config({"results": tmp_path / name})).begin()
        return plan.work.path

    inner = claim("results/mine")
    with pytest.raises(MobpredError, match=r"mine\.work"):
        claim("results")
    shutil.rmtree(inner)
    claim("results")
    assert claim("results/mine") == tmp_path / "results.mine.work"


def test_groups_name_no_place_and_na_is_a_group(tmp_path):
    study = analyse(pd.concat(wanderer(str(n), n, 2) for n in range(4)), analyses="baselines")
    secret = {
        "a": ["55.6761, 12.5683", "55.7012, 12.6001"],
        "b": ["4b5bc7eef964a520", "4ace6c89f964a520"],
        "coarse": ["55.67 12.56", "55.70 12.60"],
        "sexagesimal": ["55°40'N 12°34'E", "55°42'N 12°36'E"],
        "c": [4211, 4212],
        "home_tower": [17, 42],
        "favouriteVenue": ["Cafe Blue", "Gym"],
    }
    plain = {"region": ["EU", "NA"], "age": ["18-25", "65+"], "works_at_home": ["no", "yes"]}
    pd.concat([pd.DataFrame(secret | plain)] * 2, ignore_index=True).to_csv(
        tmp_path / "g.csv", index_label="user"
    )
    found = (
        study.compare_groups(tmp_path / "g.csv").groupby("attribute")[["group", "against"]].first()
    )
    assert found.T.to_dict("list") == plain | {name: ["group 1", "group 2"] for name in secret}
