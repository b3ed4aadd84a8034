"""The three questions that the `best` model asks at each step: stay? where to? somewhere new?

Each is a choice among options with features. Row i uses nothing after item i.
"""

from typing import NamedTuple

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors import _history
from mobpred.predictors._counts import tallies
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
    repeats = [lagged(here, back) == here for back in (1, 2, 3)]
    rhythm = (repeats[0] + 2 * repeats[1] + 4 * repeats[2]).astype(np.int32)
    usual = _rate(everywhere, stays, 1.0, 0.5, 0.02)
    # A rarely seen cell is taken to be like other cells that had been seen as rarely.
    familiarity = np.log2(tallies(here, stays.view(np.uint8), 1.0)[1] + 1).astype(np.int32)
    at_its_like = _rate(familiarity, stays, 1.0, usual, 3)
    at_here = _rate(here, stays, 1.0, at_its_like, 2)
    anywhere = [(everywhere, 0.8), (age, 1.0), (rhythm, 1.0), (rhythm, 0.9)]
    local = [
        (here, 0.8),
        (2 * here + is_settled, 1.0),
        (combine(here, age), 1.0),
        (combine(here, lagged(here)), 1.0),
        (combine(here, rhythm), 0.98),
    ]
    if clock:
        hour, weekday = clock.hour[:-1], clock.weekday[:-1]
        anywhere.append((2 * hour + is_settled, 1.0))
        local += [(combine(here, hour), 0.98), (combine(here, 24 * weekday + hour), 1.0)]
    before = earlier_run(here, 1) - 1
    columns = [
        np.ones(len(here)),
        is_settled,
        _logit(at_here),
        _logit(at_its_like),
        *_shifts(anywhere, stays, usual, 3),
        *_shifts(local, stays, at_here, 4),
        *(_presence(here, at, steps) for at in (here, before) for steps in (6, 24)),
    ]
    return _yes_or_no(columns, stays)


def destination_choices(
    codes: np.ndarray, clock: Clock | None, steps: np.ndarray
) -> tuple[Choices, np.ndarray]:
    """If the person moves after each of `steps`, where to? Also gives the places on offer."""
    is_start = changes(codes)
    day, minute = clock or (np.zeros_like(codes), np.zeros_like(codes))
    left_at = np.maximum(np.flatnonzero(is_start) - 1, 0)
    run = (np.cumsum(is_start, dtype=np.int32) - 1)[steps]
    places, evidence = _history.gather(
        codes[is_start],
        day[left_at],
        minute[left_at],
        (1440 * day + minute)[is_start],
        run,
        day[steps],
        minute[steps],
    )
    if clock is None:
        evidence = evidence[:, :, _history.UNTIMED]
    count = evidence.shape[2]
    features = np.ones((*places.shape, 2 * count + 1), np.float32)
    features[:, :, :count] = np.log(1 + 3 * evidence)
    features[:, :, count:-1] = evidence / (np.einsum("ijk->ik", evidence)[:, None] + 1)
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
    return _yes_or_no([*columns, *_shifts(contexts, explores, usual, 5)], explores)


def _presence(codes: np.ndarray, at: np.ndarray, steps: int) -> np.ndarray:
    """The log of how many of the `steps` symbols before each one were `at`."""
    count = np.ones(len(codes), np.int16)
    for back in range(1, steps + 1):
        count[back:] += codes[:-back] == at[back:]
    return np.log(2 * count / steps)


def _shifts(
    contexts: list[tuple[np.ndarray, float]], outcomes: np.ndarray, prior: np.ndarray, weight: float
) -> list[np.ndarray]:
    """How far each context, with its decay, has moved the log odds away from `prior`."""
    base = _logit(prior)
    return [
        _logit(_rate(context, outcomes, decay, prior, weight)) - base for context, decay in contexts
    ]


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


def _yes_or_no(columns: list[np.ndarray], answers: np.ndarray) -> Choices:
    features = np.stack(columns, axis=1, dtype=np.float32)[:, None, :]
    return Choices(features, np.ones(len(answers), np.int32), (~answers).astype(np.int32))
