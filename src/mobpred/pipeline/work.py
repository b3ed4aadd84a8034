"""The working folder: copies of positions, each job's part of the results, and logs."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from mobpred.core.atomic import remove, write_text
from mobpred.core.errors import MobpredError
from mobpred.report.private import is_private_page
from mobpred.results.folder import OWN_NAMES, ResultsFolder, shared_folder_around

OWN_FOLDERS = (
    "demo",
    "stores",
    "parts",
    "shards",
    "fitted",
    "builds",
    "calibration",
    "leaderboard",
)
MARKER = ".mobpred-work"
WARNING = (
    "This folder may hold copies of the input's positions. Do not share it. It is safe to delete.\n"
)


class WorkFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.marker, self.logs = path, path / MARKER, path / "logs"

    def claim(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise MobpredError(
                f"The working folder {self.path} cannot be made: {error.strerror}. Name another in "
                "the setting `work`."
            ) from None
        if not self.marker.exists():
            self.marker.touch()
            (self.path / "README.txt").write_text(WARNING)
            (self.path / ".gitignore").write_text("*\n")
        for name in ("logs", *OWN_FOLDERS):
            (self.path / name).mkdir(mode=0o700, exist_ok=True)

    def keep_only(self, wanted: Collection[Path]) -> None:
        """Remove what other data or settings, or a killed run, left behind."""
        for name in OWN_FOLDERS:
            for path in (self.path / name).iterdir():
                if path not in wanted:
                    remove(path)

    def outdated_mark(self) -> Path:
        """An input that is newer than any output, and so reruns its job even without .snakemake/."""
        self.claim()
        write_text(self.path / "outdated", os.urandom(8).hex())  # Snakemake compares contents too
        return self.path / "outdated"


def require_nothing_private(results: ResultsFolder) -> None:
    """Another study's working folder may have been there before this became a results folder."""
    if marker := next(results.path.rglob(MARKER), None):
        raise MobpredError(
            f"{results.path} would be called safe to share, but it has the working folder "
            f"{marker.parent}, which may hold positions. Delete that folder, which is safe once "
            "its run has ended, or choose another folder for the results."
        )
    if page := next(filter(is_private_page, results.path.rglob("*.htm*")), None):
        raise MobpredError(
            f"{results.path} would be called safe to share, but it has {page}, which shows positions. "
            "Move that page, or choose another folder for the results."
        )


def check_folders(results: ResultsFolder, work: WorkFolder, inputs: Iterable[Path]) -> None:
    """Refuse folders where writing would touch the input, or someone else's files."""
    shared, private = results.path.resolve(), work.path.resolve()
    if shared.exists() and not shared.is_dir():
        raise MobpredError(f"{results.path} is a file. The results need a folder.")
    for path in inputs:
        there = path.expanduser().resolve()
        ours = [private, *(shared / name for name in OWN_NAMES)]
        if (
            shared.is_relative_to(there)
            or private.is_relative_to(there)
            or any(map(there.is_relative_to, ours))
        ):
            raise MobpredError(
                f"The results folder {results.path} or its working folder {work.path} overlaps the "
                f"input {path}, which is never written to. Choose a folder beside it."
            )
    taken = [name for name in OWN_NAMES if (shared / name).exists()]
    if taken and not results.marker.exists():
        raise MobpredError(
            f"{results.path} already has {', '.join(taken)}, which mobpred did not make and will not "
            "overwrite. Choose another folder."
        )
    around = shared_folder_around(private)
    if around or private.is_relative_to(shared) or shared.is_relative_to(private):
        raise MobpredError(
            f"The working folder {work.path} may hold positions, so it must lie apart from the "
            f"results in {around or results.path}. Change the setting `work`."
        )
    if (
        private.exists()
        and not work.marker.exists()
        and (private.is_file() or any(private.iterdir()))
    ):
        raise MobpredError(
            f"{work.path} is in use, so it cannot be the working folder. Name a new or empty folder "
            "in the setting `work`."
        )
