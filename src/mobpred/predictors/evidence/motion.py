"""Where someone who is under way will be next: the cells that small clouds of points fall in.

A move is a complex number, in metres east and north, so that a product turns and scales it.
"""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from mobpred.core.units import MINUTE_US
from mobpred.predictors._counts import tallies
from mobpred.predictors.evidence import _votes
from mobpred.predictors.evidence._nearest import nearest_earlier
from mobpred.predictors.evidence.protocol import Features, Opinion, Options, Votes, joined
from mobpred.predictors.task import Task
from mobpred.symbols.earth import RADIUS_M
from mobpred.symbols.spaces import Cells, Positions

STILL_M = 35  # a shorter move is noise
POINTS, PROPOSALS, CLOUDS_AT_ONCE = 10, 5, 1024
LOOK_BACK_STATES, LOOK_BACK_PASSES = 256, 2048
DEGREE_M = np.radians(RADIUS_M)
# Points spread evenly over a disc of radius 1, as the seeds of a sunflower are.
DISC = np.sqrt(np.arange(POINTS) / POINTS) * np.exp(2.4j * np.arange(POINTS))
NEAREST_FIRST = 1 / np.arange(2, POINTS + 2) / np.sum(1 / np.arange(2, POINTS + 2))
CLOUDS = ("straight on", "slower", "near here", "as after like moves", "as on earlier passes")


def hops(task: Task) -> np.ndarray:
    """By item, the move from the item before it."""

    def find() -> np.ndarray:
        items = np.arange(len(task.codes))
        return _offsets(task, (items - 1).clip(0), *_positions(task, items))

    return task.shared("hops", find)


def has_moved(task: Task) -> np.ndarray:
    """By item, whether it is further from the one before than noise would take it."""
    return task.shared("has moved", lambda: abs(hops(task)) > STILL_M)


def waits(task: Task) -> np.ndarray:
    """In time steps, the gap before each item. It is 1 where there was none."""

    def find() -> np.ndarray:
        if not task.step_minutes or task.times is None:
            return np.ones(len(task.codes))
        found = np.diff(task.time_us, prepend=task.time_us[0]) / (task.step_minutes * MINUTE_US)
        return np.where(found > 1.5, found, 1)

    return task.shared("waits", find)


def paces(task: Task, steps: np.ndarray) -> np.ndarray:
    """The latest move. After a gap, it is one time step's share of the move across the gap."""
    return hops(task)[steps] / waits(task)[steps]


def pinpointed_after(task: Task, steps: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Where `moves` lead to from those steps. The two arrays broadcast."""
    lat, lon = _positions(task, steps)
    lon = lon + moves.real / (DEGREE_M * np.cos(np.radians(lat)))
    lat, lon = (lat + moves.imag / DEGREE_M).clip(-90, 90), lon - 360 * np.round(lon / 360)
    return cast(Cells, task.space).pinpoint(lat.ravel(), lon.ravel()).reshape(lat.shape)


def alerts(task: Task) -> np.ndarray:
    """The steps that are under way: the person has just changed cell, or will at their pace."""

    def find() -> np.ndarray:
        found, (moving, ruler) = np.zeros(len(task.codes) - 1, bool), _by_ruler(task)
        here = cast(Cells, task.space).keys[task.codes[moving]]
        found[moving] = (task.codes[moving] != task.codes[moving - 1]) | (ruler != here)
        return found

    return task.once("under way", find)


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    """All is worked out for the steps after a move alone, and `own` numbers those."""
    space, is_under_way = cast(Cells, task.space), alerts(task)
    (moving, ruler), side_m = _by_ruler(task), space.side_m
    pace, reached = paces(task, moving), space.keys[task.codes[moving + 1]]
    like, near = task.shared("precedents", lambda: _precedents(task, moving))
    drawn = task.shared("clouds", lambda: _clouds(task, moving, like))
    is_right = (ruler == reached).view(np.uint8)
    right, trials = tallies(is_under_way[moving].astype(np.intc), is_right, 0.95)
    record = np.log((right + 0.3) / (trials - right + 1)) / 2

    def features(rows: np.ndarray, own: np.ndarray, votes: Votes, options: Options) -> Features:
        keys, codes, at = options.keys[rows], options.codes[rows], own[:, None]
        is_here, is_ruler = codes == task.codes[moving[at]], keys == ruler[at]
        reach, unit_m = np.log(abs(pace[at]) / side_m + 0.3).clip(None, 3), abs(pace[at]) + side_m
        offsets = _offsets(task, moving[at], *space.centres(keys.clip(0))) / unit_m
        columns = {
            "under way": np.ones(at.shape),
            "by the pace": reach,
            "by the ruler's record": record[at],
            "ruler": is_ruler,
            "ruler, by its record": is_ruler * (record[at] + 1),
            "here": is_here,
            "here, by the pace": is_here * reach,
            "here, by the ruler's record": is_here * record[at],
            "new": codes < 0,
            "distance": np.log1p(abs(offsets)),
            "off course": np.log1p(abs(offsets - pace[at] / unit_m)),
        }
        clouds = np.sqrt(_votes.shares(*votes, keys)[:, :-1])
        names, values = joined({CLOUDS: clouds, **columns}, keys.shape)
        found = np.zeros((*options.keys.shape, len(names)), np.float32)
        found[rows] = values
        return {tuple(f"motion: {name}" for name in names): found}

    for steps in pieces:
        rows = np.flatnonzero(is_under_way[steps])
        own = np.searchsorted(moving, steps[rows])
        cells = np.hstack([space.around(drawn[own]), reached[near[own]][:, None]])
        weights = np.full(cells.shape, 1 / POINTS, np.float32)
        weights[:, -2], weights[:, -1] = (NEAREST_FIRST * (each[own] >= 0) for each in (like, near))
        votes = cells, weights
        proposed = np.full((len(steps), PROPOSALS), -1)
        proposed[rows] = np.column_stack([ruler[own], _votes.elected(*votes, PROPOSALS - 1)])
        yield Opinion(partial(features, rows, own, votes), proposed)


def _by_ruler(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """The steps after a move, and the cells that the same move again would lead to."""
    moving = np.flatnonzero(has_moved(task)[:-1])
    ahead = task.shared("ruler", lambda: pinpointed_after(task, moving, paces(task, moving)))
    return moving, cast(Cells, task.space).around(ahead)


def _clouds(task: Task, moving: np.ndarray, like: np.ndarray) -> np.ndarray:
    """All but the last, pinpointed, as those steps × clouds × points."""
    pace, then = paces(task, moving), hops(task)[moving + 1]
    found = np.empty((len(moving), len(CLOUDS) - 1, POINTS), np.int64)
    for first in range(0, len(moving), CLOUDS_AT_ONCE):
        own = slice(first, first + CLOUDS_AT_ONCE)
        now, blur = pace[own, None], DISC * (abs(pace[own, None]) / 4 + 10)
        alike = then[like[own]] * (now + 1) / (pace[like[own]] + 1)  # turned and scaled to `now`
        moves = now + blur, 0.6 * now + 2 * blur, DISC * (abs(now) / 10 + 30), alike
        found[own] = pinpointed_after(task, moving[own, None, None], np.stack(moves, axis=1))
    return found


def _precedents(task: Task, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of those steps, the earlier ones with the most alike moves, and the nearest passes."""
    pace, earlier = paces(task, moving), paces(task, moving - 1)
    speeds, turn = np.log(np.abs([pace, earlier]) + STILL_M), np.angle(pace * earlier.conj())
    here = _offsets(task, 0, *_positions(task, moving))
    states = [2 * speeds[0], speeds[1], np.cos(turn), np.sin(turn)]
    passes = [2 * here.real, 2 * here.imag, (here - pace).real, (here - pace).imag]
    return (
        nearest_earlier(np.array(states, np.float32), POINTS, LOOK_BACK_STATES),
        nearest_earlier(np.array(passes, np.float32), POINTS, LOOK_BACK_PASSES),
    )


def _positions(task: Task, items: np.ndarray | int) -> Positions:
    return cast(np.ndarray, task.lat)[items], cast(np.ndarray, task.lon)[items]


def _offsets(task: Task, items: np.ndarray | int, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The moves from those items to those positions."""
    start_lat, start_lon = _positions(task, items)
    east = (lon - start_lon - 360 * np.round((lon - start_lon) / 360)) * np.cos(
        np.radians(start_lat)
    )
    return DEGREE_M * (east + 1j * (lat - start_lat))
