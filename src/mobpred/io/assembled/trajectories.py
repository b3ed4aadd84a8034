"""Trajectory ids that are blank in places, or that are used again for another trajectory."""

import numpy as np
import pandas as pd

from mobpred.core.units import HOUR_US

MAX_PAUSE_US = 1 * HOUR_US


def mended_trajectories(time_us: np.ndarray, ids: np.ndarray | None) -> np.ndarray | None:
    """A code for each trajectory, given one person's ids in time order, with -1 for blank."""
    if ids is None or ids.max() < 0:
        return None
    starts = np.append(0, np.flatnonzero(np.diff(ids)) + 1)
    ends = np.append(starts[1:], len(ids))
    run_ids = ids[starts].astype(np.int64)
    if run_ids.min() >= 0 and len(np.unique(run_ids)) == len(run_ids):
        return ids
    # Blanks within one trajectory are part of it. Other runs of blanks are trajectories themselves.
    before, after = np.append(-1, run_ids[:-1]), np.append(run_ids[1:], -1)
    fresh = -2 - np.arange(len(run_ids))
    for_blanks = np.where((before == after) & (after >= 0), after, fresh)
    run_ids = np.where(run_ids >= 0, run_ids, for_blanks)
    # An id that comes back after a long pause, with other trajectories in it, is being reused.
    by_id = np.argsort(run_ids, kind="stable")
    left_us, back_us = time_us[ends[by_id[:-1]] - 1], time_us[starts[by_id[1:]]]
    has_others = np.searchsorted(time_us, left_us, "right") < np.searchsorted(time_us, back_us)
    is_new = (np.diff(run_ids[by_id]) != 0) | (has_others & (back_us - left_us > MAX_PAUSE_US))
    run_ids[by_id] = np.append(0, np.cumsum(is_new))
    return np.repeat(pd.factorize(run_ids)[0].astype(np.int32), ends - starts)
