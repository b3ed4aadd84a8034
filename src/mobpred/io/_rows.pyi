from enum import IntEnum
from typing import Any

class Kind(IntEnum):
    SKIP = 0
    TEXT = 1
    DECIMAL = 2
    UTC_TIME = 3
    LOCAL_TIME = 4

def parse(
    content: bytes, skip_lines: int, separator: int, kinds: bytes
) -> tuple[list[Any], int]: ...
