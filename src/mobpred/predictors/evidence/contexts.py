"""What followed before, in each of many contexts, and one cycle ago."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mobpred.predictors._counts import occurrences, tallies
from mobpred.predictors.evidence import _contexts, _periods, _votes
from mobpred.predictors.evidence.protocol import Features, Opinion, Options, Votes, keys_of
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes, combine, earlier_run, lagged, run_ages

PROPOSALS = 6
LIKELY_MOVE = 0.4  # a context in which moves came this often is an alert
Contexts = dict[str, tuple[np.ndarray, float]]  # by name: the contexts, and their counts' decay


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    codes, ranks, keys = task.codes, _contexts.recency_ranks(task.codes), keys_of(task)
    is_counted = (ranks[1:] > 0) | task.are_visits
    is_counted[np.concatenate(pieces)] = True
    counted, (lags, periods, exact_lags, exact_times) = np.flatnonzero(is_counted), _cycles(task)
    of_places, of_ranks = _contexts_of(task, ranks, counted)
    kinds, first = of_places | of_ranks, 0
    contexts = np.empty((len(counted), len(kinds)), np.intc)
    repeats = np.ones(contexts.shape, np.float32)
    for kind, (name, (context, decay)) in enumerate(kinds.items()):
        contexts[:, kind], first = context + first, first + int(context.max()) + 1
        if name.startswith("moves"):  # these count no stays
            repeats[ranks[counted + 1] == 0, kind] = -np.inf
        if decay == 1:
            outcomes = (codes if name in of_places else ranks)[counted + 1]
            repeats[:, kind] += occurrences(combine(context, outcomes))
    decays = np.array([decay for _, decay in kinds.values()], np.float32)
    counter = _contexts.Counter(
        codes, ranks, periods, counted, contexts, repeats, decays, place_kinds=len(of_places)
    )
    names = (*(f"contexts: {name}" for name in kinds), "cycles: period")
    stays = np.cumsum(ranks[counted] == 0)

    def features(steps: np.ndarray, votes: Votes, copied: np.ndarray, options: Options) -> Features:
        is_here, count = options.codes == codes[steps, None], np.searchsorted(counted, steps)
        staying = np.log((stays[count] + 0.01) / (count - stays[count] + 1))
        is_copied = (options.codes >= 0) & (options.codes == copied[:, :, None])
        shares = _votes.shares(*votes, options.codes)
        return {
            names: shares[:, :-1] - shares[:, -1:],
            "base: constant": np.ones((len(steps), 1)),
            "base: here": is_here,
            "base: staying": is_here * staying[:, None],
            "cycles: one lag ago": is_copied[0],
            "cycles: exact repeat": is_copied[1] * np.minimum(exact_times[steps, None], 4),
        }

    for steps in pieces:
        votes, back = counter.votes(steps), np.array([lags[steps], exact_lags[steps]])
        copied = np.where(back > 0, codes[steps + 1 - back], -1)
        proposed = np.column_stack([codes[steps], *copied, _votes.elected(*votes, PROPOSALS)])
        yield Opinion(partial(features, steps, votes, copied), keys[proposed])


def alerts(task: Task, ages: np.ndarray) -> np.ndarray:
    """The steps at which moves often came after as long a stay or at this time, or one came a cycle ago.

    `ages` says, by item, how many steps the stay has lasted.
    """
    here, age, moves, steps = task.codes[:-1], ages[:-1], ages[1:] == 0, np.arange(len(ages) - 1)
    echoes = [
        (lags[:-1] > 0) & (steps >= lags[:-1]) & moves[steps - lags[:-1]]
        for lags in _cycles(task)[:3]
    ]
    contexts = [age, combine(here, age), np.dot([1, 2, 4], echoes).astype(np.intc)]
    if clock := task.clock:
        slot = clock.minute[:-1] // (task.step_minutes or 60)
        contexts += [combine(here, slot), 7 * slot + clock.weekday[:-1]]
    found, stays = echoes[2], np.flatnonzero(age)
    for context in contexts:
        came, trials = tallies(context[stays], moves[stays].view(np.uint8), 1.0)
        found[stays] |= came >= LIKELY_MOVE * (trials + 2)
    return found


def _cycles(task: Task) -> tuple[np.ndarray, ...]:
    return task.once(
        "cycles", lambda: (*_periods.find(task.codes), *_periods.exact_repeats(task.codes))
    )


def _contexts_of(task: Task, ranks: np.ndarray, steps: np.ndarray) -> tuple[Contexts, Contexts]:
    """At those steps, the contexts that count places, and those that count recency ranks."""
    codes = task.codes
    here, before, third, fourth = (codes[(steps - back).clip(0)] for back in range(4))
    anywhere, age = np.zeros_like(here), _octaves(run_ages(codes)[steps], exact_below=8)
    last_two, after_one = combine(here, before), combine(here, earlier_run(codes, 1)[steps])
    after_two = combine(after_one, earlier_run(codes, 2)[steps])
    of_places = {
        "so far": (anywhere, 1.0),
        "just now": (anywhere, 0.9),
        "from here": (here, 1.0),
        "moves from here": (here, 1.0),
        "from here of late": (here, 0.9),
        "after the last two items": (last_two, 1.0),
        "after the last four items": (combine(last_two, combine(third, fourth)), 1.0),
        "after the item before last": (before, 1.0),
        "moves after the last two places": (after_one, 1.0),
        "moves after the last three places": (after_two, 1.0),
        "after this long here": (combine(here, age), 1.0),
    }
    streak = _octaves(run_ages(ranks)[steps], exact_below=12)
    of_ranks = {
        "rank of late": (anywhere, 0.97),
        "rank after a run of one rank": (combine(ranks[steps], streak), 1.0),
        "rank after the last two ranks": (combine(ranks[steps], lagged(ranks)[steps]), 1.0),
    }
    if clock := task.told_clock:
        hour, weekday = clock.minute[steps] // 60, (clock.day[steps] + 3) % 7
        moves = np.cumsum(changes(codes), dtype=np.intc)
        moves_today = moves[steps] - moves[steps - run_ages(clock.day)[steps]]
        of_places |= {
            "at this hour": (hour, 1.0),
            "at this hour on like days": (hour + 24 * (weekday >= 5), 0.97),
            "at this hour of the week": (hour + 24 * weekday, 1.0),
            "after this many moves today": (np.minimum(moves_today, 20), 1.0),
            "from here at this time of day": (combine(here, hour // 2), 1.0),
        }
        of_ranks["rank at this hour"] = (2 * hour + np.minimum(age, 1), 1.0)
    return of_places, of_ranks


def _octaves(counts: np.ndarray, exact_below: int) -> np.ndarray:
    """Small counts as they are, and larger ones by their doublings."""
    doublings = exact_below + np.frexp(counts // exact_below)[1]
    return np.where(counts < exact_below, counts, doublings).astype(np.intc)
