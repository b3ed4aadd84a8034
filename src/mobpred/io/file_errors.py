"""Puts a file's name on whatever goes wrong while it is read."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes

UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    tarfile.TarError,
    pa.ArrowException,
)


@contextmanager
def reading(path: str, name: str, notes: Notes, may_skip: bool) -> Iterator[Notes]:
    """Gives the file notes of its own, which join `notes` once it has been read."""
    own = Notes()
    try:
        yield own
    except NotATraceError as error:
        if not may_skip:
            raise MobpredError(f"{path}: {error}") from None
        # Only the first sentence: the rest may quote the file's first row, and so a position.
        notes.skip(f"{name}: {str(error).split('. ')[0].removesuffix('.')}")
    except MobpredError as error:
        raise MobpredError(f"{path}: {error}") from None
    except UNREADABLE as error:
        raise MobpredError(f"{path}: cannot be read: {error}") from None
    else:
        notes.counts.update(own.counts)
