"""Zip files, opened with a guard against bombs."""

import zipfile

from mobpred.core.errors import MobpredError

MAX_RATIO = 200  # indented JSON, the most compressible of real inputs, stays well below it
SMALL_BYTES = 100_000_000


def open_zip(path: str) -> zipfile.ZipFile:
    """The declared sizes can be trusted, because `zipfile` reads no further than they say."""
    archive = zipfile.ZipFile(path)
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    fault = ""
    if unpacked_bytes > max(SMALL_BYTES, MAX_RATIO * archive.start_dir):
        fault = f"it would unpack to over {MAX_RATIO} times its size, as a zip bomb does."
    elif any(member.flag_bits & 1 for member in archive.infolist()):
        fault = "it has a password. Unpack it, and give the folder."
    if fault:
        archive.close()
        raise MobpredError(fault)
    return archive


def visible_names(archive: zipfile.ZipFile) -> list[str]:
    """Without the `._` files that macOS adds."""
    return sorted(
        name
        for name in archive.namelist()
        if "__MACOSX" not in name and not name.rpartition("/")[2].startswith(".")
    )
