"""Evidence on the next item: what followed before, in each of many contexts."""

from collections.abc import Iterator

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors._counts import occurrences
from mobpred.predictors.choice import Choices
from mobpred.predictors.evidence import _contexts, _periods
from mobpred.symbols.codes import changes, combine, earlier_run, lagged, run_ages

STEPS_AT_ONCE = 2048  # their features then fit the processor's cache
Contexts = dict[
    str, tuple[np.ndarray, float]
]  # by name: each step's context, and its counts' decay


def next_choices(
    codes: np.ndarray,
    clock: Clock | None,
    destinations: np.ndarray,
    chances: np.ndarray,
    rows: np.ndarray,
) -> Iterator[tuple[Choices, np.ndarray]]:
    """A piece at a time, the choice of each next item, and the places on offer.

    `rows` gives each step's row of likely `destinations` and their `chances`.
    """
    ranks = _contexts.recency_ranks(codes)
    of_places, of_ranks = _contexts_of(
        codes[:-1], ranks[:-1], clock and Clock(*(part[:-1] for part in clock))
    )
    kinds = {**of_places, **of_ranks}
    contexts, repeats = (
        np.empty((len(rows), len(kinds)), np.intc),
        np.ones((len(rows), len(kinds)), np.float32),
    )
    first = 0
    for kind, (name, (context, decay)) in enumerate(kinds.items()):
        contexts[:, kind], first = context + first, first + int(context.max()) + 1
        if decay == 1:
            repeats[:, kind] += occurrences(
                combine(context, (codes if name in of_places else ranks)[1:])
            )
    decays = np.array([decay for _, decay in kinds.values()], np.float32)
    counter = _contexts.Counter(
        codes,
        ranks,
        clock.day if clock else np.arange(len(codes), dtype=np.intc),
        _periods.find(codes),
        _periods.exact_repeats(codes),
        contexts,
        repeats,
        decays,
        len(of_places),
    )
    names = (*_contexts.EXTRA_NAMES, *kinds)
    for start in range(0, len(rows), STEPS_AT_ONCE):
        places, features = counter.gather(
            destinations, chances, rows[start : start + STEPS_AT_ONCE]
        )
        yield Choices.among(places, codes[start + 1 :][: len(places)], names, features), places


def _contexts_of(
    here: np.ndarray, ranks: np.ndarray, clock: Clock | None
) -> tuple[Contexts, Contexts]:
    """Those that count places, and those that count recency ranks."""
    anywhere, age = np.zeros_like(here), _octaves(run_ages(here), exact_below=8)
    last_two = combine(here, lagged(here))
    last_four = combine(last_two, lagged(last_two, 2))
    after_one = combine(here, earlier_run(here, 1))
    two_ranks = combine(ranks, lagged(ranks))
    of_places = {
        "so far": (anywhere, 1.0),
        "just now": (anywhere, 0.9),
        "from here": (here, 1.0),
        "from here of late": (here, 0.9),
        "after the last two items": (last_two, 1.0),
        "after the last four items": (last_four, 1.0),
        "after the item before last": (lagged(here), 1.0),
        "after the last two places": (after_one, 1.0),
        "after the last three places": (combine(after_one, earlier_run(here, 2)), 1.0),
        "after this long here": (combine(here, age), 1.0),
    }
    of_ranks = {
        "rank of late": (anywhere, 0.97),
        "rank after a run of one rank": (
            combine(ranks, _octaves(run_ages(ranks), exact_below=12)),
            1.0,
        ),
        "rank after the last two ranks": (two_ranks, 1.0),
    }
    if clock:
        hour, weekday = clock.hour, clock.weekday
        of_places |= {
            "at this hour": (hour, 1.0),
            "at this hour on like days": (hour + 24 * (weekday >= 5), 0.97),
            "at this hour of the week": (hour + 24 * weekday, 1.0),
            "after this many moves today": (np.minimum(_moves_today(here, clock.day), 20), 1.0),
            "from here at this time of day": (combine(here, hour // 2), 1.0),
        }
        of_ranks["rank at this hour"] = (2 * hour + np.minimum(age, 1), 1.0)
    return of_places, of_ranks


def _octaves(counts: np.ndarray, exact_below: int) -> np.ndarray:
    """Small counts as they are, and larger ones by their doublings."""
    return np.where(
        counts < exact_below, counts, exact_below + np.frexp(counts // exact_below)[1]
    ).astype(np.intc)


def _moves_today(here: np.ndarray, day: np.ndarray) -> np.ndarray:
    moves = np.cumsum(changes(here), dtype=np.intc)
    return moves - moves[np.arange(len(day)) - run_ages(day)]
