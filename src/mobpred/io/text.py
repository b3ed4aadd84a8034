"""A text file, gzipped or not, as blocks of UTF-8."""

import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from mobpred.core.errors import MobpredError

BLOCK_BYTES = 4 << 20
MAX_DECODED_BYTES = 8 << 30


def open_bytes(path: str) -> io.BufferedIOBase:
    return gzip.open(path) if path.lower().endswith(".gz") else Path(path).open("rb")


@dataclass
class Text:
    """ASCII needs no decoding, so it is streamed. All that follows it is decoded in one call."""

    path: str
    opener: Callable[[str], io.BufferedIOBase | IO[bytes]] = open_bytes  # or an archive's
    decoded: bytes | None = None

    def blocks(self) -> Iterator[bytes]:
        with self.opener(self.path) as stream:
            blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
            for block in blocks:
                if block.isascii():
                    yield block
                    continue
                is_huge = (
                    self.opener is open_bytes and Path(self.path).stat().st_size > MAX_DECODED_BYTES
                )
                self.decoded = self.decoded or _decode(chain([block], blocks), is_huge)
                for start in range(0, len(self.decoded), BLOCK_BYTES):
                    yield self.decoded[start : start + BLOCK_BYTES]
                return


def _decode(blocks: Iterator[bytes], is_huge: bool) -> bytes:
    from bs4.dammit import UnicodeDammit

    content = b"".join(islice(blocks, 0 if is_huge else MAX_DECODED_BYTES // BLOCK_BYTES))
    if next(blocks, None):
        raise MobpredError(
            f"text that is not plain ASCII may have at most {MAX_DECODED_BYTES >> 30} GiB a file. "
            "Split it, or save it as Parquet."
        )
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return (text.unicode_markup or "").encode()
