"""The three questions that the `best` model asks at each step: stay? where to? somewhere new?

Each is a choice among options with features. Row i uses nothing after item i.
"""

from typing import NamedTuple

import numpy as np

from mobpred.prediction import _history
from mobpred.prediction._counts import tallies
from mobpred.prediction.clock import Clock
from mobpred.symbols.codes import changes, combine, earlier_run, first_visits, lagged, run_ages

UNKNOWN = -1  # the answer to a question that was not put to the test


class Choices(NamedTuple):
    """Option `offered[i]` is "none of these", and has no features."""

    features: np.ndarray  # choices × options × features
    offered: np.ndarray
    chosen: np.ndarray


def stay_choices(codes: np.ndarray, clock: Clock | None) -> Choices:
    """Will the next symbol be the same as this one?"""
    stays, here = codes[1:] == codes[:-1], codes[:-1]
    age = np.log2(run_ages(here) + 1).astype(np.int32)
    everywhere, is_settled = np.zeros_like(here), np.minimum(age, 1)
    # Which of the last three symbols equal this one: it tells flickering between cells from travel.
    rhythm = sum((lagged(here, back) == here) << (back - 1) for back in (1, 2, 3)).astype(np.int32)
    contexts = [
        (everywhere, 0.8),
        (age, 1.0),
        (here, 1.0),
        (here, 0.8),
        (2 * here + is_settled, 1.0),
        (combine(here, age), 1.0),
        (combine(here, lagged(here)), 1.0),
        (rhythm, 1.0),
        (rhythm, 0.9),
        (combine(here, rhythm), 0.95),
    ]
    if clock:
        hour, weekday = clock.hour[:-1], clock.weekday[:-1]
        contexts += [
            (2 * hour + is_settled, 1.0),
            (combine(here, hour), 0.98),
            (combine(here, 24 * weekday + hour), 1.0),
        ]
    usual = _rate(everywhere, stays, 1.0, 0.5, 0.02)
    shifts = [_logit(_rate(c, stays, decay, usual, 3)) - _logit(usual) for c, decay in contexts]
    before = earlier_run(here, 1) - 1
    presence = [_presence(here, at, steps) for at in (here, before) for steps in (6, 24)]
    return _yes_or_no([np.ones(len(here)), _logit(usual), is_settled, *shifts, *presence], stays)


def destination_choices(
    codes: np.ndarray, clock: Clock | None, steps: np.ndarray
) -> tuple[Choices, np.ndarray]:
    """If the person moves after each of `steps`, where to? Also gives the places on offer."""
    is_start = changes(codes)
    day, minute = clock or (np.zeros_like(codes), np.zeros_like(codes))
    left_at = np.maximum(np.flatnonzero(is_start) - 1, 0)
    run = (np.cumsum(is_start, dtype=np.int32) - 1)[steps]
    places, evidence = _history.gather(
        codes[is_start], day[left_at], minute[left_at], (1440 * day + minute)[is_start], run, day[steps], minute[steps]
    )
    if clock is None:
        evidence = evidence[:, :, _history.UNTIMED]
    count = evidence.shape[2]
    features = np.ones((*places.shape, 2 * count + 1), np.float32)
    np.log1p(3 * evidence, out=features[:, :, :count])
    np.divide(evidence, evidence.sum(axis=1, keepdims=True) + 1, out=features[:, :, count:-1])
    offered = (places >= 0).sum(axis=1, dtype=np.int32)
    is_taken = places == codes[steps + 1, None]
    chosen = np.where(is_taken.any(axis=1), is_taken.argmax(axis=1), offered)
    chosen[~is_start[steps + 1]] = UNKNOWN
    return Choices(features, offered, chosen.astype(np.int32)), places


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
    columns = [  # the constants bring typical values near 0
        np.ones(len(here)),
        np.log(stops) - 4,
        np.log(np.cumsum(is_new[:-1])) - 2,
        is_new[:-1],
        lagged(is_new[:-1]),
        np.log((visits + 1) / stops) + 2,
        from_home[:-1] - np.cumsum(from_home[:-1]) / stops,
        _logit(np.clip(unforeseen, 0.01, 0.99)) + 1.5,
        np.sin(angle),
        np.cos(angle),
        weekday >= 5,
    ]
    contexts = [
        (everywhere, 0.95),
        (everywhere, 0.7),
        (here, 1.0),
        (clock.hour[:-1] // 4, 1.0),
        (weekday, 1.0),
    ]
    usual = _rate(everywhere, explores, 1.0, 0.5, 2)
    shifts = [_logit(_rate(c, explores, decay, usual, 5)) - _logit(usual) for c, decay in contexts]
    return _yes_or_no([*columns, *shifts], explores)


def _presence(codes: np.ndarray, at: np.ndarray, steps: int) -> np.ndarray:
    """The log of how many of the `steps` symbols before each one were `at`."""
    count = np.ones(len(codes), np.int16)
    for back in range(1, steps + 1):
        count[back:] += codes[:-back] == at[back:]
    return np.log(2 * count / steps)


def _rate(
    contexts: np.ndarray, outcomes: np.ndarray, decay: float, prior: np.ndarray | float, weight: float
) -> np.ndarray:
    """How often the outcome came about in this context so far, drawn towards `prior`."""
    successes, trials = tallies(contexts, outcomes.view(np.uint8), decay)
    return (successes + weight * prior) / (trials + weight)


def _logit(share: np.ndarray) -> np.ndarray:
    return np.log(share / (1 - share))


def _yes_or_no(columns: list[np.ndarray], answers: np.ndarray) -> Choices:
    features = np.stack(columns, axis=1, dtype=np.float32)[:, None, :]
    return Choices(features, np.ones(len(answers), np.int32), (~answers).astype(np.int32))
