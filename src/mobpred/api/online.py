"""Online accuracy of any of the models."""

import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.evaluation.scoring import accuracy
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.task import Task
from mobpred.symbols.codes import Symbols, encode


def online_accuracy(sequence: Symbols, model: str, times: pd.DatetimeIndex | None = None) -> float:
    """The share of symbols that a model predicts from those before them.

    Parameters
    ----------
    sequence
        Two or more hashable symbols. All but the first are predicted.
    model
        ``"toploc"``: the most frequent symbol so far.
        ``"markov"``: the most frequent successor of the current symbol, or else ``"toploc"``.
        ``"stationary"``: the current symbol.
        ``"best"``: a learning model of whether the person stays and where they go.
    times
        Each symbol's local time, in order. Only ``"best"`` uses them.

    Returns
    -------
    float

    Examples
    --------
    >>> online_accuracy("aaabb", "stationary")
    0.75
    """
    task = Task(codes := encode(sequence), lambda: times)
    models = [name for name, predictor in ALL_PREDICTORS.items() if not predictor.lacks(task)]
    if model not in models:
        raise MobpredError(f"Unknown model {model!r}: choose from {', '.join(models)}.")
    if len(codes) < 2:
        raise MobpredError(
            f"Prediction needs at least 2 symbols, and the sequence has {len(codes)}."
        )
    return accuracy(ALL_PREDICTORS[model], task)
