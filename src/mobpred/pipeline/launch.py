"""Runs the packaged workflow for `mobpred run`, one run at a time."""

import fcntl
import multiprocessing
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mobpred.core.atomic import write_text
from mobpred.core.errors import MobpredError
from mobpred.pipeline.failure import CAUSE_MARK
from mobpred.pipeline.home import WORKFLOW_HOME
from mobpred.pipeline.hosts import with_writable_caches
from mobpred.pipeline.plan import Plan
from mobpred.pipeline.work import WorkFolder
from mobpred.results.folder import OWN_NAMES

PROGRESS = re.compile(r"^(\d+) of (\d+) steps", re.MULTILINE)
POLL_SECONDS = 0.1
FULL_DISK_BYTES = 20 << 20
LINK = "results"
SCHEDULER_FAULTS = {
    r"(?s)sbatch failed\. The error message was '(.*?)'\.\n": "Slurm rejected a job: {}.",
    r"(?i)OUT_OF_MEMORY|oom.kill|exceeded \w+ memory limit": "A job ran out of memory. Raise the "
    "setting `shards`, or ask for more in your profile's `set-resources`.",
    r"SLURM status is: '(?!FAILED)(\w+)": "Slurm ended a job with the status {}.",
    r"(\w+): (?:command )?not found": "The command `{}` was not found.",
    r"(?s)Error submitting jobscript \(exit code (\d+)\)": "The scheduler rejected a job, with code {}.",
}


def launch(
    plan: Plan,
    arguments: list[str],
    say: Callable[[str], None],
    on_progress: Callable[[int, int], None],
) -> None:
    """Run Snakemake with `arguments`. The same call carries on after any interruption."""
    settings, results, work = plan.settings, plan.results, plan.work
    plan.claim()
    with _exclusive(results.marker, say), _exclusive(work.marker, say):
        # Snakemake runs in the working folder, and reaches the results through a link, so that no
        # path of the user's becomes part of a rule.
        (work.path / LINK).unlink(missing_ok=True)
        (work.path / LINK).symlink_to(results.path.resolve())
        inside = settings.anchored().model_copy(update={"results": Path(LINK), "work": Path()})
        write_text(work.path / "settings.json", inside.model_dump_json(indent=1))
        for stale in work.logs.glob("*.log"):
            stale.unlink()
        command = [
            *("--snakefile", str(WORKFLOW_HOME / "Snakefile")),
            *("--configfile", "settings.json"),
            *("--workflow-profile", str(WORKFLOW_HOME / "profiles" / "default")),
            "--nolock",  # its lock outlives a kill, and ours does not
            *(
                f"{LINK}/{word}" if word.split("/")[0] in OWN_NAMES and "." in word else word
                for word in arguments
            ),
        ]
        log_of(work).touch()
        # A fork has mobpred imported already. It also inherits the locks, which so hold even if
        # only this process is killed. But forking is safe on Linux alone.
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        snakemake = context.Process(target=_snakemake, args=(command, work))
        snakemake.start()
        with log_of(work).open(errors="replace") as written:
            while snakemake.is_alive():
                snakemake.join(POLL_SECONDS)
                for done, total in PROGRESS.findall(written.read())[-1:]:
                    on_progress(int(done), int(total))
        if snakemake.exitcode:
            raise MobpredError(_cause(work))


def log_of(work: WorkFolder) -> Path:
    return work.logs / "snakemake.log"


def _snakemake(command: list[str], work: WorkFolder) -> None:
    with log_of(work).open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.stdout, sys.stderr, sys.argv = sys.__stdout__, sys.__stderr__, ["snakemake", *command]
    os.chdir(work.path)
    with_writable_caches(Path(".cache").absolute())
    from snakemake.cli import main

    main(command)


@contextmanager
def _exclusive(path: Path, say: Callable[[str], None]) -> Iterator[None]:
    """A lock that the system frees when its holders end, however they end."""
    with path.open("a") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Another run is using this folder. Waiting for it to end.")
            fcntl.flock(stream, fcntl.LOCK_EX)
        except OSError:  # Lustre and some NFS mounts have no locks
            say(f"{path.parent} cannot be locked, so start no other run on it until this one ends.")
        yield


def _cause(work: WorkFolder) -> str:
    log = log_of(work)
    if shutil.disk_usage(work.path).free < FULL_DISK_BYTES:
        return f"The disk of {work.path} is full. Make room, and the same command will carry on."
    texts = (
        path.read_text(errors="replace") for path in sorted(work.logs.glob("*.log")) if path != log
    )
    if causes := [text.partition(CAUSE_MARK)[2].strip() for text in texts if CAUSE_MARK in text]:
        return "\n".join(dict.fromkeys(causes))
    text = log.read_text(errors="replace")
    for path in set(re.findall(r"[^\s,]*slurm_logs/\S+\.log", text)):
        with suppress(OSError):
            text += (work.path / path[path.find(".snakemake") :]).read_text(errors="replace")
    for pattern, cause in SCHEDULER_FAULTS.items():
        if found := re.search(pattern, text):
            return f"{cause.format(*found.groups())} See {log}."
    if killed := re.search(r"died with <Signals\.(\w+)|exit status 137", text):
        return (
            f"A job was killed ({killed[1] or 'SIGKILL'}), perhaps for lack of memory. See {log}."
        )
    last = re.findall(
        r"^(?:snakemake: error|\w+(?:Error|Exception)| +message: (?!None))\b.*(?:\n(?!\[).+){0,2}",
        text,
        re.MULTILINE,
    )
    return "\n".join(
        [*(text.strip() for text in last[:1]), f"The workflow failed. Its log is {log}."]
    )
