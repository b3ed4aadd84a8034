from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from itertools import count, islice, product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, norm

from mobpred.symbols.cells import grid_cells
from mobpred.synthetic.sources import KINDS, draw, has_map
from mobpred.synthetic.sources.moving import moving_on
from mobpred.synthetic.sources.odds import NEW, Urn, among, filtered, over
from mobpred.synthetic.sources.recording import CELL_M, recorded

LENGTH, SEEDS = 1500, 4
STEPS = SEEDS * (LENGTH - 1)
UNTIMED = {
    "first_order",
    "second_order",
    "next_place",
    "routes",
    "iid",
    "explore_and_return",
    "bus",
    "shared_account",
    "park_and_walk",
    "random_pairs",
    "random_triples",
    "fads",
    "cab",
    "watchman",
}
IRREGULAR = {"check_ins", "errands", "day_and_night", "call_records", "carer", "shopper"}
every_kind = pytest.mark.parametrize("kind", KINDS)


@cache
def runs(kind, may_repeat=True):
    return [draw(kind, LENGTH, seed, may_repeat) for seed in range(SEEDS)]


def sampling_error(accuracy, steps):
    """Four binomial errors. Odds that vary from step to step only make the true error smaller."""
    return 4 * np.sqrt(accuracy * (1 - accuracy) / steps)


def cells(track):
    return np.floor(track.real) + 1j * np.floor(track.imag)


def forward_accuracy(sequence, contexts):
    """Of guessing the symbol that has most often followed the context so far."""
    counts, leader, hits = Counter(), {}, 0
    for context, symbol in zip(contexts[:-1].tolist(), sequence[1:].tolist(), strict=True):
        hits += leader.get(context) == symbol
        counts[context, symbol] += 1
        if counts[context, symbol] >= counts[context, leader.get(context)]:
            leader[context] = symbol
    return hits / (len(sequence) - 1)


@pytest.mark.parametrize(
    ("kind", "may_repeat"),
    [(kind, True) for kind in KINDS] + [(kind, False) for kind in KINDS if not has_map(kind)],
)
def test_the_guesses_come_true_as_often_as_the_truth_says(kind, may_repeat):
    surplus = []
    for run in runs(kind, may_repeat):
        assert may_repeat or np.diff(run.sequence).all()
        surplus.append(np.mean(run.guesses == run.sequence[1:]) - run.accuracy)
        assert abs(surplus[-1]) <= sampling_error(run.accuracy, LENGTH - 1)
    truth = np.mean([run.accuracy for run in runs(kind, may_repeat)])
    assert abs(np.mean(surplus)) <= sampling_error(truth, STEPS)


@every_kind
def test_no_simple_predictor_beats_the_truth(kind):
    for sequence, truth, _, times, *_ in runs(kind):
        hours = np.arange(LENGTH) % 24 if times is None else times.hour
        accuracies = {
            "most frequent": forward_accuracy(sequence, np.zeros(LENGTH)),
            "first-order Markov": forward_accuracy(sequence, sequence),
            "most frequent at this hour": forward_accuracy(sequence, hours),
            "same as now": np.mean(sequence[1:] == sequence[:-1]),
        }
        assert max(accuracies.values()) <= truth + sampling_error(truth, LENGTH - 1), accuracies


@every_kind
@pytest.mark.parametrize("length", [2, 50])
def test_lengths_and_times(kind, length):
    for seed in range(10):
        sequence, accuracy, entropy, times, guesses, _ = draw(kind, length, seed)
        assert (sequence.shape, guesses.shape) == ((length,), (length - 1,))
        assert sequence.dtype.kind == guesses.dtype.kind == "i"
        assert pd.unique(sequence).tolist() == list(range(sequence.max() + 1))
        assert guesses.min() >= -1
        assert 0 <= accuracy <= 1
        assert entropy >= 0
        if kind in UNTIMED:
            assert times is None
        elif kind in IRREGULAR:
            assert (len(times), str(times.tz)) == (length, "UTC")
            assert (times[1:] > times[:-1]).all()
        else:
            assert times.equals(pd.date_range("2024-01-01", periods=length, freq="h", tz="UTC"))


@every_kind
def test_the_seed_decides_the_draw(kind):
    first, again, other = (draw(kind, 300, seed) for seed in (1, 1, 2))
    for mine, theirs in zip(first, again, strict=True):
        assert np.array_equal(mine, theirs)
    assert not np.array_equal(first.sequence, other.sequence)


def test_one_symbol_has_no_truth():
    with pytest.raises(ValueError, match="at least 2"):
        draw("iid", 1, 0)


@pytest.mark.parametrize(
    ("kind", "order"), [("iid", 0), ("first_order", 1), ("next_place", 1), ("second_order", 2)]
)
def test_counting_on_a_long_draw_finds_the_truth(kind, order):
    length = 50_000
    draws = (draw(kind, length, seed) for seed in count())
    # Counting needs every context to come up often.
    for run in islice((run for run in draws if run.sequence.max() < 50), 2):
        symbols, after = run.sequence.tolist(), defaultdict(Counter)
        for step in range(order, length):
            after[tuple(symbols[step - order : step])][symbols[step]] += 1
        rows = [np.array(list(row.values())) for row in after.values()]
        bits = -sum(row @ np.log2(row / row.sum()) for row in rows)
        assert sum(row.max() for row in rows) / length == pytest.approx(run.accuracy, abs=0.01)
        assert bits / length == pytest.approx(run.entropy, abs=0.06)


def test_a_lattice_neighbour_can_be_named_before_it_is_seen():
    walks = [draw("lattice_walk", 50, seed) for seed in range(10)]
    assert {round(1 / walk.accuracy, 9) for walk in walks} == {4, 6}
    assert all(2**walk.entropy == pytest.approx(1 / walk.accuracy) for walk in walks)


@pytest.mark.parametrize("kind", list(filter(has_map, KINDS)))
def test_a_symbol_is_the_cell_of_its_position_and_a_ruler_does_not_beat_the_truth(kind):
    for run in runs(kind):
        _, _, lat, lon = recorded(run, False, 0)
        assert np.array_equal(pd.factorize(grid_cells(lat, lon, CELL_M))[0], run.sequence)
        aimed = 2 * run.track[1:-1] - run.track[:-2]
        ruler = np.mean(cells(aimed) == cells(run.track[2:]))
        assert ruler <= run.accuracy + sampling_error(run.accuracy, LENGTH)


def test_a_ship_s_odds_are_those_of_a_normal_cloud():
    track, rng = [0j], np.random.default_rng(0)
    odds = next(moving_on(track, [(1, 2.2 + 0.5j, 0.2)], rng))
    assert odds.accuracy == pytest.approx(
        (norm.cdf(4) - norm.cdf(-1)) * (1 - 2 * norm.cdf(-2.5)), abs=1e-3
    )
    for _ in range(2000):
        step = moving_on(track, [(1, 2.2 + 0.5j, 0.2)], rng)
        with suppress(StopIteration):
            step.send(next(step).pick(rng))
    assert kstest(np.real(track[1:]), norm(2.2, 0.2).cdf).pvalue > 0.01


def test_a_new_place_cannot_be_named():
    run = runs("out_and_back")[0]
    is_new = run.sequence[1:] > np.maximum.accumulate(run.sequence)[:-1]
    assert np.array_equal(run.guesses, np.where(is_new, -1, run.sequence[1:]))
    assert (run.accuracy, run.entropy) == (pytest.approx(1 - is_new.mean()), 0)


def test_odds_merge_repeats_and_count_a_new_place_as_one_outcome():
    assert among([NEW, 7, 3, 7], [4, 1, 0, 3])[:3] == (7, 0.5, 1)
    assert among([NEW, 7], [3, 1])[:2] == (7, 0.25)
    assert among([NEW, 7], [1, 0])[:3] == (NEW, 0, 0)
    assert over(np.array([1.0, 0, 2, 1]))[:3] == (2, 0.5, 1.5)
    assert among([NEW, 7, 3], [1, 6, 1]).without(7)[:3] == (3, 0.5, 1)
    assert over(np.array([1.0, 0, 2, 1])).without(2)[:3] == (0, 0.5, 1)


def test_the_urn_agrees_with_the_odds_written_out():
    rng, urn = np.random.default_rng(0), Urn()
    urn.visit(99)
    for here in rng.integers(6, size=200).tolist():
        urn.visit(here)
        others = {place: visits for place, visits in urn.visits.items() if place != here}
        plain = among([NEW, *others], [sum(others.values()) / 3, *others.values()])
        odds = urn.leaving(here, 0.25)
        assert odds[1:3] == pytest.approx(plain[1:3])
        assert others[odds.guess] == max(others.values())


def test_the_filter_agrees_with_a_sum_over_all_hidden_paths():
    rng, seen = np.random.default_rng(0), [2, 0, 3, 3]
    moves, shows = rng.dirichlet(np.ones(3), 3), rng.dirichlet(np.ones(4), 3)
    forecast = sum(
        moves[path[:-1], path[1:]].prod() * shows[path[:-1], seen].prod() * shows[path[-1]]
        for path in product(range(3), repeat=len(seen) + 1)
    )
    steps = filtered(moves, shows)
    next(steps)
    assert [steps.send(symbol) for symbol in seen][-1][:3] == pytest.approx(over(forecast)[:3])
