"""What every job does with its errors."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mobpred.core.errors import MobpredError
from mobpred.core.processes import collect_garbage_rarely

CAUSE_MARK = "mobpred: error: "


@contextmanager
def logged(log: str) -> Iterator[None]:
    """End a failed job with its cause, in the log and on screen. Only a bug has a traceback."""
    collect_garbage_rarely()
    try:
        yield
        gc.freeze()  # or Python would search all objects for garbage as it ends
    except Exception as error:
        is_bug = not isinstance(error, MobpredError | OSError | MemoryError)
        cause = (
            f"{error!r}. This is a bug in mobpred: {log} has the traceback." if is_bug else error
        )
        with suppress(OSError):  # the disk may be full
            details = traceback.format_exc() if is_bug else ""
            Path(log).write_text(f"{details}{CAUSE_MARK}{cause}\n", "utf-8", "backslashreplace")
        sys.exit(f"{CAUSE_MARK}{cause}")
