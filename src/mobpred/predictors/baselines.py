"""The three baselines of Cuttone et al."""

import numpy as np

from mobpred.predictors._counts import leaders
from mobpred.predictors.protocol import History, Predictor, Ranking, only
from mobpred.symbols.codes import combine


def toploc(history: History, top: int) -> Ranking:
    codes = history.codes
    places, shares = leaders(np.zeros_like(codes), codes, codes, top)
    return Ranking(places[1:], shares[1:])


def markov(history: History, top: int) -> Ranking:
    current, following = history.codes[:-1], history.codes[1:]
    places, shares = leaders(current, combine(current, following), following, top)
    unknown, overall = np.flatnonzero(places[:, 0] < 0), toploc(history, top)
    places[unknown], shares[unknown] = overall.places[unknown], overall.chances[unknown]
    return Ranking(places, shares)


def stationary(history: History, top: int) -> Ranking:
    return only(history.codes[:-1], top)


PREDICTORS = [
    Predictor("toploc", "the most frequent place so far", toploc, "baselines"),
    Predictor("markov", "the place that most often followed this one", markov, "baselines"),
    Predictor("stationary", "no move", stationary, "baselines", tasks=("next_cell",)),
]


TRIVIAL_GUESSES = {"next_place": "toploc", "next_cell": "stationary"}
BASELINES = tuple(predictor.name for predictor in PREDICTORS)
