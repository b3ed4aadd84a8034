"""The times and positions that a study would have for a run. What is added foretells nothing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mobpred.symbols.earth import RADIUS_M
from mobpred.synthetic.sources.drawing import Drawn, at

CELL_M = 500
TOWN_CELLS = 30  # the least side of the square in which places with no map are scattered
WAIT_HOURS = 4  # between visits, on average


class Recorded(NamedTuple):
    times: pd.DatetimeIndex
    ends: pd.DatetimeIndex
    lat: np.ndarray
    lon: np.ndarray


def recorded(drawn: Drawn, as_visits: bool, seed: int) -> Recorded:
    """Each symbol lies in a square cell of its own, near where the equator meets Greenwich."""
    rng, length = np.random.default_rng(seed), len(drawn.sequence)
    times, track = drawn.times, drawn.track
    if times is None:
        waits = 0.5 + rng.exponential(WAIT_HOURS - 0.5, length) if as_visits else np.ones(length)
        times = at(waits.cumsum())
    if track is None:
        places = drawn.sequence.max() + 1
        side = max(TOWN_CELLS, 2 * int(places**0.5))
        rows, columns = np.divmod(rng.choice(side**2, places, replace=False), side)
        track = (columns + 0.5 + 1j * (rows + 0.5))[drawn.sequence]
    stays = (times[1:].append(times[-1:] + pd.Timedelta(hours=1)) - times) * rng.uniform(
        0.7, 0.95, length
    )
    degrees = np.degrees(CELL_M / RADIUS_M)
    narrowing = np.cos(np.radians((np.floor(track.imag) + 0.5) * degrees))
    return Recorded(
        times, (times + stays).floor("s"), track.imag * degrees, track.real * degrees / narrowing
    )
