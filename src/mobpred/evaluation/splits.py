"""Which of a person's items are fitted on, and which are scored."""

import datetime
import re
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from mobpred.core.errors import MobpredError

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


class Roles(NamedTuple):
    """By item. One that has neither role is history only."""

    is_training: np.ndarray
    is_test: np.ndarray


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


def by_time(times: pd.DatetimeIndex, cut_us: int) -> Roles:
    is_test = times.as_unit("us").asi8 >= cut_us
    return Roles(~is_test, is_test)


def is_marked(marks: np.ndarray, role: str) -> np.ndarray:
    return pd.Series(marks, dtype="str").str.lower().isin(MARKS[role]).to_numpy()


def by_marks(marks: np.ndarray) -> Roles:
    """A training row after a person's first test row would tell its future, so it is history only."""
    is_training, is_test = is_marked(marks, "train"), is_marked(marks, "test")
    return Roles(is_training & ~np.logical_or.accumulate(is_test), is_test)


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
