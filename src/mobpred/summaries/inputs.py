"""The record of what was read: notes and checksums."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mobpred.core.notes import CODES, UNIT_OF_KIND, Notes
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, LARGE_COUNT, TEXT, columns
from mobpred.io.protocol import InputFile

RECORDS = {
    "notes": columns(kind=LABEL, note=TEXT, count=LARGE_COUNT, code=LABEL),
    "inputs": columns(name=TEXT, files=COUNT, bytes=LARGE_COUNT, sha256=TEXT),
    "skipped": columns(figures=TEXT, reason=TEXT),
}


def notes_table(notes: Notes, wanted: list[str] | None) -> pd.DataFrame:
    """The notes, and the people who were asked for but have no fixes."""
    absent = [user for user in sorted(wanted or []) if ("found", user) not in notes.counts]
    rows = [row for row in notes.rows() if row["kind"] != "found"]
    rows += [{"kind": "absent", "note": f"user {user}", "count": 1} for user in absent]
    table = pd.DataFrame(sorted(rows, key=lambda row: list(UNIT_OF_KIND).index(str(row["kind"]))))
    return table.assign(code=table["note"].map(CODES))


def checksums(files: Iterable[InputFile]) -> pd.DataFrame:
    """A file's SHA-256, or for a person's folder, that of its files' checksums joined in order."""
    found: dict[str, list[tuple[int, str]]] = {}
    for file in sorted((f for f in files if f.format), key=lambda file: file.name):
        with Path(file.path).open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            found.setdefault(file.owner if "/" in file.name else file.name, []).append(
                (stream.tell(), digest)
            )
    rows = []
    for name, own in sorted(found.items()):
        sizes, digests = zip(*own, strict=True)
        digest = (
            digests[0] if len(own) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
        )
        rows.append({"name": name, "files": len(own), "bytes": sum(sizes), "sha256": digest})
    return pd.DataFrame(rows)
