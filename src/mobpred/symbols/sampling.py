"""Fixes at a regular time step, on the clock of Smith et al. docs/methods.md defines it."""

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.core.units import MINUTE_US
from mobpred.symbols import _clock
from mobpred.symbols.codes import MAX_SYMBOLS, changes, encode

JITTER = 1.1  # a logger set to 15 minutes may really take a little longer
BURST_US = 5 * MINUTE_US


class Sampler:
    """One person's clock. Trajectories are taken in the order in which they start."""

    def __init__(self, time_us: np.ndarray, trajectory: np.ndarray | None = None) -> None:
        self.order, self.time_us = None, time_us
        self.starts = np.array([0, len(time_us)])
        if trajectory is not None:
            starts = np.flatnonzero(changes(trajectory))
            if len(np.unique(trajectory[starts])) < len(starts):  # some overlap in time
                by_start = encode(trajectory)
                self.order = np.argsort(by_start, kind="stable")
                self.time_us = time_us[self.order]
                starts = np.flatnonzero(changes(by_start[self.order]))
            self.starts = np.append(starts, len(time_us))

    def sample(self, minutes: int, sampling: str) -> np.ndarray:
        """The indices of the fixes that the ticks take."""
        step_us = minutes * MINUTE_US
        most = 2 * len(self.time_us)  # a fix can be within half a step of two ticks
        if sampling == "filled":
            spans_us = self.time_us[self.starts[1:] - 1] - self.time_us[self.starts[:-1]]
            most = int((spans_us // step_us + 1).sum()) + 1
            if most > MAX_SYMBOLS:
                raise MobpredError(f"Sampling `filled` would give over {MAX_SYMBOLS:,} samples.")
        taken = _clock.sample(
            self.time_us, self.starts, step_us, sampling == "released", sampling == "observed", most
        )
        return taken if self.order is None else self.order[taken]


def sampling_interval_minutes(time_us: np.ndarray) -> float:
    """The median time between fixes, or between bursts if the fixes come in short bursts."""
    between_fixes = _median_gap_us(time_us)
    if between_fixes < BURST_US:
        between_bursts = _median_gap_us(time_us[changes(time_us // BURST_US)])
        if JITTER * BURST_US < between_bursts < np.inf:
            return between_bursts / MINUTE_US
    return between_fixes / MINUTE_US


def spread(count: int) -> np.ndarray:
    """Shares from 0 to 1, in order. Steps of the golden ratio keep time with no routine or burst."""
    return np.sort(np.arange(1, count + 1) * (5**0.5 - 1) / 2 % 1)


def supports(interval_minutes: float, step_minutes: float) -> bool:
    """Whether data with that sampling interval can tell where someone is at each step."""
    return interval_minutes <= JITTER * step_minutes


def _median_gap_us(time_us: np.ndarray) -> float:
    gaps = np.diff(time_us)
    gaps = gaps[gaps > 0]
    gaps.sort()  # quicker than `partition` on a logger's many equal gaps
    return float(gaps[(len(gaps) - 1) // 2]) if len(gaps) else np.inf
