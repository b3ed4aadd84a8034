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
from mobpred.symbols.codes import changes
from mobpred.symbols.earth import RADIUS_M
from mobpred.symbols.spaces import Cells, Positions

STILL_M = 50  # a shorter move is noise
POINTS, PROPOSALS = 10, 5
LOOK_BACK_STATES, LOOK_BACK_PASSES = 256, 2048
DEGREE_M = np.radians(RADIUS_M)
# Points spread evenly over a disc of radius 1, as the seeds of a sunflower are.
DISC = np.sqrt(np.arange(POINTS) / POINTS) * np.exp(2.4j * np.arange(POINTS))
NEAREST_FIRST = 1 / np.arange(2, POINTS + 2) / np.sum(1 / np.arange(2, POINTS + 2))
CLOUDS = ("straight on", "slower", "near here", "as after like moves", "as on earlier passes")


def moves_into(task: Task, items: np.ndarray) -> np.ndarray:
    """From the item before each."""
    return _offsets(task, (items - 1).clip(0), *_positions(task, items))


def waits(task: Task, steps: np.ndarray) -> np.ndarray:
    """In time steps, the gap before each. It is 1 where there was none."""
    if not task.step_minutes or task.times is None:
        return np.ones(len(steps))
    time_us = task.times.as_unit("us").asi8
    found = (time_us[steps] - time_us[(steps - 1).clip(0)]) / (task.step_minutes * MINUTE_US)
    return np.where(found > 1.5, found, 1)


def paces(task: Task, steps: np.ndarray) -> np.ndarray:
    """The latest move. After a gap, it is one time step's share of the move across the gap."""
    return moves_into(task, steps) / waits(task, steps)


def cells_after(task: Task, steps: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The keys of the cells that `moves` lead to from those steps. The two arrays broadcast."""
    lat, lon = _positions(task, steps)
    lon = lon + moves.real / (DEGREE_M * np.cos(np.radians(lat)))
    lat, lon = (lat + moves.imag / DEGREE_M).clip(-90, 90), lon - 360 * np.round(lon / 360)
    return cast(Cells, task.space).locate(lat.ravel(), lon.ravel()).reshape(lat.shape)


def alerts(task: Task) -> np.ndarray:
    """The steps that are under way: the person has just changed cell, or will at their pace."""

    def find() -> np.ndarray:
        (lat, lon), keys = _positions(task, slice(None)), cast(Cells, task.space).keys
        found = np.append(False, abs(np.diff(lat)) + abs(np.diff(lon)) > STILL_M / DEGREE_M)[:-1]
        steps = np.flatnonzero(found & ~changes(task.codes[:-1]))
        found[steps] = cells_after(task, steps, paces(task, steps)) != keys[task.codes[steps]]
        return found

    return task.once("under way", find)


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    """All is worked out for the steps under way alone, and `own` numbers those."""
    space, is_moving = cast(Cells, task.space), alerts(task)
    moving, side_m = np.flatnonzero(is_moving), space.side_m
    pace, earlier, then = paces(task, moving), paces(task, moving - 1), moves_into(task, moving + 1)
    speeds, turn = np.log(np.abs([pace, earlier]) + STILL_M), np.angle(pace * earlier.conj())
    states = np.array([2 * speeds[0], speeds[1], np.cos(turn), np.sin(turn)], np.float32)
    here = _offsets(task, 0, *_positions(task, moving))
    passes = np.array(
        [2 * here.real, 2 * here.imag, (here - pace).real, (here - pace).imag], np.float32
    )
    ruler, reached = cells_after(task, moving, pace), space.keys[task.codes[moving + 1]]
    right, trials = tallies(np.zeros(len(moving), np.intc), (ruler == reached).view(np.uint8), 0.95)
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
        rows = np.flatnonzero(is_moving[steps])
        own = np.searchsorted(moving, steps[rows])
        like = nearest_earlier(states, own, POINTS, LOOK_BACK_STATES)
        near = nearest_earlier(passes, own, POINTS, LOOK_BACK_PASSES)
        now, blur = pace[own, None], DISC * (abs(pace[own, None]) / 4 + 10)
        alike = then[like] * (now + 1) / (pace[like] + 1)  # turned and scaled to the present move
        moves = now + blur, 0.6 * now + 2 * blur, DISC * (abs(now) / 10 + 30), alike
        cells = [*cells_after(task, steps[rows, None], np.array(moves)), reached[near]]
        even = np.full((3, *blur.shape), 1 / POINTS)
        weights = [*even, NEAREST_FIRST * (like >= 0), NEAREST_FIRST * (near >= 0)]
        votes = np.stack(cells, axis=1), np.stack(weights, axis=1, dtype=np.float32)
        proposed = np.full((len(steps), PROPOSALS), -1)
        proposed[rows] = np.column_stack([ruler[own], _votes.elected(*votes, PROPOSALS - 1)])
        yield Opinion(partial(features, rows, own, votes), proposed)


def _positions(task: Task, items: np.ndarray | slice | int) -> Positions:
    return cast(np.ndarray, task.lat)[items], cast(np.ndarray, task.lon)[items]


def _offsets(task: Task, items: np.ndarray | int, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The moves from those items to those positions."""
    start_lat, start_lon = _positions(task, items)
    east = (lon - start_lon - 360 * np.round((lon - start_lon) / 360)) * np.cos(
        np.radians(start_lat)
    )
    return DEGREE_M * (east + 1j * (lat - start_lat))
