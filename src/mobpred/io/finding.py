"""Finding the input files, and whose they are."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobpred.core.errors import MobpredError
from mobpred.io.conversions import ADVICE, how_to_convert
from mobpred.io.file_errors import UNREADABLE
from mobpred.io.formats import FORMATS, KNOWN_SUFFIXES
from mobpred.io.protocol import InputFile
from mobpred.io.text import open_bytes
from mobpred.io.values.labels import id_from_name

MAX_FILES = 5_000_000


def find_inputs(data: Path, one_person: bool = False) -> list[InputFile]:
    """The files under `data`, by name. In a folder, each file or subfolder is a person."""
    data = Path(os.path.abspath(data.expanduser()))  # noqa: PTH100 (a link keeps its own name)
    if not data.exists():
        raise MobpredError(f"{data}: there is no such file or folder.")
    if not data.is_dir():
        return recognise_files([(str(data), data.name)])
    files = recognise_files(_walk(str(data)))
    if not any(file.format for file in files):
        advice = f" It has {files[0].name}. {how_to_convert(files[0].suffix)}" if files else ""
        raise MobpredError(
            f"{data}: this folder has no file that ends in {KNOWN_SUFFIXES}.{advice}"
        )
    everyone: dict[str, Any] = {"owner": id_from_name(data.name)} if one_person else {}
    return [file._replace(may_skip=len(files) > 1, **everyone) for file in files]


def find_event_files(paths: list[Path]) -> list[InputFile]:
    """Event tables, each given as a file or a folder of them."""
    return [
        file._replace(is_events=True)
        for path in paths
        for file in find_inputs(path)
        if file.format or not path.is_dir()
    ]


def recognise_files(found: list[tuple[str, str]]) -> list[InputFile]:
    """Each file's format, from its path and its name within the input."""
    unknown, known = {}, []
    for path, raw_name in found:
        name = id_from_name(raw_name)
        owner = re.sub(r"(?is)/.*|\.[^./]*(\.gz)?$", "", name)
        unknown[path] = InputFile(path, name, owner)
    for name, each in FORMATS.items():
        for file in each.recognise(list(unknown.values())):
            del unknown[file.path]
            known += [] if file.is_companion else [file._replace(format=name)]
    for file in [f for f in unknown.values() if Path(f.path).is_file() and _is_text_table(f)]:
        unknown[file.path] = file._replace(format="delimited", bytes_per_fix=45, names_people=True)
    return sorted([*known, *unknown.values()])


def _is_text_table(file: InputFile) -> bool:
    """Under any suffix but a backup's: most lines have a time."""
    with suppress(*UNREADABLE), open_bytes(file.path) as stream:
        lines = stream.read(4096).replace(b"\0", b"").splitlines()
        rows = [line for line in lines if re.search(rb"\d:\d\d|\d{9}|\d{4}-\d\d-\d\d", line)]
        is_backup = re.search(r"(?i)(~|\.(bak|old|orig|tmp|log))$", file.name)
        return 2 * len(rows) > len(lines) and not (is_backup or file.suffix in ADVICE)
    return False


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
