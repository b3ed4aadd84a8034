"""Which of a person's items are fitted on, which are scored, and how long before."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, cast

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from mobpred.core.errors import MobpredError
from mobpred.core.units import DAY_US, HOUR_US, MINUTE_US
from mobpred.predictors.task import Task

DATE = r"\d{4}-\d\d-\d\d"
UNITS_US = {"m": MINUTE_US, "h": HOUR_US, "d": DAY_US, "w": 7 * DAY_US}
MARKS = {"train": ("train", "training"), "test": ("test", "testing")}


def _checked(split: Any) -> Any:
    if isinstance(split, datetime.date | np.datetime64):
        split = pd.Timestamp(split).isoformat()
    if isinstance(split, str) and re.match(DATE, split):
        pd.Timestamp(split)
    elif isinstance(split, str) and re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", split):
        raise ValueError("write a date as 2024-03-31")
    elif isinstance(split, int | float) or re.fullmatch(r"-?[\d.]+", str(split)):
        split = float(split)
        if not 0 < split < 1:
            raise ValueError("the share of rows to train on lies between 0 and 1, such as 0.8")
    return split


Split = Annotated[float | str | None, BeforeValidator(_checked)]


def _checked_horizon(horizon: Any) -> Any:
    if isinstance(horizon, datetime.timedelta | np.timedelta64):
        horizon = f"{pd.Timedelta(horizon).total_seconds() / 60:.10g}min"
    if horizon not in (None, "split") and not MINUTE_US <= lead_us(str(horizon)) <= 3660 * DAY_US:
        raise ValueError(
            "give a time from a minute to ten years, as in 30min, 6h or 2d, or `split`"
        )
    return horizon


Horizon = Annotated[str | None, BeforeValidator(_checked_horizon)]


def lead_us(horizon: str) -> int:
    """0 if it is no length of time."""
    found = re.fullmatch(
        r"(\d+\.?\d*) *(min|minute|h|hour|d|day|w|week)s?", horizon.strip().lower()
    )
    return round(float(found[1]) * UNITS_US[found[2][0]]) if found else 0


def column_of(split: Any) -> str | None:
    return split if isinstance(split, str) and not re.match(rf"{DATE}|[\d./-]+$", split) else None


def cut_us(split: Split, zone: str | None, times_us: Iterable[np.ndarray]) -> int | None:
    """When the test rows begin, for a split by time.

    It is one moment for everyone, so that nobody's training rows lie in another's future.
    """
    if isinstance(split, float):
        return int(np.quantile(np.concatenate(list(times_us)), split, method="higher"))
    if split is None or column_of(split):
        return None
    moment = pd.Timestamp(split)
    if moment.tz is None:
        moment = moment.tz_localize(zone or "UTC", ambiguous=True, nonexistent="shift_forward")
    return int(moment.as_unit("us").asm8.view(np.int64))


def split_up(task: Task, split: Split, cut_us: int | None) -> Task:
    """With the training items marked, and only the test items to be scored. Others are history only.

    A training row after a person's first test row would tell its future, so it is history only too.
    """
    if split is None:
        return task
    if column := column_of(split):
        is_test = _is_marked(task.columns[column], "test")
        is_training = _is_marked(task.columns[column], "train") & ~np.logical_or.accumulate(is_test)
    else:
        is_test = task.time_us >= cut_us
        is_training = ~is_test
    is_scored = is_test if task.is_scored is None else is_test & task.is_scored
    return replace(task, is_training=is_training, is_scored=is_scored)


def at_horizon(task: Task, horizon: str, cut_us: int | None) -> Task:
    """The first test item is guessed before the training rows end, so the last of them are not fitted on."""
    task = task.ahead(lead := lead_us(horizon))
    if task.is_training is not None and (cut_us or task.predictions):
        first_us = cut_us or task.time_us[task.targets[0]]
        task.is_training = task.is_training & (task.time_us <= first_us - lead)
    return task


def late_training_rows(task: Task, split: Split) -> int:
    """Those that are marked `train`, and that `split_up` makes history only."""
    if not (column := column_of(split)):
        return 0
    is_training = cast(np.ndarray, split_up(task, split, None).is_training)
    return int((_is_marked(task.columns[column], "train") & ~is_training).sum())


def _is_marked(marks: np.ndarray, role: str) -> np.ndarray:
    return pd.Series(marks, dtype="str").str.lower().isin(MARKS[role]).to_numpy()


def require_both(split: Split, training_moves: int, test_moves: int) -> None:
    for role, need, moves in [
        ("train", "to fit on", training_moves),
        ("test", "to score", test_moves),
    ]:
        if not moves:
            cause = (
                f"Mark rows `{role}` in that column, with each person's `train` rows first."
                if column_of(split)
                else "Choose a share or a date that lies well within the data."
            )
            raise MobpredError(f"The split {split!r} leaves no move {need}. {cause}")
