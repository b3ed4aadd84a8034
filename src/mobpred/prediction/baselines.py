"""The three baselines of Cuttone et al. Each guesses `codes[1:]`, one step at a time."""

import numpy as np

from mobpred.prediction._counts import leaders
from mobpred.symbols.codes import combine

BASELINES = ("toploc", "markov", "stationary")


def baseline_guesses(codes: np.ndarray) -> dict[str, np.ndarray]:
    """Guesses by model, for two or more symbols that `encode` has numbered."""
    current, following = codes[:-1], codes[1:]
    toploc = leaders(np.zeros_like(codes), codes, codes)[1:]
    successor = leaders(current, combine(current, following), following)
    markov = np.where(successor < 0, toploc, successor)
    return {"toploc": toploc, "markov": markov, "stationary": current}


def baseline_accuracies(codes: np.ndarray) -> dict[str, float]:
    """Accuracy by model: NaN where there is nothing to predict."""
    if len(codes) < 2:
        return dict.fromkeys(BASELINES, np.nan)
    following = codes[1:]
    return {
        model: int(np.count_nonzero(guesses == following)) / len(guesses)
        for model, guesses in baseline_guesses(codes).items()
    }
