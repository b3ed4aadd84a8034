"""Logistic regression that is refitted at every step."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.predictors._softmax import predict_online
from mobpred.symbols.codes import Symbols, encode, first_visits

LANES = 8  # the solver takes classes in blocks of this many
MAX_CELLS = 200_000_000  # (3 × distinct rows + 6 × features) × classes: the solver's memory
# Single precision is twice as fast, and exact enough for features and row counts up to these.
SINGLE_PRECISION_VALUE = 16
SINGLE_PRECISION_ROWS = 10_000


def online_logistic(X: Any, y: Symbols, balanced: bool = False) -> np.ndarray:
    """Predict each row's label from a regression fitted on the rows before it.

    The model is scikit-learn's ``LogisticRegression(C=1)`` at convergence, over the classes seen
    so far. While there is one class, it is the prediction. Where the two likeliest classes are
    within 0.001 of each other, either may be given.

    Parameters
    ----------
    X
        Features, one row per step: an array, a DataFrame or a SciPy sparse matrix.
    y
        One hashable label per row.
    balanced
        Weight the classes as ``class_weight="balanced"`` does.

    Returns
    -------
    numpy.ndarray
        The labels predicted for rows 1 to n - 1.

    Examples
    --------
    >>> online_logistic([[0], [9], [0], [9], [0]], list("ababa")).tolist()[2:]
    ['b', 'a']
    """
    labels = y if isinstance(y, np.ndarray) else pd.Series(list(y)).to_numpy()
    classes = encode(labels)
    if np.ndim(X) != 2 or np.shape(X)[0] != len(classes):
        raise MobpredError(f"X must have one row for each of the {len(classes)} labels.")
    return labels[first_visits(classes)][rank_classes(X, classes, 1, balanced)[0][:, 0]]


def rank_classes(
    X: Any, classes: np.ndarray, top: int, balanced: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` likeliest classes of rows 1 to n - 1, and their probabilities.

    Asked for one class, the solver stops as soon as that is certain, so its probability is rough.
    """
    from scipy import sparse  # slow to import

    if len(classes) < 2:
        return np.empty((0, top), np.intc), np.empty((0, top))
    rows, row_of = _distinct_rows(sparse.csr_array(X, dtype=float, copy=True))
    class_count = int(classes.max()) + 1
    slots, slot_of = np.unique(row_of.astype(np.int64) * class_count + classes, return_inverse=True)
    width = -(-class_count // LANES) * LANES
    if (3 * rows.shape[0] + 6 * rows.shape[1]) * width > MAX_CELLS:
        raise MobpredError(
            f"{len(classes):,} rows of {class_count:,} classes are too many to refit."
        )
    is_mild = (
        abs(rows.data).max() <= SINGLE_PRECISION_VALUE and len(classes) <= SINGLE_PRECISION_ROWS
    )
    real = np.float32 if is_mild else np.float64
    predicted, chances = predict_online(
        row_start=rows.indptr.astype(np.intc),
        feature=rows.indices.astype(np.intc),
        value=rows.data,
        label_start=np.searchsorted(slots // class_count, range(rows.shape[0] + 1)).astype(np.intc),
        label=(slots % class_count).astype(np.intc),
        row_of=row_of,
        label_slot_of=slot_of.astype(np.intc),
        balanced=balanced,
        top=top,
        model=np.zeros((6, rows.shape[1], width), real),
        fit=np.zeros((3, rows.shape[0], width), real),
    )
    if (predicted[:, 0] < 0).any():
        raise MobpredError("The regression did not converge. Bring the features to similar scales.")
    return predicted, chances


def _distinct_rows(matrix: Any) -> tuple[Any, np.ndarray]:
    """The distinct rows after a column of ones, and each row's number among them.

    Rows and columns are both put in order of first use.
    """
    if not np.isfinite(matrix.data).all():
        raise MobpredError("X has missing or infinite values.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    row_of = encode(
        (matrix.indices[start:end].tobytes(), matrix.data[start:end].tobytes())
        for start, end in pairwise(matrix.indptr.tolist())
    )
    distinct = matrix[first_visits(row_of)]
    starts = distinct.indptr[:-1]
    values = np.insert(distinct.data, starts, 1.0)
    features = np.insert(encode(distinct.indices) + 1, starts, 0)
    return type(matrix)((values, features, distinct.indptr + np.arange(len(starts) + 1))), row_of
