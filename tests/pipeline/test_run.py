import csv
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import BIN, INPUTS, ROOT, jobs, mobpred, wanderer

from mobpred import analyse, load

IDS = [
    "007",
    "Åsa",
    "a/b",
    "../x",
    "{x}",
    "=1+1",
    "<b>",
    "Ann",
    "ann",
    'say "hi", ok',
    "'q",
    "$x^{$",
]


def test_a_whole_study_with_awkward_ids_and_paths(tmp_path):
    fixes = pd.concat(
        wanderer(user, seed, days=3 + 3 * (seed % 2)) for seed, user in enumerate(IDS)
    )
    data, out = tmp_path / "my {data} $(x).csv", tmp_path / "my {results} 'here' $(x)"
    fixes.to_csv(data, index=False)
    settings = {"orders": "14,16", "minutes": "15,30", "min_days": "5", "shards": "3"}
    arguments = ["run", data, "--out", out, "--set", *map("=".join, settings.items())]
    printed = " ".join(mobpred(*arguments).stdout.split())

    stored, direct = load(out), analyse(data, orders=[14, 16], minutes=[15, 30], min_days=5)
    assert printed.startswith(" ".join(" ".join(stored.findings()[:2]).split()))
    assert list(stored) == list(direct)
    for name in direct:
        pd.testing.assert_frame_equal(stored[name], direct[name], check_categorical=False, obj=name)
    assert stored["people"]["user"].tolist() == sorted(IDS)
    with (out / "tables" / "people.csv").open(encoding="utf-8") as stream:
        assert "'=1+1" in [row["user"] for row in csv.DictReader(stream)]
    page = (out / "report.html").read_text()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    links = re.findall(r'(?:src|href)="(?!data:|#)(.*?)"', page)
    assert len(links) > 15 and all((out / link).is_file() for link in links)
    files = [path for path in out.rglob("*") if path.is_file()]
    suffixes = {".csv", ".png", ".pdf", ".html", ".json", ".txt", ".bib", ""}
    assert {path.suffix for path in files} == suffixes
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in files)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        data.name,
        out.name,
        f"{out.name}.work",
    ]

    mobpred(*arguments)
    assert jobs(out) == []
    mobpred(*arguments, "--", "combinations/..%2Fx/observed-order14-30min.csv")
    row = (
        (out / "combinations" / "..%2Fx" / "observed-order14-30min.csv").read_text().splitlines()[1]
    )
    assert row in (out / "tables" / "bounds.csv").read_text()


def test_a_failed_job_shows_its_cause(tmp_path):
    done = mobpred(
        "run", INPUTS / "refuse" / "projected_metres.csv", "--out", tmp_path / "out", check=False
    )
    assert done.returncode == 1
    assert re.fullmatch(r"Error: .*projected_metres\.csv: .*projected metres.*\n", done.stderr)


def test_other_files_and_the_input_are_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    data = shutil.copytree(INPUTS / "same", tmp_path / "data")
    for arguments, message in [
        ([tmp_path], "will not overwrite"),
        ([data / "out"], "never written to"),
        ([tmp_path / "out", "--set", f"work={data}/work"], "never written to"),
        ([tmp_path / "out", "--set", f"work={tmp_path}/out/work"], "must lie apart"),
        ([tmp_path / "out", "--set", f"work={tmp_path}/report.html"], "is in use"),
    ]:
        assert message in mobpred("run", data, "--out", *arguments, check=False).stderr
    assert (tmp_path / "report.html").read_text() == "mine"
    assert not (data / "out").exists()


def test_inspect_says_what_was_assumed_and_what_would_help():
    shown = mobpred(
        "inspect", INPUTS / "same" / "longitude_first_empty_fixes.tsv", "--set", "preset=papers"
    ).stdout
    for expected in (
        "no offset are in UTC",
        "position (120 rows)",
        "Åsa",
        "America/Toronto",
        "--set bin_minutes=auto min_coverage=0 min_days=0 silences=infer noise_m=50",
    ):
        assert expected in shown


def test_several_settings_may_follow_one_set_even_before_the_data():
    shown = mobpred(
        "inspect", "--set", "min_days=1", "minutes=30,60", INPUTS / "expected.csv"
    ).stdout
    assert "bounds from 30 min, next cell in 15 min, next place" in shown


def test_help_and_import_load_nothing_slow():
    code = "import sys, mobpred.cli.main; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "expected", "status"),
    [
        (["--lint"], "good condition", 0),
        (["-n", "calibration", "--config", "results={results}"], "build_calibration", 0),
        (["-n", "--config", "order=3"], "no setting `order`", 1),
    ],
)
def test_plain_snakemake(arguments, expected, status, tmp_path):
    command = [BIN / "snakemake", *(each.format(results=tmp_path / "out") for each in arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, expected in done.stdout + done.stderr) == (status, True)
    assert "Traceback" not in done.stderr
