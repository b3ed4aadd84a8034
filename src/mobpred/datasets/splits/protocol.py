"""What mobpred knows about a public split."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mobpred.datasets.download import data_home, download

PART = "part"  # the column that marks rows `train` and `test`
# Every row is a visit, and the times are local already.
SETTINGS = {"split": PART, "repeats": "keep", "timezone": "UTC"}
TERMS = "These files derive from Geolife, Foursquare (Yang et al. 2015) or HuMob. Do not redistribute them."


class Published(NamedTuple):
    model: str
    known: str
    acc_1: float
    acc_5: float | None = None
    acc_10: float | None = None
    note: str = ""


class PublicSplit(NamedTuple):
    title: str
    folder: str  # under $MOBPRED_DATA
    address: str  # of the repository's files, at a fixed commit
    files: Mapping[str, str]  # each path, and its SHA-256
    read: Callable[[list[Path]], pd.DataFrame]
    published: tuple[Published, ...]
    has_ends: bool = False
    catch_all: str | None = None  # an id that stands for every place not seen in training
    # For a test period that is forecast whole: by method, the `user`, `time`, `lat` and `lon` guessed.
    rivals: Callable[[list[Path]], dict[str, pd.DataFrame]] | None = None
    settings: Mapping[str, Any] = SETTINGS

    @property
    def knowns(self) -> list[str]:
        if self.rivals:
            return ["next_arrival"]
        return ["arrival", *["departure"] * self.has_ends, "next_arrival"]

    @property
    def paths(self) -> list[Path]:
        return [data_home() / self.folder / name for name in self.files]

    def fetch(self) -> None:
        for (name, sha256), path in zip(self.files.items(), self.paths, strict=True):
            download(f"{self.address}/{name}", sha256, path, TERMS, f"and save it as {path}")

    def rows(self) -> pd.DataFrame:
        """One row a visit, in order, with the column PART."""
        self.fetch()
        return self.read(self.paths)
