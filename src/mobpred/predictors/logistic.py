"""Logistic regression that is refitted at every step."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.predictors._softmax import predict_online
from mobpred.symbols.codes import Symbols, changes, encode, first_visits

LANES = 8  # the solver takes classes in blocks of this many
MAX_CELLS = 200_000_000  # (3 × distinct rows + 6 × features) × classes: the solver's memory
# Single precision is twice as fast, and exact enough for features and row counts up to these.
SINGLE_PRECISION_VALUE = 16
SINGLE_PRECISION_ROWS = 10_000


class Design(NamedTuple):
    """The distinct rows of features after a column of ones, as a sparse matrix in order of first use."""

    row_start: np.ndarray
    feature: np.ndarray
    value: np.ndarray
    row_of: np.ndarray  # by step

    @classmethod
    def of(cls, columns: np.ndarray, values: np.ndarray) -> "Design":
        """Each step has a row of values, and one of the columns that they lie in."""
        entries = np.ones((len(values), values.shape[1] + 1, 2))
        entries[:, 0, 0], entries[:, 1:, 0], entries[:, 1:, 1] = -1, columns * (values != 0), values
        row_of = encode(
            entries.reshape(len(values), -1).view(f"V{entries[0].nbytes}")[:, 0].tolist()
        )
        distinct = entries[first_visits(row_of)]
        is_set = distinct[:, :, 1] != 0
        feature, value = distinct[is_set].T
        starts = np.append(0, is_set.sum(axis=1).cumsum()).astype(np.intc)
        return cls(starts, encode(feature.astype(int)), value.copy(), row_of)

    @classmethod
    def from_matrix(cls, X: Any) -> "Design":
        from scipy import sparse  # slow to import

        matrix = sparse.csr_array(X, dtype=float, copy=True)
        if not np.isfinite(matrix.data).all():
            raise MobpredError("X has missing or infinite values.")
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        counts = np.diff(matrix.indptr)
        is_set = np.arange(counts.max()) < counts[:, None]
        columns, values = np.zeros((2, *is_set.shape))
        columns[is_set], values[is_set] = matrix.indices, matrix.data
        return cls.of(columns, values)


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
    if len(classes) < 2:
        return labels[:0]
    ranked, _ = rank_classes(Design.from_matrix(X), classes, 1, balanced)
    return labels[first_visits(classes)][ranked[:, 0]]


def rank_classes(
    design: Design,
    classes: np.ndarray,
    top: int,
    balanced: bool = False,
    is_asked: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` likeliest classes of rows 1 to n - 1, and their probabilities.

    Asked for one class, the solver stops as soon as that is certain, so its probability is rough.
    With `is_asked`, it solves for those of these rows alone.
    """
    row_of, rows, features = design.row_of, len(design.row_start) - 1, int(design.feature.max()) + 1
    class_count = int(classes.max()) + 1
    pairs = row_of.astype(np.int64) * class_count + classes
    slots = np.sort(pairs)
    slots = slots[changes(slots)]
    width = -(-class_count // LANES) * LANES
    if (3 * rows + 6 * features) * width > MAX_CELLS:
        raise MobpredError(
            f"{len(classes):,} rows of {class_count:,} classes are too many to refit."
        )
    is_mild = (
        abs(design.value).max() <= SINGLE_PRECISION_VALUE and len(classes) <= SINGLE_PRECISION_ROWS
    )
    is_asked = np.ones(len(classes) - 1, bool) if is_asked is None else is_asked
    real = np.float32 if is_mild else np.float64
    predicted, chances = predict_online(
        *design,
        label_start=slots.searchsorted(np.arange(rows + 1) * class_count).astype(np.intc),
        label=(slots % class_count).astype(np.intc),
        label_slot_of=slots.searchsorted(pairs).astype(np.intc),
        is_asked=is_asked.view(np.uint8),
        balanced=balanced,
        top=top,
        features=features,
        buffer=np.zeros(width, real),
    )
    if (predicted[is_asked, 0] < 0).any():
        raise MobpredError("The regression did not converge. Bring the features to similar scales.")
    return predicted, chances
