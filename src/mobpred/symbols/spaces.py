"""The locations that a person's codes stand for, and where they are.

A *code* numbers one person's locations in order of first appearance. A *key* is a number, 0 or
more, that means the same location for everyone, whether or not they have been there. Keys tell
where people were, so none may reach a results folder.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd

from mobpred.core.person import Person
from mobpred.symbols.cells import (
    FINEST_ORDER,
    coarsen,
    grid_cells,
    grid_centres,
    healpix_area_m2,
    healpix_cells,
    healpix_centres,
)

NOWHERE = -1
HASHED = 2**62  # keys from here up come from a name, and tell no position by themselves
Positions = tuple[np.ndarray, np.ndarray]  # latitudes and longitudes


class Space(Protocol):
    @property
    def keys(self) -> np.ndarray:
        """By code."""

    @property
    def names(self) -> np.ndarray:
        """By code, what users call each location: the data's id as text, or else the code."""

    def centres(self, keys: np.ndarray) -> Positions:
        """NaN where it is not known."""

    def locate(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The key of the cell that holds each position."""

    def taken(self, codes: np.ndarray) -> Self:
        """Those locations, numbered from 0."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Squares of `size_m`, or else HEALPix cells of an `order`. By code, a position in each."""

    lat: np.ndarray
    lon: np.ndarray
    size_m: int | None = None
    order: int = 0

    @cached_property
    def keys(self) -> np.ndarray:
        return self.locate(self.lat, self.lon)

    @property
    def names(self) -> np.ndarray:
        return np.arange(len(self.lat)).astype(object)

    @property
    def side_m(self) -> float:
        return self.size_m or healpix_area_m2(self.order) ** 0.5

    def centres(self, keys: np.ndarray) -> Positions:
        cells = keys.clip(0) * (keys < HASHED)
        lat, lon = (
            grid_centres(cells, self.size_m) if self.size_m else healpix_centres(cells, self.order)
        )
        return np.where(cells == keys, lat, np.nan), np.where(cells == keys, lon, np.nan)

    def locate(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        return self.around(self.pinpoint(lat, lon))

    def pinpoint(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The slow part of `locate`, which is the same for every HEALPix order."""
        if self.size_m:
            return grid_cells(lat, lon, self.size_m)
        return healpix_cells(lat, lon, FINEST_ORDER)

    def around(self, pinpointed: np.ndarray) -> np.ndarray:
        return pinpointed if self.size_m else coarsen(pinpointed, FINEST_ORDER - self.order)

    def taken(self, codes: np.ndarray) -> Self:
        return replace(self, lat=self.lat[codes], lon=self.lon[codes])


@dataclass(frozen=True, eq=False)
class Places:
    """People share a place if it has the same id or, with no id, was first seen in the same square."""

    keys: np.ndarray
    ids: np.ndarray  # text, or None
    lat: np.ndarray  # NaN if the data has no positions
    lon: np.ndarray
    size_m: int
    unplaced: frozenset[int] = frozenset()  # keys whose position only stands in for an unknown one

    @classmethod
    def first_seen_at(cls, rows: Person, size_m: int) -> Self:
        """From one row for each place."""
        count = len(rows.time_us)
        lat, lon = (rows.lat, rows.lon) if rows.has_positions else np.full((2, count), np.nan)
        keys = grid_cells(lat, lon, size_m) if rows.has_positions else np.arange(count)
        ids = np.full(count, None)
        if rows.location is not None and rows.location_ids is not None:
            has_id = rows.location < len(rows.location_ids)
            ids[has_id] = rows.location_ids.take(rows.location[has_id]).to_pylist()
            keys[has_id] = hashed(ids[has_id])
        later = np.flatnonzero(pd.Index(keys).duplicated())  # two places in one square
        keys[later] = hashed(keys[later] + later)
        unplaced = [] if rows.is_unplaced is None else keys[rows.is_unplaced].tolist()
        return cls(keys, ids, lat, lon, size_m, frozenset(unplaced))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Each key once, as the first part to have it knows it."""
        names = ("keys", "ids", "lat", "lon")
        whole = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        unplaced = frozenset(key for part in parts for key in part.unplaced)
        every = cls(size_m=parts[0].size_m, unplaced=unplaced, **whole)
        return every.taken(~pd.Index(whole["keys"]).duplicated())

    @property
    def names(self) -> np.ndarray:
        return np.where(pd.isna(self.ids), np.arange(len(self.ids)), self.ids)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def codes_of(self, keys: np.ndarray) -> np.ndarray:
        """-1 for a key that is none of these places."""
        return self._index.get_indexer(keys.ravel()).reshape(keys.shape)

    def centres(self, keys: np.ndarray) -> Positions:
        """A place is where it was first seen."""
        codes, (lat, lon) = (
            self.codes_of(keys),
            Cells(self.lat, self.lon, self.size_m).centres(keys),
        )
        lat[codes >= 0], lon[codes >= 0] = self.lat[codes[codes >= 0]], self.lon[codes[codes >= 0]]
        return lat, lon

    def locate(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        return grid_cells(lat, lon, self.size_m)

    def taken(self, codes: np.ndarray) -> Self:
        keys, ids = self.keys[codes], self.ids[codes]
        return replace(self, keys=keys, ids=ids, lat=self.lat[codes], lon=self.lon[codes])


def hashed(names: np.ndarray) -> np.ndarray:
    """The keys of ids."""
    return (pd.util.hash_array(names, categorize=False) % HASHED + HASHED).astype(np.int64)
