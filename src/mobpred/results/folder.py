"""The results folder. It holds only what can be shared, and all of it comes from one run.

Results are made elsewhere, and delivered when they are whole. A record says which files came with
which fingerprint, so nothing stale is taken for current. A ledger shows which files are as mobpred
wrote them, and no others are replaced or removed.
"""

import json
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobpred.core.atomic import PARTIAL_PATTERN, remove, write_text
from mobpred.core.errors import MobpredError
from mobpred.results.ledger import Ledger, copy_whole

DESCRIPTION, FINDINGS = "tables/study.json", ".findings.txt"
METHODS, BIBLIOGRAPHY = "methods/methods.txt", "methods/references.bib"
OWN_NAMES = ("tables", "figures", "methods", "combinations", "report.html")
MARKER, REDRAWN = ".mobpred", "redrawn"
RIVALS = {"study": "heatmaps", "heatmaps": "study"}  # targets that write the same files


def shared_folder_around(
    path: Path, is_shared: Callable[["ResultsFolder"], bool] = lambda folder: folder.holds_a_study
) -> Path | None:
    """The outermost results folder that `path` lies in."""
    outer = reversed(path.resolve().parents)
    return next((folder for folder in outer if is_shared(ResultsFolder(folder))), None)


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.marker, self._record = path, path / MARKER, path / ".mobpred.json"
        self._ledger = Ledger(self.marker)

    @property
    def holds_a_study(self) -> bool:
        """Finished or not. A folder that was only drawn into has the marker alone."""
        return self.marker.is_file() and any(
            map(Path.exists, [self._record, self.path / DESCRIPTION])
        )

    @property
    def has_record(self) -> bool:
        return self._record.exists() or bool(self._ledger.entries())

    def claim(self) -> None:
        """Version 0.2 listed its files with no checksums, so there their times show any edit."""
        self.path.mkdir(parents=True, exist_ok=True)
        self.marker.touch()
        if self._ledger.entries():
            return
        last = self.path / DESCRIPTION
        for target in (name for name, entry in self._read().items() if isinstance(entry, dict)):
            files = {n: self.path / n for n in self.files_of(target) if (self.path / n).exists()}
            if target == "study" and last.exists():
                until = last.stat().st_mtime  # Snakemake touches its own outputs a little later
                slack = {name: 0 if name.startswith("methods/") else 60 for name in files}
                files = {n: p for n, p in files.items() if p.stat().st_mtime <= until + slack[n]}
            if target == "combinations":  # which it did not list
                found = self.path.glob("combinations/*/*-order*-*min.csv")
                files = {str(path.relative_to(self.path)): path for path in found}
            self._ledger.note(files, target)

    def require_free(self, names: Iterable[str]) -> None:
        if taken := self._ledger.foreign(names):
            more = f" and {len(taken) - 1} more files" * (len(taken) > 1)
            raise MobpredError(
                f"{self.path} has {taken[0]}{more}, which mobpred will not overwrite, as it cannot "
                "show that it wrote what is there now. Move that away, or choose another folder."
            )

    def is_users_own(self, name: str) -> bool:
        """Whether mobpred has delivered files here, but never one of this name."""
        written = {*self._ledger.names(), *self.files_of("study")}
        return DESCRIPTION in self._ledger.names() and name not in written

    def holds(self, target: str, fingerprint: str) -> bool:
        is_whole = all((self.path / name).exists() for name in self.files_of(target))
        return self._read().get(target, {}).get("fingerprint") == fingerprint and is_whole

    def files_of(self, target: str) -> list[str]:
        return self._read().get(target, {}).get("files", [])

    def begin(self, study_fingerprint: str, combinations_fingerprint: str) -> None:
        """Remove what a killed run left, and combinations from other data."""
        for folder in (self.path, *(self.path / name for name in OWN_NAMES)):
            for partial in folder.glob(PARTIAL_PATTERN):
                remove(partial)
        if not self.holds("combinations", combinations_fingerprint):
            self._remove(self._ledger.names("combinations"))
        is_behind = not self.holds("study", study_fingerprint)
        self._write(
            self._read()
            | {"combinations": {"fingerprint": combinations_fingerprint}, "is_behind": is_behind}
        )

    def end(self) -> None:
        self._write(self._read() | {"is_behind": False})

    def deliver(self, built: Path, target: str, fingerprint: str) -> None:
        """Put a build's files in place of the earlier ones. study.json goes first, and comes last."""
        new = {str(path.relative_to(built)): path for path in built.rglob("*") if path.is_file()}
        new = {name: new[name] for name in new if Path(name).parts[0] in (*OWN_NAMES, FINDINGS)}
        self._ledger.note(new, target)
        for name in self._ledger.foreign(new.keys() & {METHODS, BIBLIOGRAPHY}):
            new[name.replace(".", ".new.")] = new.pop(name)  # users are meant to adapt these
        self._ledger.note(new, target)
        self.require_free(new)
        record, replaced = self._read(), [target, *[REDRAWN] * (target in RIVALS)]
        kept = set()
        if record.get(rival := RIVALS.get(target, ""), {}).get("fingerprint") == fingerprint:
            kept = set(self.files_of(rival))
        elif rival:
            replaced.append(rival)
            record.pop(rival, None)
        kept |= self._ledger.names("calibration", "leaderboard") if rival else set()
        self._write(record | {target: {"fingerprint": None}})
        self._remove(self._ledger.names(*replaced) - kept)
        for name in sorted(new, key=lambda name: name == DESCRIPTION):
            copy_whole(new[name], self.path / name)
        self._write(record | {target: {"fingerprint": fingerprint, "files": sorted(new)}})

    def add(self, files: dict[str, Path], target: str) -> None:
        """Copy in single files, by name."""
        self.claim()
        self._ledger.note(files, target)
        self.require_free(files)
        for name, source in files.items():
            copy_whole(source, self.path / name)

    def _remove(self, names: set[str]) -> None:
        own = names - {*self._ledger.foreign(names)}
        for path in (self.path / n for n in sorted(own, key=lambda name: name != DESCRIPTION)):
            if path.resolve().is_relative_to(self.path.resolve()):
                path.unlink(missing_ok=True)
                with suppress(OSError):  # unless it is empty
                    path.parent.rmdir()

    def require_finished(self) -> None:
        carry_on = "Run the whole study again, and it will carry on where it stopped."
        if self.marker.exists() and not (self.path / DESCRIPTION).exists():
            raise MobpredError(f"The study in {self.path} is unfinished. {carry_on}")
        if self._read().get("is_behind"):
            warnings.warn(
                f"The last run on {self.path} is unfinished, so these are the tables and the settings "
                f"of the run before it. {carry_on}",
                stacklevel=4,
            )

    def _read(self) -> dict[str, Any]:
        try:
            return json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            return {}

    def _write(self, record: dict[str, Any]) -> None:
        write_text(self._record, json.dumps(record, indent=1) + "\n")
