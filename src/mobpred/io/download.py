"""The two public data sets: where they are kept, and fetching them from their publishers."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from mobpred.errors import MobpredError


class Archive(NamedTuple):
    file_name: str
    url: str
    sha256: str | None
    terms: str


ARCHIVES = {
    "geolife": Archive(
        "Geolife Trajectories 1.3.zip",
        "https://download.microsoft.com/download/F/4/8/F4894AA5-FDBC-481E-9285-D5F8C4C4F039/"
        "Geolife%20Trajectories%201.3.zip",
        "1107c5ac064d0a23c8d021a8736a77e53abc75b227062e6260342c6a8d86bdb6",
        "Geolife (Zheng et al., Microsoft Research) is for non-commercial use only, and may not be "
        "redistributed.",
    ),
    "studentlife": Archive(
        "dataset.tar.bz2",
        "https://studentlife.cs.dartmouth.edu/dataset/dataset.tar.bz2",
        None,  # none is published; bzip2's own checksums catch damage when it is read
        "StudentLife's publishers ask you to cite Wang et al., UbiComp 2014. They give no licence "
        "to redistribute it.",
    ),
}


def kept_at(dataset: str) -> Path:
    """The unpacked data if it is there, and else where its archive is or will be."""
    folder = (
        Path(os.environ.get("MOBPRED_DATA", "~/.cache/mobpred")).expanduser().absolute() / dataset
    )
    is_unpacked = folder.is_dir() and any(path.is_dir() for path in folder.iterdir())
    return folder if is_unpacked else folder / ARCHIVES[dataset].file_name


def fetch(dataset: str) -> Path:
    """Download the archive, unless the data is there. A failed download leaves nothing behind."""
    path, archive = kept_at(dataset), ARCHIVES[dataset]
    if path.exists():
        return path
    import pooch

    print(archive.terms, file=sys.stderr)
    try:
        download = pooch.HTTPDownloader(progressbar=True, timeout=60)
        pooch.retrieve(archive.url, archive.sha256, path.name, path.parent, downloader=download)
    except (OSError, ValueError) as error:
        raise MobpredError(
            f"The download failed: {error}\nTry again, or get the archive by hand from {archive.url} "
            "and pass its path: `mobpred run PATH`, or `snakemake --config data=PATH`."
        ) from None
    return path
