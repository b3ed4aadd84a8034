"""Two baselines that studies of next-place prediction usually report."""

import numpy as np

from mobpred.predictors._counts import latest, leaders
from mobpred.predictors.baselines import markov, toploc
from mobpred.predictors.protocol import History, Predictor, Ranking
from mobpred.symbols.codes import combine, lagged

BACK_OFF = 0.1  # the share of its probability that each order leaves to the next lower one


def recent(history: History, top: int) -> Ranking:
    """Each place gets half the probability of the one seen after it."""
    skipped = int(history.details is not None and not history.details.may_repeat)  # this place
    places = latest(history.codes, top + skipped)[:-1, skipped:]
    return Ranking(places, (places >= 0) * 0.5 ** np.arange(1, top + 1))


def markov2(history: History, top: int) -> Ranking:
    current, following = history.codes[:-1], history.codes[1:]
    last_two = combine(current, lagged(current + 1))
    second = Ranking(*leaders(last_two, combine(last_two, following), following, top))
    return _backed_off(second, _backed_off(markov(history, top), toploc(history, top)))


def _backed_off(higher: Ranking, lower: Ranking) -> Ranking:
    """The places of `higher`, and after them the others of `lower`."""
    top, has_any = higher.places.shape[1], higher.places[:, :1] >= 0
    places = np.hstack([higher.places, lower.places])
    chances = np.hstack([higher.chances * (1 - BACK_OFF), lower.chances * BACK_OFF**has_any])
    order = np.argsort(places, axis=1, kind="stable")
    is_void = np.empty(places.shape, bool)
    np.put_along_axis(
        is_void, order, np.diff(np.take_along_axis(places, order, 1), prepend=-1) == 0, 1
    )
    kept = np.argsort(is_void, axis=1, kind="stable")[:, :top]
    places, chances = (
        np.take_along_axis(np.where(is_void, void, each), kept, 1)
        for void, each in [(-1, places), (0, chances)]
    )
    return Ranking(places, np.minimum.accumulate(chances, axis=1))


PREDICTORS = [
    Predictor(
        "recent",
        "the most recently visited place that can come next",
        recent,
        tasks=("next_place",),
    ),
    Predictor(
        "markov2", "the place that most often followed the last two, or else the last one", markov2
    ),
]
