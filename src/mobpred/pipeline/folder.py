"""The results folder: what goes where, and keeping out of what is not ours."""

from collections.abc import Collection, Iterable
from pathlib import Path

from mobpred.errors import MobpredError
from mobpred.io.atomic import PARTIAL_SUFFIX
from mobpred.study.analyses import ANALYSES
from mobpred.study.summaries import SUMMARIES

OWN_NAMES = ("tables", "figures", "combinations", "logs", "work", "report.html")
ALL_TABLES = {*SUMMARIES, *(table for analysis in ANALYSES.values() for table in analysis.tables)}
WARNING = (
    "This folder holds copies of the input's positions. Do not share it. It is safe to delete.\n"
)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.marker = path / ".mobpred"
        self.logs, self.work = path / "logs", path / "work"
        self.downloaded, self.findings = self.work / "downloaded", self.work / "findings.txt"
        self.demo_fixes, self.demo_events = (
            self.work / f"demo_{n}.parquet" for n in ("fixes", "events")
        )

    def store(self, batch: str) -> str:
        return str(self.work / "stores" / f"{batch}.zip")

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse a folder where writing would touch the input, or someone else's files."""
        here = self.path.resolve()
        if here.exists() and not here.is_dir():
            raise MobpredError(f"{self.path} is a file. The results need a folder.")
        for path in inputs:
            there = path.expanduser().resolve()
            if here.is_relative_to(there) or any(there.is_relative_to(here / n) for n in OWN_NAMES):
                raise MobpredError(
                    f"The results folder {self.path} overlaps the input {path}, which is never "
                    "written to. Choose a folder beside it."
                )
        taken = [name for name in OWN_NAMES if (here / name).exists()]
        if taken and not self.marker.exists():
            raise MobpredError(
                f"{self.path} already has {', '.join(taken)}, which mobpred did not make and will not "
                "overwrite. Choose another folder."
            )

    def claim(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self.marker.touch()
        self.logs.mkdir(exist_ok=True)
        self.work.mkdir(mode=0o700, exist_ok=True)
        for name, text in [("README.txt", WARNING), (".gitignore", "*\n")]:
            (self.work / name).write_text(text)

    def prepare(self, tables: Collection[str], batches: Collection[str]) -> None:
        """Claim the folder, and remove what a killed run or earlier settings left in it."""
        self.claim()
        partial = f".*{PARTIAL_SUFFIX}"
        stale = [
            *self.path.glob(partial),
            *(f for n in OWN_NAMES for f in (self.path / n).rglob(partial)),
        ]
        stale += [file for file in (self.work / "stores").glob("*.zip") if file.stem not in batches]
        stale += [self.path / "tables" / f"{name}.csv" for name in ALL_TABLES if name not in tables]
        for file in stale:
            file.unlink(missing_ok=True)
