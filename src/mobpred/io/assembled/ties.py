"""Rows of one person that have the same time: their order, and which of them are duplicates."""

import numpy as np
import pandas as pd

from mobpred.core.units import DAY_US, HOUR_US

DUPLICATE = "exact duplicate of another row"
BY_FILE_ORDER = "rows with equal times, for which the order of the file decides"


def oldest_first(time_us: np.ndarray, file: np.ndarray, names: list[str]) -> np.ndarray:
    """One person's rows, file after file. Neither a file's direction nor its name matters."""
    by_file = np.argsort(file, kind="stable")
    parts = np.split(by_file, np.flatnonzero(np.diff(file[by_file])) + 1)
    parts = [rows[::-1] if np.sign(np.diff(time_us[rows])).sum() < 0 else rows for rows in parts]
    if len(parts) > 1:
        parts.sort(key=lambda rows: (time_us[rows].tolist(), names[file[rows[0]]]))
    return np.concatenate(parts)


def duplicates(rows: pd.DataFrame, run: np.ndarray, is_rounded: np.ndarray) -> np.ndarray:
    """Within one date or hour a person may well go A, B, A, so there a return is no duplicate."""
    value = pd.Series(rows.groupby(list(rows), dropna=False, sort=False).ngroup().to_numpy())
    is_new = (value.diff() != 0) | (np.diff(run, prepend=-1) != 0)
    visit = is_new.groupby([value, run]).cumsum() * is_rounded
    return pd.concat([value, visit], axis=1).duplicated().to_numpy()


def rounding_us(time_us: np.ndarray) -> int:
    """A day for bare dates, between which a clock change may lie, or an hour, or else 0."""
    hours, rest = np.divmod(np.diff(time_us), HOUR_US)
    if rest.any():
        return 0
    return DAY_US if ((hours + 1) % 24 < 3).all() and 1 not in hours else HOUR_US
