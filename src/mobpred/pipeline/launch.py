"""Runs the packaged workflow in a results folder, one run at a time."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mobpred.errors import MobpredError
from mobpred.io.atomic import write_text
from mobpred.pipeline.folder import Folder
from mobpred.pipeline.home import WORKFLOW_HOME
from mobpred.pipeline.job import CAUSE_MARK
from mobpred.settings import Settings

PROGRESS = re.compile(r"^(\d+) of (\d+) steps", re.MULTILINE)
POLL_SECONDS = 0.1
FULL_DISK_BYTES = 20 << 20


def launch(
    settings: Settings,
    folder: Folder,
    arguments: list[str],
    on_wait: Callable[[], None],
    on_progress: Callable[[int, int], None],
) -> None:
    """Run Snakemake with `arguments`. The same call carries on after any interruption."""
    folder.check(settings.input_paths)
    folder.claim()
    with _exclusive(folder.marker, on_wait) as lock:
        # Snakemake runs inside the folder, so no path of the user's becomes part of a rule.
        inside = settings.anchored().model_copy(update={"results": Path()})
        write_text(folder.work / "settings.json", inside.model_dump_json(indent=1))
        for stale in folder.logs.glob("*.log"):
            stale.unlink()
        command: list[str | Path] = [
            *(sys.executable, "-P", "-m", "snakemake"),
            *("--snakefile", WORKFLOW_HOME / "Snakefile"),
            *("--configfile", "work/settings.json"),
            *("--workflow-profile", WORKFLOW_HOME / "profiles" / "default"),
            "--nolock",  # its lock outlives a kill, and ours does not
            *arguments,
        ]
        with (
            log_of(folder).open("wb") as log,
            log_of(folder).open(errors="replace") as written,
            # Snakemake inherits the lock, which so holds even if only this process is killed.
            subprocess.Popen(
                command, cwd=folder.path, stdout=log, stderr=log, pass_fds=[lock]
            ) as snakemake,
        ):
            while snakemake.poll() is None:
                time.sleep(POLL_SECONDS)
                for done, total in PROGRESS.findall(written.read())[-1:]:
                    on_progress(int(done), int(total))
        if snakemake.returncode:
            raise MobpredError(_cause(folder))


def log_of(folder: Folder) -> Path:
    return folder.logs / "snakemake.log"


@contextmanager
def _exclusive(path: Path, on_wait: Callable[[], None]) -> Iterator[int]:
    """A lock that the system frees when its holders end, however they end."""
    import fcntl

    with path.open("a") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(stream, fcntl.LOCK_EX)
        yield stream.fileno()


def _cause(folder: Folder) -> str:
    log = log_of(folder)
    if shutil.disk_usage(folder.path).free < FULL_DISK_BYTES:
        return f"The disk of {folder.path} is full. Make room, and the same command will carry on."
    texts = (
        path.read_text(errors="replace")
        for path in sorted(folder.logs.glob("*.log"))
        if path != log
    )
    if causes := [text.partition(CAUSE_MARK)[2].strip() for text in texts if CAUSE_MARK in text]:
        return "\n".join(dict.fromkeys(causes))
    text = log.read_text(errors="replace")
    if killed := re.search(r"died with <Signals\.(\w+)|exit status 137", text):
        return (
            f"A job was killed ({killed[1] or 'SIGKILL'}), perhaps for lack of memory. See {log}."
        )
    last = re.findall(
        r"^(?:snakemake: error|\w+(?:Error|Exception))\b.*(?:\n(?!\[).+){0,2}", text, re.MULTILINE
    )
    return "\n".join([*last[:1], f"The workflow failed. Its log is {log}."])
