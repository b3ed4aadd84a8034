"""Notices several people in a table whose column of user ids has no usual name."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.io.values.arrays import as_numpy, is_text
from mobpred.io.values.times import MISSING

SAMPLE_ROWS = 20_000
JUMP_DEGREES = 0.002  # about 200 m
MIN_ROWS_EACH = 10


def require_one_person(
    time: np.ndarray, lat: np.ndarray, lon: np.ndarray, others: Mapping[str, pa.ChunkedArray]
) -> None:
    """Refuse fixes that jump about in time order, but lie still once split by one of `others`."""
    is_known = np.isfinite(lat + lon) & (time > MISSING) & (lat != 0)
    time, lat, lon = time[is_known], lat[is_known], lon[is_known]

    def typical_step(groups: np.ndarray) -> float:
        order = np.lexsort((time, groups))
        return float(np.median(np.hypot(np.diff(lat[order]), np.diff(lon[order]))))

    if len(time) < 2 * MIN_ROWS_EACH or (mixed := typical_step(np.zeros(len(time)))) < JUMP_DEGREES:
        return
    for name, values in others.items():
        if not (
            is_text(values)
            or pa.types.is_integer(values.type)
            or pa.types.is_dictionary(values.type)
        ):
            continue
        groups = np.unique(as_numpy(values)[is_known].astype(str), return_inverse=True)[1]
        if 0 < groups.max() < len(time) / MIN_ROWS_EACH and typical_step(groups) < mixed / 5:
            raise MobpredError(
                f"it seems to hold several people, told apart by `{name}`. Say so with `columns` "
                f"(--columns user={name}), or else set `one_person` (--one-person)."
            )
