"""Finding the input files, and whose they are. Light enough to import while planning."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from mobpred.errors import MobpredError

MAX_FILES = 5_000_000
FORMATS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".txt": "delimited",
    ".parquet": "parquet",
    ".geoparquet": "parquet",
    ".pq": "parquet",
    ".gpx": "gpx",
    ".json": "google",
    ".plt": "plt",
    ".zip": "geolife_zip",
    ".bz2": "studentlife_tar",
}
OWNED_FORMATS = {"plt", "gpx", "google", "studentlife", "unknown"}  # these never name their people
STUDENTLIFE_FOLDERS = ("sensing/gps", "sensing/bluetooth", "call_log", "sms")


class InputFile(NamedTuple):
    path: str
    name: str  # relative to the input: what notes and checksums call it
    format: str
    owner: str  # whose rows these are, unless the file says otherwise
    is_events: bool = False

    def may_hold(self, users: list[str] | None) -> bool:
        return users is None or self.format not in OWNED_FORMATS or self.owner in users


def find_inputs(data: Path, one_person: bool = False) -> list[InputFile]:
    """The files under `data`, by name. In a folder, each file or subfolder is a person."""
    data = Path(os.path.abspath(data.expanduser()))  # noqa: PTH100 (a link keeps its own name)
    if not data.exists():
        raise MobpredError(f"{data}: there is no such file or folder.")
    if not data.is_dir():
        return [describe_file(str(data), data.name)]
    for root in (data, data / "dataset"):
        if any(root.glob("sensing/gps/gps_u*.csv")):
            return [
                InputFile(str(path), f"{folder}/{path.name}", "studentlife", path.stem[-3:])
                for folder in STUDENTLIFE_FOLDERS
                for path in sorted(root.glob(f"{folder}/*_u??.csv"))
            ]
    files = sorted(describe_file(path, name) for path, name in _walk(str(data)))
    if any(file.format == "plt" for file in files):  # not Geolife's labels and user guide
        files = [file for file in files if not file.name.endswith(("labels.txt", ".pdf", ".zip"))]
    if all(file.format == "unknown" for file in files):
        raise MobpredError(f"{data}: this folder has no file that ends in {', '.join(FORMATS)}.")
    return [file._replace(owner=_as_id(data.name)) for file in files] if one_person else files


def find_event_files(paths: list[Path]) -> list[InputFile]:
    """Event tables, each given as a file or a folder of them."""
    return [
        file._replace(is_events=True)
        for path in paths
        for file in find_inputs(path)
        if file.format != "unknown" or not path.is_dir()
    ]


def shard_of(user: str, shards: int) -> int:
    """The same on every machine and in every run."""
    return int.from_bytes(hashlib.sha256(user.encode()).digest()[:8]) % shards


def plt_owner(path: str) -> str:
    """The name of the folder above `Trajectory`, or else of the file's own folder."""
    *_, grandparent, parent, _ = ["", "geolife", *path.replace(os.sep, "/").split("/")]
    return grandparent if parent.lower() == "trajectory" else parent


def describe_file(path: str, name: str) -> InputFile:
    name = _as_id(name)
    stem, suffix = os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)  # noqa: PTH122
    kind = FORMATS.get(suffix.lower(), "unknown")
    return InputFile(
        path, name, kind, _as_id(plt_owner(path)) if kind == "plt" else stem.split("/")[0]
    )


def _as_id(file_name: str) -> str:
    """macOS stores Å as two characters, and a file name may hold bytes that are not text."""
    return re.sub(
        r"[\x00-\x1f\ud800-\udfff]", lambda bad: ascii(bad[0])[1:-1], normalize("NFC", file_name)
    )


def _walk(root: str) -> list[tuple[str, str]]:
    """Each visible file's path and relative name. Plain strings, as there may be very many."""
    found: list[tuple[str, str]] = []
    folders, visited = [(root, "")], set()
    while folders:
        folder, prefix = folders.pop()
        if (real := os.path.realpath(folder)) in visited:  # a link back to a folder already read
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            raise MobpredError(f"{folder}: {error.strerror}.") from None
        for entry in entries:
            if entry.name.startswith((".", "~$", "__MACOSX")):
                continue
            if entry.is_dir():
                folders.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                found.append((entry.path, prefix + entry.name))
        if len(found) > MAX_FILES:
            raise MobpredError(f"{root}: a folder may have at most {MAX_FILES:,} files.")
    return found
