"""What Snakemake and its plugins need to be told about the machine that they run on."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobpred.core.atomic import write_text
from mobpred.core.errors import MobpredError

SLURM_ADDRESSES = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS")


def prepare_process(is_main: bool) -> None:
    """For the Snakefile, before any job starts."""
    if Path(sys.executable).exists():  # Snakemake puts it into shell commands as it stands
        sys.executable = shlex.quote(sys.executable)
    if is_main and "SLURM_JOB_ID" in os.environ:
        # Inside a job, the plugin would remove them all, and so lose the way to the cluster.
        for name in [name for name in os.environ if name.startswith("SLURM_")]:
            if name not in SLURM_ADDRESSES:
                del os.environ[name]


def prepare_slurm(executor_settings: Any, work: Path) -> None:
    if not hasattr(executor_settings, "no_account"):
        return  # another executor
    if not shutil.which("sbatch"):
        raise MobpredError("Slurm is not on this machine: `sbatch` was not found.")
    # Without accounting, the plugin would wait for ever for `sacct` to list the jobs.
    asked = shutil.which("sacct") and subprocess.run(["sacct", "-Xn"], capture_output=True)
    if not asked or asked.returncode or b"disabled" in asked.stderr:
        executor_settings.status_command = "squeue"
    # In each job it calls `srun` without SLURM_CONF, so a script of that name puts it back.
    if (conf := os.environ.get("SLURM_CONF")) and (srun := shutil.which("srun")):
        call = shlex.join(["env", f"SLURM_CONF={conf}", srun])
        write_text(script := work.absolute() / "bin" / "srun", f'#!/bin/sh\nexec {call} "$@"\n')
        script.chmod(0o700)
        os.environ["PATH"] = f"{script.parent}{os.pathsep}{os.environ['PATH']}"


def with_writable_caches(spare: Path) -> None:
    """On a cluster the home folder may be read-only, or missing."""
    for variable, usual in (("XDG_CACHE_HOME", "~/.cache"), ("MPLCONFIGDIR", "~/.config")):
        folder = Path(os.environ.get(variable) or usual).expanduser()
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            os.environ[variable] = str(spare)
