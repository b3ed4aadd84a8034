"""Evidence from other people's training visits, so that a place can be named before it is visited.

A person's own visits are always taken out of the counts. Otherwise a training step would be told
of its own future.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from mobpred.core.clock import wall_clock
from mobpred.predictors.evidence.protocol import Features, Opinion, Options
from mobpred.predictors.task import Task
from mobpred.symbols.earth import RADIUS_M, unit_vectors
from mobpred.symbols.spaces import Places

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOURS = 24
NEAR_M = 200
PROPOSALS = 20
FEW_ROWS = 16  # as for the hours, whose rows are long and so slow to search
QUARTILES = (0.25, 0.5, 0.75)


class Crowd:
    """Places that were visited in training are numbered from 0 to `size` - 1."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.places = Places.joined(
            [cast(Places, each.space).taken(each.codes[each.is_training]) for each in tasks]
        )
        self.size = len(self.places.keys)
        self.context = {
            name: _levels(np.concatenate([each.context[name][each.is_training] for each in tasks]))
            for name in tasks[0].context
        }
        has_positions = np.isfinite(self.places.lat).all()
        self.points = unit_vectors(self.places.lat, self.places.lon) if has_positions else None
        own = [self.counts_of(task) for task in tasks]
        self.counts = {kind: self.table([each[kind] for each in own]) for kind in own[0]}
        self.nearness = self._nearness()

    def opinions(self, task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
        others, keys = Others(self, task), np.append(self.places.keys, -1)
        return (Opinion(partial(others.features, at), keys[others.proposals(at)]) for at in pieces)

    def numbers(self, task: Task) -> np.ndarray:
        """By item, and -1 for a place that nobody visited in training."""
        return self.places.codes_of(cast(Places, task.space).keys)[task.codes]

    def keys(self, task: Task) -> dict[str, np.ndarray]:
        """For each kind of count, the row that each step looks up, or -1."""
        here = self.numbers(task)[:-1]
        clock = wall_clock(task.told, len(here))
        return {
            "here": here,
            "hour": clock.hour // 3 + 8 * (clock.weekday >= 5),
            **{
                f"context {name}": levels.get_indexer(task.context[name][:-1])
                for name, levels in self.context.items()
            },
        }

    def counts_of(self, task: Task) -> dict[str, tuple[np.ndarray, ...]]:
        """One person's rows, places and weights. A habit counts for less than many people's choice."""
        places = self.numbers(task)
        is_training = cast(np.ndarray, task.is_training)
        is_known = is_training & (places >= 0)
        seen, visits = np.unique(places[is_known], return_counts=True)
        found: dict[str, tuple[np.ndarray, ...]] = {
            "any": (np.repeat([0, 1], len(seen)), np.tile(seen, 2), np.append(visits > 0, visits))
        }
        for kind, key in self.keys(task).items():
            is_move = is_known[1:] & is_training[:-1] & (key >= 0)
            pairs, times = np.unique(
                key[is_move].astype(np.int64) << 32 | places[1:][is_move], return_counts=True
            )
            # Whole weights, so that taking a person out leaves exactly 0.
            found[kind] = pairs >> 32, pairs & 0xFFFFFFFF, np.frexp(times)[1]
        return found

    def table(self, parts: list[tuple[np.ndarray, ...]]) -> "csr_array":
        from scipy.sparse import csr_array  # slow to import

        rows, places, weights = map(np.concatenate, zip(*parts, strict=True))
        height = max(self.size, 16, *map(len, self.context.values())) + 1  # row -1 stays empty
        return csr_array((weights.astype(np.float32), (rows, places)), (height, self.size + 1))

    def _nearness(self) -> "csr_array":
        from scipy.spatial import KDTree

        if self.points is None or self.size <= NEIGHBOURS:
            return self.table([(np.empty(0, int),) * 3])
        chords, places = KDTree(self.points).query(self.points, NEIGHBOURS)
        rows = np.arange(self.size).repeat(NEIGHBOURS)
        return self.table([(rows, places.ravel(), 1 / (1 + chords.ravel() * RADIUS_M / NEAR_M))])


class Others:
    """The crowd as one person sees it: without themselves."""

    def __init__(self, crowd: Crowd, task: Task) -> None:
        self.crowd, self.keys = crowd, crowd.keys(task)
        self.own = {kind: crowd.table([own]) for kind, own in crowd.counts_of(task).items()}
        self.people, self.visits = self._rows("any", np.arange(2)).toarray()

    def proposals(self, steps: np.ndarray) -> np.ndarray:
        """Where others went from here, then popular places nearby, then popular places."""
        origins, origin_of = np.unique(self.keys["here"][steps], return_inverse=True)
        nearby = self.crowd.nearness[origins].multiply(np.sqrt(self.people))
        scores = (self._rows("here", origins) + 0.3 * nearby).tocoo()
        order = np.lexsort((scores.col, -scores.data, scores.row))
        order = order[scores.data[order] > 0]
        rows, places = scores.row[order], scores.col[order]
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        found = np.full((len(origins), 2 * PROPOSALS), -1, np.intc)
        found[rows[ranks < PROPOSALS], ranks[ranks < PROPOSALS]] = places[ranks < PROPOSALS]
        popular = np.argsort(-self.people, kind="stable")[
            : min(PROPOSALS, np.count_nonzero(self.people))
        ]
        found[:, PROPOSALS : PROPOSALS + len(popular)] = popular
        return found[origin_of]

    def features(self, steps: np.ndarray, options: Options) -> Features:
        places = self.crowd.places.codes_of(options.keys) % (self.crowd.size + 1)
        people, visits = self.people[places], self.visits[places]
        found = {
            "others who went there": np.log1p(people),
            "others' visits each": np.log((visits + 1) / (people + 1)),
        }
        for kind, key in self.keys.items():
            keys, key_of = np.unique(key[steps], return_inverse=True)
            rows = self._rows(kind, keys)
            if len(keys) <= FEW_ROWS:
                rows = rows.toarray()
            counts = rows[key_of.repeat(places.shape[1]), places.ravel()].reshape(places.shape)
            totals = rows.sum(axis=1)[key_of, None]
            expected = totals * (people + 0.1) / (self.people.sum() + 1)
            found[f"others' lift by {kind}"] = np.log((counts + 1) / (expected + 1))
            if kind == "here":
                found["others' share from here"] = counts / (totals + 2)
        here = np.broadcast_to(self.keys["here"][steps, None], places.shape).ravel()
        back = (
            table[places.ravel(), here] for table in (self.crowd.counts["here"], self.own["here"])
        )
        found["others' moves to here"] = np.log1p(np.subtract(*back)).reshape(places.shape)
        return {f"crowd: {name}": values for name, values in found.items()}

    def _rows(self, kind: str, keys: np.ndarray) -> Any:
        return self.crowd.counts[kind][keys] - self.own[kind][keys]


def _levels(values: np.ndarray) -> pd.Index:
    """Text has its labels, and numbers have the ranges between their quartiles."""
    if values.dtype == object or len(np.unique(values)) <= 12:
        return pd.Index(values).dropna().unique()
    return pd.IntervalIndex.from_breaks(
        np.unique([-np.inf, *np.nanquantile(values, QUARTILES), np.inf])
    )
