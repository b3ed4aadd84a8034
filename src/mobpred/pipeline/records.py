"""The jobs that record what was read."""

from collections.abc import Iterable
from typing import Any

from mobpred.io.files import InputFile
from mobpred.io.shards import load_notes
from mobpred.study.inputs import checksums, notes_table
from mobpred.study.results import write_table


def gather_notes(stores: Iterable[str], users: list[str] | None, path: str) -> None:
    notes = load_notes(stores)
    notes.require_fixes(users)
    write_table("notes", notes_table(notes, users), path)


def checksum_input(files: list[list[Any]], path: str) -> None:
    write_table("inputs", checksums(InputFile(*file) for file, *_ in files), path)
