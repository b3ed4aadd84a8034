"""What the bounds can be held against: the `best` model on the grid, and a direct estimate."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mobpred.entropy.bounds import predictability
from mobpred.entropy.missing import corrected_entropy, missing_share
from mobpred.entropy.rates import entropy_rate
from mobpred.io.people import Person
from mobpred.io.schema import MINUTE_US
from mobpred.prediction import habits
from mobpred.prediction.best import unseen
from mobpred.prediction.estimate import MAX_SYMBOLS, MIN_SYMBOLS, best_accuracy
from mobpred.prediction.online import online_accuracy
from mobpred.settings import Settings
from mobpred.study import bounds
from mobpred.study.batches import Rows
from mobpred.study.grid import Grid, Sampled
from mobpred.symbols.zones import local_times, zone_of

complete = bounds.complete


def held_out(analysis: Callable[[Person, Settings], Rows]) -> Callable[[Person, Settings], Rows]:
    """Score nobody with shared weights that were fitted on them."""

    def rows(person: Person, settings: Settings) -> Rows:
        with unseen(person.user if settings.dataset == "studentlife" else None):
            return iter(list(analysis(person, settings)))

    return rows


@held_out
def rows(person: Person, settings: Settings) -> Rows:
    grid, zone = Grid(person, settings), zone_of(person, settings.timezone)

    def time_us(sampled: Sampled) -> np.ndarray:
        return np.maximum.accumulate(person.time_us[sampled.fixes])  # trajectories may overlap

    for sampled in grid:
        if len(sampled.codes) > 1 and sampled.sampling in (settings.samplings[0], "observed"):
            row = bounds.measured(sampled)
            best = online_accuracy(sampled.codes, "best", local_times(time_us(sampled), zone))
            yield "achieved", row | {"best": best, "achieved": max(best, row["achieved"])}
    focus = grid.focus()
    if MIN_SYMBOLS <= len(focus.codes) <= MAX_SYMBOLS:
        times = local_times(time_us(focus), zone)
        yield "estimates", focus.key | estimated(focus.codes, times, "smith")
        yield "habits", focus.key | _habits(focus, times, settings.seed)


def estimated(codes: np.ndarray, times: pd.DatetimeIndex, estimator: Any) -> dict[str, Any]:
    """The direct estimate, beside the bounds. `entropy` is the direct model's."""
    return asdict(predictability(codes, estimator)) | asdict(best_accuracy(codes, times))


def _habits(focus: Sampled, times: pd.DatetimeIndex, seed: int) -> dict[str, float]:
    codes, missing, corrected = focus.codes, np.nan, np.nan
    if focus.minutes is not None:
        # A sample lies up to half a step from its tick, so only a longer wait shows a gap.
        is_gap = np.diff(times.asi8) > 1.5 * focus.minutes * MINUTE_US
        steps = np.append(0, np.cumsum(1 + is_gap))
        missing, corrected = missing_share(steps), corrected_entropy(codes, steps, seed=seed)
    return {
        "stationarity": habits.stationarity(codes),
        "regularity": habits.regularity(codes),
        "weekly_regularity": habits.weekly_regularity(codes, times),
        "entropy_random": entropy_rate(codes, "random"),
        "entropy_uncorrelated": entropy_rate(codes, "uncorrelated"),
        "entropy_song": entropy_rate(codes, "song"),
        "missing": missing,
        "entropy_song_corrected": corrected,
    }
