"""Online accuracy of any of the models."""

from typing import Literal

import numpy as np
import pandas as pd

from mobpred.errors import MobpredError
from mobpred.prediction.baselines import BASELINES, baseline_guesses
from mobpred.prediction.best import best_guesses
from mobpred.prediction.clock import wall_clock
from mobpred.symbols.codes import Symbols, encode

Model = Literal["toploc", "markov", "stationary", "best"]


def online_accuracy(
    sequence: Symbols, model: Model, times: pd.DatetimeIndex | None = None
) -> float:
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
    if model not in (*BASELINES, "best"):
        raise MobpredError(f"Unknown model {model!r}: choose from {', '.join(BASELINES)}, best.")
    codes = encode(sequence)
    if len(codes) < 2:
        raise MobpredError(
            f"Prediction needs at least 2 symbols, and the sequence has {len(codes)}."
        )
    clock = None if times is None else wall_clock(times, len(codes))
    guesses = best_guesses(codes, clock) if model == "best" else baseline_guesses(codes)[model]
    return float(np.mean(guesses == codes[1:]))
