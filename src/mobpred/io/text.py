"""A text file, gzipped or not, as blocks of UTF-8."""

import gzip
from collections.abc import Iterator
from pathlib import Path

BLOCK_BYTES = 4 << 20


def utf8_blocks(path: str, block_bytes: int = BLOCK_BYTES) -> Iterator[bytes]:
    encoding = "utf-8"
    with gzip.open(path) if path.lower().endswith(".gz") else Path(path).open("rb") as stream:
        while block := stream.read(block_bytes):
            if encoding == "utf-8" and block.isascii():
                yield block
                continue
            from bs4.dammit import UnicodeDammit

            while block[-1] > 127 and (more := stream.read(2)):  # end on a whole character
                block += more
            text = UnicodeDammit(block, user_encodings=[encoding, "windows-1252"])
            encoding = text.original_encoding or encoding
            yield (text.unicode_markup or "").encode()
