"""Where a public data set is kept, and fetching it from its publisher."""

import os
import sys
from pathlib import Path
from typing import cast

from mobpred.core.atomic import whole
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.datasets import DATASETS
from mobpred.datasets.protocol import Archive
from mobpred.io.finding import recognise_files
from mobpred.io.stream import stream_tables


def data_home() -> Path:
    return Path(os.environ.get("MOBPRED_DATA", "~/.cache/mobpred")).expanduser().absolute()


def kept_at(dataset: str) -> Path:
    """The unpacked data if it is there, and else where its archive is or will be."""
    folder = data_home() / dataset
    is_unpacked = folder.is_dir() and any(path.is_dir() for path in folder.iterdir())
    return folder if is_unpacked else folder / archive_of(dataset).file_name


def archive_of(dataset: str) -> Archive:
    return cast(Archive, DATASETS[dataset].archive)


def fetch(dataset: str) -> Path:
    """Download the archive, unless the data is there."""
    path, archive = kept_at(dataset), archive_of(dataset)
    advice = "and pass its path: `mobpred run PATH`, or `snakemake --config data=PATH`"
    download(archive.url, archive.sha256, path, archive.terms, advice)
    return path


def download(url: str, sha256: str | None, path: Path, terms: str, advice: str) -> None:
    """Unless the file is there. A failed download leaves nothing behind."""
    if path.exists():
        return
    import pooch

    print(terms, file=sys.stderr)
    try:
        with whole(path) as partial:
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=60)
            pooch.retrieve(url, sha256, partial.name, path.parent, downloader=downloader)
            if not sha256:
                _read_through(partial, path.name)
            os.utime(partial, (0, 0))  # tells it from a file that was put there by hand
    except (OSError, ValueError) as error:
        raise MobpredError(
            f"The download failed: {error}\nTry again, or get the file by hand from {url} {advice}."
        ) from None


def _read_through(path: Path, name: str) -> None:
    """With no checksum, only reading it all shows that it is neither cut short nor a login page."""
    notes = Notes()
    for _ in stream_tables(recognise_files([(str(path), name)]), ReadSettings(), notes):
        pass
    notes.require_fixes(None)
