"""Simple guesses, which a cleverer model ought to beat. The first three are Cuttone et al.'s."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from mobpred.core.clock import Clock, wall_clock
from mobpred.predictors._counts import latest, leaders, occurrences
from mobpred.predictors.evidence.motion import paces, pinpointed_after
from mobpred.predictors.protocol import Predictor, Ranking, only, without
from mobpred.predictors.task import Task
from mobpred.symbols.codes import combine, lagged
from mobpred.symbols.spaces import Cells

BASELINES = ("toploc", "markov", "stationary")
BACK_OFF = 0.1  # the share of its probability that each order leaves to the next lower one


def toploc(task: Task, top: int) -> Ranking:
    places, shares = leaders(np.zeros_like(task.codes), task.codes, task.codes, top)
    return Ranking(places[1:], shares[1:])


def markov(task: Task, top: int) -> Ranking:
    current, following = task.codes[:-1], task.codes[1:]
    places, shares = leaders(current, combine(current, following), following, top)
    unknown, overall = np.flatnonzero(places[:, 0] < 0), toploc(task, top)
    places[unknown], shares[unknown] = overall.places[unknown], overall.chances[unknown]
    return Ranking(places, shares)


def stationary(task: Task, top: int) -> Ranking:
    return only(task.codes[:-1])


def toploc_other(task: Task, top: int) -> Ranking:
    places, shares, _ = toploc(task, top + 1)
    here = task.codes[:-1, None]
    elsewhere = 1 - (occurrences(task.codes)[:-1, None] + 1) / np.arange(1, len(here) + 1)[:, None]
    return without(Ranking(places, shares / elsewhere.clip(1e-9)), places == here, top)


def recent(task: Task, top: int) -> Ranking:
    """Each place gets half the probability of the one seen after it."""
    skipped = int(not task.may_repeat)  # this place
    places = latest(task.codes, top + skipped)[:-1, skipped:]
    return Ranking(places, (places >= 0) * 0.5 ** np.arange(1, top + 1))


def markov2(task: Task, top: int) -> Ranking:
    current, following = task.codes[:-1], task.codes[1:]
    last_two = combine(current, lagged(current + 1))
    second = Ranking(*leaders(last_two, combine(last_two, following), following, top))
    return _backed_off(second, _backed_off(markov(task, top), toploc(task, top)))


def ruler(task: Task, top: int) -> Ranking:
    space, steps = cast(Cells, task.space), np.arange(len(task.codes) - 1)
    keys, pace = space.keys[task.codes[:-1]], paces(task, steps)
    keys[pace != 0] = space.around(pinpointed_after(task, steps[pace != 0], pace[pace != 0]))
    return only(keys)._replace(space=space)


@dataclass(frozen=True, eq=False)
class Usual(Predictor):
    """By the hour, on weekdays or at weekends. Failing that, on any day, and then at any time."""

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        steps, count = task.last_known(targets), len(task.codes)
        past, asked = (
            _hours(wall_clock(times, len(times)))
            for times in (task.arrivals, task.asked_about(targets))
        )
        found = Ranking(np.full((len(steps), top), -1), np.zeros((len(steps), top)))
        for kinds in (48, 24, 1):
            if len(lacking := np.flatnonzero(found.places[:, 0] < 0)):
                # What is known of a context after a step is what is known before its next item.
                contexts = np.append(past % kinds, range(kinds)).astype(np.intc)
                codes = np.pad(task.codes, (0, kinds))
                places, shares = leaders(contexts, combine(contexts, codes), codes, top)
                order, span = np.argsort(contexts, kind="stable"), np.int64(count + kinds)
                after = asked[lacking] % kinds * span + steps[lacking]
                rows = order[np.searchsorted(contexts[order] * span + order, after, "right")]
                found.places[lacking], found.chances[lacking] = places[rows], shares[rows]
        return found


def _hours(clock: Clock) -> np.ndarray:
    return clock.hour + 24 * (clock.weekday >= 5)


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
    places, chances, _ = without(Ranking(places, chances), is_void, top)
    return Ranking(places, np.minimum.accumulate(chances, axis=1))


def trivial_guess(task: str, repeats: str) -> str:
    """Where repeats are merged, the present place never comes next, so naming it is no fair guess."""
    if task == "next_cell":
        return "stationary"
    return "toploc" if repeats == "keep" else "toploc_other"


CELLS, PLACES = ("next_cell",), ("next_place",)
USUAL = Usual(
    "usual", "the most frequent place at that time, on that kind of day", toploc, "horizons"
)
PREDICTORS = [
    Predictor("toploc", "the most frequent place so far", toploc, "baselines"),
    Predictor("markov", "the place that most often followed this one", markov, "baselines"),
    Predictor("stationary", "no move", stationary, "baselines", CELLS),
    Predictor(
        "toploc_other", "the most frequent place but this one", toploc_other, "baselines", PLACES
    ),
    Predictor("ruler", "the last move, continued", ruler, "baselines", CELLS, needs_cells=True),
    USUAL,
    Predictor("recent", "the most recently visited place that can come next", recent, tasks=PLACES),
    Predictor(
        "markov2", "the place that most often followed the last two, or else the last one", markov2
    ),
]
