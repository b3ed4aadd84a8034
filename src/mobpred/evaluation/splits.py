"""Which of a person's items are fitted on, and which are scored."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, cast

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from mobpred.core.errors import MobpredError
from mobpred.predictors.task import Task

DATE = r"\d{4}-\d\d-\d\d"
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
        is_test = task.arrivals.as_unit("us").asi8 >= cut_us
        is_training = ~is_test
    is_scored = is_test if task.is_scored is None else is_test & task.is_scored
    return replace(task, is_training=is_training, is_scored=is_scored)


def late_training_rows(task: Task, split: Split) -> int:
    """Those that are marked `train`, and that `split_up` has made history only."""
    if not (column := column_of(split)):
        return 0
    return int(
        (_is_marked(task.columns[column], "train") & ~cast(np.ndarray, task.is_training)).sum()
    )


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
