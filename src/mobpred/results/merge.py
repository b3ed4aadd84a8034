"""Joins the shards of a table as text, which needs neither memory nor slow imports."""

import heapq
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from mobpred.core.atomic import whole

FIRST_FIELD = re.compile(rb'"\'?((?:[^"]+|"")*)"')  # without the apostrophe that guards a formula


def merge_sorted(parts: Iterable[Path], path: Path) -> None:
    """Each part has the same header, and is in order of its first column. Ties keep their order."""
    with whole(path) as partial, partial.open("wb") as merged, ExitStack() as stack:
        streams = [stack.enter_context(part.open("rb")) for part in parts]
        merged.writelines({stream.readline() for stream in streams})
        merged.writelines(
            rows for _, rows in heapq.merge(*map(_groups, streams), key=lambda g: g[0])
        )


def _groups(lines: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    for key, rows in groupby(lines, lambda line: FIRST_FIELD.match(line)[1]):  # type: ignore[index]
        yield key.replace(b'""', b'"'), b"".join(rows)
