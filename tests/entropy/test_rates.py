import os
import tracemalloc
from itertools import pairwise
from math import log2

import numpy as np
import pandas as pd
import pytest
from support import random_sequences

import mobpred
from mobpred.entropy._sums import most_successors
from mobpred.entropy.rates import prefix_entropies
from mobpred.symbols.codes import encode


def brute_force_lengths(sequence):
    text = "".join(chr(48 + symbol) for symbol in sequence)
    return [
        1 + max(size for size in range(len(text) - at + 1) if text[at : at + size] in text[:at])
        for at in range(len(text))
    ]


@pytest.mark.parametrize(
    ("sequence", "lengths", "smith", "song", "reachable"),
    [
        ([0] * 8, [1, 2, 3, 4, 5, 4, 3, 2], 0.706160361546, 1.0, 1),
        ([0, 1] * 4, [1, 1, 3, 3, 5, 4, 3, 2], 0.813928638042, 1.090909090909, 1),
        ([0, 1, 0, 2, 1, 2], [1, 1, 2, 1, 2, 2], 1.364592124656, 1.723308333814, 2),
        ([1, 2, 12, 1, 21, 2, 11, 1], [1, 1, 1, 2, 1, 2, 1, 2], 1.646705243986, 2.181818181818, 2),
        (
            [0, 0, 1, 2, 0, 0, 0, 1, 2, 0],
            [1, 2, 1, 1, 3, 6, 5, 4, 3, 2],
            0.876662358589,
            1.186402891031,
            2,
        ),
    ],
)
def test_worked_examples(sequence, lengths, smith, song, reachable):
    assert mobpred.match_lengths(sequence).tolist() == lengths
    assert mobpred.entropy_rate(sequence) == pytest.approx(smith, abs=1e-11)
    assert mobpred.entropy_rate(sequence, "song") == pytest.approx(song, abs=1e-11)
    assert mobpred.predictability(sequence).reachable == reachable


def test_match_lengths_and_successors_equal_a_brute_force():
    for sequence in random_sequences(600, 150):
        assert mobpred.match_lengths(sequence).tolist() == brute_force_lengths(sequence)
        pairs = set(pairwise(sequence))
        most = max(sum(first == symbol for first, _ in pairs) for symbol in sequence)
        assert mobpred.predictability(sequence).reachable == most


def test_states_with_many_edges_equal_a_brute_force():
    spokes = np.random.default_rng(1).integers(1, 120, 400)
    sequence = np.column_stack([np.zeros_like(spokes), spokes % 3 + 200, spokes]).ravel().tolist()
    assert mobpred.match_lengths(sequence).tolist() == brute_force_lengths(sequence)


def test_each_prefix_gets_its_own_estimate():
    for sequence in random_sequences(60, 50, seed=2):
        ends = np.arange(2, len(sequence) + 1)
        expected = [
            end / sum(n / log2(i) for i, n in enumerate(brute_force_lengths(sequence[:end])[1:], 2))
            for end in ends
        ]
        assert prefix_entropies(encode(sequence), ends, "smith") == pytest.approx(expected)


def test_plain_entropies():
    assert mobpred.entropy_rate("aabc", "uncorrelated") == 1.5
    assert mobpred.entropy_rate("aabcd", "random") == 2


@pytest.mark.parametrize(
    "sequence",
    [
        "abacbc",
        [(1, 2), None, (1, 2), "x", None, "x"],
        pd.Series(list("abacbc")),
        iter([5, 1.5, 5, -1, 1.5, -1]),
    ],
)
def test_any_hashable_symbols(sequence):
    assert mobpred.entropy_rate(sequence) == pytest.approx(1.364592124656)


@pytest.mark.parametrize(
    ("sequence", "message"),
    [
        ([], "at least 2"),
        ([1], "at least 2"),
        ([1, float("nan")], "missing"),
        (np.ones((3, 2)), "one dimension"),
    ],
)
def test_unusable_sequences_are_refused(sequence, message):
    with pytest.raises(mobpred.MobpredError, match=message):
        mobpred.entropy_rate(sequence)


def fibonacci_word(length):
    shorter, longer = np.array([0]), np.array([0, 1])
    while len(longer) < length:
        shorter, longer = longer, np.concatenate([longer, shorter])
    return longer[:length]


@pytest.mark.parametrize("make", [np.zeros, lambda n: np.arange(n) % 7, fibonacci_word, np.arange])
def test_hard_sequences_take_under_150_bytes_a_symbol(make):
    sequence = make(1_000_000).astype(np.int64)  # quadratic time would not finish
    tracemalloc.start()
    mobpred.entropy_rate(sequence)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * len(sequence)


@pytest.mark.skipif(os.environ.get("MOBPRED_BOUNDS_CHECKS") != "1", reason="for the checked build")
def test_the_checked_build_checks_bounds():
    with pytest.raises(IndexError):
        most_successors(np.array([0, 5, 0], np.int32), 2)
