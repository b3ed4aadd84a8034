"""The results folder. It holds only what can be shared, and all of it comes from one run.

Results are made elsewhere, and delivered when they are whole. A record says which files came with
which fingerprint, so nothing stale is taken for current, and no file of the user's is removed.
"""

import json
import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mobpred.core.atomic import PARTIAL_SUFFIX, remove, whole, write_text
from mobpred.core.errors import MobpredError

DESCRIPTION, FINDINGS = "tables/study.json", ".findings.txt"
METHODS, BIBLIOGRAPHY = "methods/methods.txt", "methods/references.bib"
OWN_NAMES = ("tables", "figures", "methods", "combinations", "report.html")
PRIVATE_NAMES = ("work", "logs", ".snakemake")  # version 0.1 kept these among the results
RIVALS = {"study": "heatmaps", "heatmaps": "study"}  # targets that write the same files


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.marker, self._record = path, path / ".mobpred", path / ".mobpred.json"

    def claim(self, known_files: Callable[[], dict[str, list[str]]]) -> None:
        """Make the folder, or take over an older one, in which `known_files` are ours by target."""
        is_older = bool(self.leftovers())
        self.path.mkdir(parents=True, exist_ok=True)
        for private in (self.path / name for name in self.leftovers()):
            if private.resolve() != Path(".snakemake").resolve():  # that one is in use
                remove(private)
        if not self._record.exists():
            found = known_files() if is_older else {}
            self._write(
                {target: {"fingerprint": None, "files": files} for target, files in found.items()}
            )
        self.marker.touch()

    def leftovers(self) -> tuple[str, ...]:
        """What an older version may have left here that is not safe to share."""
        return PRIVATE_NAMES if self.marker.exists() and not self._record.exists() else ()

    def holds(self, target: str, fingerprint: str) -> bool:
        is_whole = all((self.path / name).exists() for name in self.files_of(target))
        return self._read().get(target, {}).get("fingerprint") == fingerprint and is_whole

    def files_of(self, target: str) -> list[str]:
        return self._read().get(target, {}).get("files", [])

    def begin(self, study_fingerprint: str, combinations_fingerprint: str) -> None:
        """Remove what a killed run left, and combinations from other data."""
        for folder in (self.path, *(self.path / name for name in OWN_NAMES)):
            for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
                remove(partial)
        if not self.holds("combinations", combinations_fingerprint):
            remove(self.path / "combinations")
        is_behind = not self.holds("study", study_fingerprint)
        self._write(
            self._read()
            | {"combinations": {"fingerprint": combinations_fingerprint}, "is_behind": is_behind}
        )

    def end(self) -> None:
        self._write(self._read() | {"is_behind": False})

    def deliver(self, built: Path, target: str, fingerprint: str) -> None:
        """Put a build's files in place of the earlier ones. study.json goes first, and comes last."""
        new = [str(path.relative_to(built)) for path in built.rglob("*") if path.is_file()]
        new = [name for name in new if Path(name).parts[0] in (*OWN_NAMES, FINDINGS)]
        record = self._read()
        old = self.files_of(target)
        if record.get(rival := RIVALS.get(target, ""), {}).get("fingerprint") != fingerprint:
            old += record.pop(rival, {}).get("files", [])
        if target in RIVALS:
            old += record.pop("redrawn", {}).get("files", [])
        self._write(record | {target: {"fingerprint": None, "files": sorted({*old, *new})}})
        for name in sorted(old, key=lambda name: name != DESCRIPTION):
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)
        for name in sorted(new, key=lambda name: name == DESCRIPTION):
            with whole(self.path / name) as partial:
                shutil.copyfile(built / name, partial)
        self._write(record | {target: {"fingerprint": fingerprint, "files": sorted(new)}})

    def add_redrawn(self, files: list[str]) -> None:
        """Figures in a further format go when the tables that they show are replaced."""
        if self._record.exists():
            delivered = {
                name
                for target in (*RIVALS, "calibration", "leaderboard")
                for name in self.files_of(target)
            }
            further = {*self.files_of("redrawn"), *files} - delivered
            self._write(self._read() | {"redrawn": {"files": sorted(further)}})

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
