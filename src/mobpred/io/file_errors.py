"""Puts a file's name on whatever goes wrong while it is read."""

import re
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
    """Gives the file notes of its own, which join `notes` once it has been read.

    With `may_skip`, a file that is broken or holds no trace is only listed. A file that a setting
    would make readable is always an error.
    """
    own = Notes()
    try:
        with broken_as_no_trace():
            yield own
    except NotATraceError as error:
        if not may_skip:
            raise MobpredError(f"{path}: {error}") from None
        # Only the first sentence: the rest may quote a path, or a row and so a position.
        notes.skip(f"{name}: {str(error).split('. ')[0].removesuffix('.')}")
    except MobpredError as error:
        raise MobpredError(f"{path}: {error}") from None
    else:
        notes.add_file(name, own)


@contextmanager
def broken_as_no_trace(*library_errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, *library_errors) as error:
        # A full disk or a missing permission says nothing about the file, and may pass.
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise MobpredError(f"cannot be read: {error}") from None
        raise NotATraceError(
            f"cannot be read, as it is damaged or in an unknown layout. {error}"
        ) from None


def not_xml(error: Exception) -> NotATraceError:
    is_cut = re.match("no element found|unclosed|partial", str(error))
    return NotATraceError(f"the XML is {'cut short' if is_cut else 'not well formed'}: {error}.")
