"""The proof that mobpred wrote a file: its checksum, noted before the file appears."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

from mobpred.core.atomic import whole


class Ledger:
    """Lines of a checksum, a target and a name. They are only ever added, so a kill loses none."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.parent

    def entries(self) -> list[list[str]]:
        text = self.path.read_text("utf-8", "replace") if self.path.is_file() else ""
        return [parts for line in text.splitlines() if len(parts := line.split(" ", 2)) == 3]

    def names(self, *targets: str) -> set[str]:
        return {name for _, target, name in self.entries() if not targets or target in targets}

    def foreign(self, names: Iterable[str]) -> list[str]:
        """Those that are there, and are the user's own or have been edited."""
        known = {(name, digest) for digest, _, name in self.entries()}
        found = (name for name in sorted(names) if (self.folder / name).exists())
        return [name for name in found if (name, checksum(self.folder / name)) not in known]

    def note(self, files: dict[str, Path], target: str) -> None:
        """By name, the file whose content it has or is about to get."""
        known = self.entries()
        entries = ([checksum(path), target, name] for name, path in files.items())
        with self.path.open("a", encoding="utf-8") as stream:
            stream.writelines(f"\n{' '.join(entry)}" for entry in entries if entry not in known)


def checksum(path: Path) -> str:
    if not path.is_file():
        return "none"
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:24]


def copy_whole(source: Path, path: Path) -> None:
    with whole(path) as partial:
        shutil.copyfile(source, partial)
