"""MOBPRED_KILLS=20 makes the full test of crashes: `make crash-test`."""

import os
import random
import resource
import signal
import subprocess
import time

import pandas as pd
import pytest
from support import BIN, SMALL, mobpred, table_bytes, wanderer

KILLS = int(os.environ.get("MOBPRED_KILLS", "2"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The command for a results folder, an undisturbed run's tables, and how long that took."""
    folder = tmp_path_factory.mktemp("faults")
    pd.concat(wanderer(str(seed), seed) for seed in range(8)).to_csv(
        folder / "data.csv", index=False
    )

    def arguments(out):
        return ["run", str(folder / "data.csv"), "--out", str(out), *SMALL, "shards=3"]

    start = time.monotonic()
    mobpred(*arguments(folder / "calm"))
    return arguments, table_bytes(folder / "calm"), time.monotonic() - start


def started(arguments):
    return subprocess.Popen(
        [BIN / "mobpred", *arguments], start_new_session=True, stdout=subprocess.DEVNULL
    )


@pytest.mark.parametrize("seed", range(KILLS))
def test_the_same_command_carries_on_after_a_kill(study, seed, tmp_path):
    arguments, expected, seconds = study
    run = started(arguments(tmp_path / "out"))
    time.sleep(random.Random(seed).uniform(0, 0.9 * seconds))
    # Mostly the whole run dies, as in a power cut. At times only its first process does.
    (os.kill if seed % 4 == 3 else os.killpg)(run.pid, signal.SIGKILL)
    run.wait()
    mobpred(*arguments(tmp_path / "out"))
    assert (tmp_path / "out" / "report.html").read_text().endswith("</html>")
    assert table_bytes(tmp_path / "out") == expected


def test_it_carries_on_after_writing_failed_even_as_two_runs_at_once(study, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    arguments, expected, _ = study
    failed = mobpred(*arguments(tmp_path / "out"), check=False, preexec_fn=limit_files)
    assert "File too large" in failed.stderr
    assert not list(tmp_path.rglob("*.zip"))
    runs = [started(arguments(tmp_path / "out")) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert table_bytes(tmp_path / "out") == expected
