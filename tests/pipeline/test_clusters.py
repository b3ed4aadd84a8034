import errno
import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from support import ROOT, SMALL, mobpred, table_bytes, write_people

from mobpred import MobpredError
from mobpred.pipeline import home, hosts, launch
from mobpred.pipeline.plan import Plan

PROFILE_TEXT = (ROOT / "profiles" / "cluster-generic" / "config.yaml").read_text()
PROFILE = yaml.safe_load(PROFILE_TEXT)
# The first job is killed before it starts. The others run at once, so the queue is always empty.
QSUB = """for script; do :; done
if [ -e "$0.used" ]; then sh "$script" >/dev/null 2>&1; fi
echo "$@" >>"$0.used"
echo "$$.server"
"""
PBS = "Id Name User Time S Queue\n---\n12.server job me 00:01 {} batch\n123.server job me 0 R batch"
SGE = "job-ID prior name user state\n-----\n  12 0.5 job me {} 01/02/2024"


def mock(folder, **commands):
    for name, body in commands.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("qstat", "status"),
    [
        (f"echo '{PBS.format('Q')}'", "running"),
        (f"echo '{PBS.format('C')}'", "success"),
        (f"echo '{PBS.replace('12.', '11.')}'", "success"),
        (f"echo '{SGE.format('r')}'", "running"),
        (f"echo '{SGE.format('Eqw')}'", "failed"),
        ("exit 1", "running"),
    ],
)
def test_the_status_command_reads_the_queue(qstat, status, tmp_path):
    command = f"{PROFILE['cluster-generic-status-cmd']} '12.server'"
    assert (
        subprocess.check_output(command, shell=True, text=True, env=mock(tmp_path, qstat=qstat))
        == f"{status}\n"
    )


def test_a_job_that_the_scheduler_kills_is_submitted_again_with_more_memory(tmp_path):
    data, eager = (
        write_people(tmp_path / "data", "ab"),
        ["--latency-wait", 1, "--seconds-between-status-checks", 1],
    )
    mobpred(
        *(
            "run",
            data,
            "--out",
            tmp_path / "my out",
            *SMALL,
            "--profile",
            "cluster-generic",
            "--",
            *eager,
        ),
        env=mock(tmp_path, qsub=QSUB, qstat="", qdel=""),
        timeout=120,
    )
    first, second = map(int, re.findall(r"mem=(\d+)mb", (tmp_path / "qsub.used").read_text()))
    assert second == 2 * first
    assert b'"b"' in table_bytes(tmp_path / "my out")["bounds.csv"]


def test_sge_is_asked_for_three_times_the_resident_memory(tmp_path):
    example = PROFILE_TEXT[PROFILE_TEXT.index("# cluster-generic-submit-cmd") :]
    (command,) = yaml.safe_load(re.sub(r"(?m)^# ", "", example)).values()
    command = command.format(threads=1, resources=SimpleNamespace(mem_mb=900, runtime=30))
    asked = subprocess.check_output(
        command, shell=True, text=True, env=mock(tmp_path, qsub='echo "$@"')
    )
    assert {"h_vmem=2700M", "h_rt=1800"} <= set(asked.split())


def test_reading_asks_for_memory_by_its_input(tmp_path):
    def request(size_bytes):
        with (tmp_path / "all.parquet").open("wb") as stream:
            stream.truncate(size_bytes)
        config = {"data": tmp_path / "all.parquet", "results": tmp_path / "out", "shards": 2}
        return Plan.from_config(config).reading_needs("fixes-0")["mem_mb"]

    assert request(10**7) < 1000 < 4000 < request(10**9)


def test_a_file_system_with_no_locks_is_used_anyway(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    said = []
    with launch._exclusive(tmp_path / "marker", said.append):
        assert "cannot be locked" in said[0]


def test_conda_s_environment_holds_the_pins_and_a_path_with_a_space(tmp_path, monkeypatch):
    checkout = shutil.copytree(ROOT / "envs", tmp_path / "my checkout" / "envs").parent
    (checkout / "envs" / "requirements.txt").write_text("numpy==9.9\n")
    monkeypatch.setattr(home, "WORKFLOW_HOME", checkout)
    described = yaml.safe_load(Path(home.conda_environment(tmp_path)).read_text())
    assert described["dependencies"][-1]["pip"] == [
        "numpy==9.9",
        f"--editable file://{tmp_path}/my%20checkout",
    ]


def test_an_install_under_a_space_with_no_home_and_no_fork(tmp_path):
    (prefix := tmp_path / "my env").symlink_to(sys.prefix)
    (tmp_path / "home").touch()  # nothing can be made inside a file, even by root
    code = (
        "import multiprocessing as m; get = m.get_context; m.get_context = lambda _=None: get('spawn');"
        "from mobpred.cli.main import app; app()"
    )
    data, out = write_people(tmp_path / "data", "a"), tmp_path / "out"
    environment = {name: value for name, value in os.environ.items() if "XDG" not in name}
    done = subprocess.run(
        [prefix / "bin" / "python", "-c", code, "run", data, "--out", out, *SMALL],
        env=environment | {"HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert b'"a"' in table_bytes(out)["bounds.csv"]


@pytest.mark.parametrize(("sacct", "asked"), [("exit 1", "squeue"), ("true", "sacct")])
def test_slurm_with_and_without_accounting(tmp_path, monkeypatch, sacct, asked):
    settings = SimpleNamespace(no_account=False, status_command="sacct")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MobpredError, match="`sbatch` was not found"):
        hosts.prepare_slurm(settings, tmp_path)
    mock(tmp_path, sbatch="", sacct=sacct)
    hosts.prepare_slurm(settings, tmp_path)
    assert settings.status_command == asked


def test_a_launch_inside_a_job_keeps_the_way_to_the_cluster(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_JOB_ID": "1", "SLURM_MEM": "1", "SLURM_CONF": "a"})
    monkeypatch.setattr(sys, "executable", sys.executable)
    hosts.prepare_process(is_main=True)
    assert os.environ == {"SLURM_CONF": "a"}


@pytest.mark.parametrize(
    ("sbatch", "cause"),
    [
        ("echo 'Invalid account' >&2; exit 1", "Slurm rejected a job: Invalid account"),
        ("echo 12", "ran out of memory"),
    ],
)
def test_the_scheduler_s_reason_is_printed(tmp_path, sbatch, cause):
    quiet = dict.fromkeys(["scancel", "sacctmgr", "srun"], "")
    quiet["scontrol"] = "echo MinJobAge = 300"
    slurm = mock(
        tmp_path,
        sbatch=sbatch,
        sacct="exit 1",
        sinfo="echo 'a*'",
        squeue="echo '12|OUT_OF_MEMORY'",
        **quiet,
    )
    eager = [
        "--retries",
        0,
        "--slurm-init-seconds-before-status-checks",
        1,
        "--seconds-between-status-checks",
        1,
    ]
    arguments = [
        write_people(tmp_path / "data", "a"),
        "--out",
        tmp_path / "out",
        *SMALL,
        "--profile",
        "slurm",
    ]
    assert (
        cause in mobpred("run", *arguments, "--", *eager, env=slurm, check=False, timeout=60).stderr
    )
