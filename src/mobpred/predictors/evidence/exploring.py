"""Evidence on whether the next place will be a new one."""

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors._counts import tallies
from mobpred.predictors.choice import Choices
from mobpred.symbols.codes import first_visits, lagged


def exploration_choices(
    places: np.ndarray, clock: Clock, unforeseen: np.ndarray, from_home: np.ndarray
) -> Choices:
    """Will the next place be a new one?

    `unforeseen` is the chance that it is none of the likely places, and `from_home` the feature
    `d_from_home`.
    """
    is_new = first_visits(places)
    explores, here, everywhere = is_new[1:], places[:-1], np.zeros_like(places[:-1])
    visits = tallies(here, explores.view(np.uint8), 1.0)[1]
    stops = np.arange(1, len(places))
    weekday, angle = clock.weekday[:-1], clock.minute[:-1] * (2 * np.pi / 1440)
    usual = _rate(everywhere, explores, 1.0, 0.5, 2)

    def shift(context: np.ndarray, decay: float = 1.0) -> np.ndarray:
        """How far the context has moved the log odds away from the usual ones."""
        return _logit(_rate(context, explores, decay, usual, 5)) - _logit(usual)

    columns = {  # the constants bring typical values near 0
        "constant": np.ones(len(here)),
        "stops so far": np.log(stops) - 4,
        "places so far": np.log(np.cumsum(is_new[:-1])) - 2,
        "this place is new": is_new[:-1],
        "the last place was new": lagged(is_new[:-1]),
        "share of stops here": np.log((visits + 1) / stops) + 2,
        "distance from home": from_home[:-1] - np.cumsum(from_home[:-1]) / stops,
        "none of the likely places": _logit(np.clip(unforeseen, 0.01, 0.99)) + 1.5,
        "sine of the time of day": np.sin(angle),
        "cosine of the time of day": np.cos(angle),
        "weekend": weekday >= 5,
        "rate of late": shift(everywhere, 0.95),
        "rate just now": shift(everywhere, 0.7),
        "rate from here": shift(here),
        "rate at this time of day": shift(clock.hour[:-1] // 4),
        "rate on this weekday": shift(weekday),
    }
    features = np.stack(list(columns.values()), axis=1, dtype=np.float32)[:, None, :]
    return Choices(
        tuple(columns), features, np.ones(len(here), np.int32), (~explores).astype(np.int32)
    )


def _rate(
    contexts: np.ndarray,
    outcomes: np.ndarray,
    decay: float,
    prior: np.ndarray | float,
    weight: float,
) -> np.ndarray:
    """How often the outcome came about in this context so far, drawn towards `prior`."""
    successes, trials = tallies(contexts, outcomes.view(np.uint8), decay)
    return (successes + weight * prior) / (trials + weight)


def _logit(share: np.ndarray) -> np.ndarray:
    share = np.clip(share, 1e-6, 1 - 1e-6).astype(np.float32)
    return np.log(share / (1 - share))
