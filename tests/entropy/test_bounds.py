from math import isnan, log2

import numpy as np
import pytest
from scipy.optimize import brentq

import mobpred
from mobpred.synthetic.sources import draw


def test_fano_takes_the_upper_root():
    assert mobpred.fano_bound(0.5, 2) == pytest.approx(0.889972135562, abs=1e-11)
    assert mobpred.fano_bound(2, 50) == pytest.approx(0.779382054439, abs=1e-11)


def test_fano_equals_a_root_finder():
    rng = np.random.default_rng(0)
    states = rng.integers(2, 5000, 200)
    bits = rng.uniform(0.001, 0.999, 200) * np.log2(states)

    def excess(p, h, n):
        return -p * log2(p) - (1 - p) * log2((1 - p) / (n - 1)) - h

    expected = [brentq(excess, 1 / n, 1 - 1e-15, (h, n)) for h, n in zip(bits, states, strict=True)]
    assert mobpred.fano_bound(bits, states) == pytest.approx(expected, abs=1e-9)


def test_fano_at_its_edges():
    bounds = mobpred.fano_bound([0, 3, 2, 2.01, np.nan], [9, 1, 4, 4, 4])
    assert bounds == pytest.approx([1, 1, 0.25, np.nan, np.nan], nan_ok=True, abs=1e-7)
    for entropy, states in [(-1, 2), (1, 0), (1, 2.5)]:
        with pytest.raises(mobpred.MobpredError):
            mobpred.fano_bound(entropy, states)


@pytest.mark.parametrize(
    ("sequence", "status", "has_song", "has_smith"),
    [
        ("", "too_short", False, False),
        ("a", "too_short", False, False),
        ("aaaa", "ok", True, True),
        ("ab", "entropy_above_log_distinct", False, False),
        ("abcdefgh", "one_successor", True, True),
        ("abacbc", "entropy_above_log_reachable", True, False),
        ("aaababbb", "entropy_above_log_distinct", False, False),
    ],
)
def test_status_says_why(sequence, status, has_song, has_smith):
    found = mobpred.predictability(sequence, "song" if sequence == "aaababbb" else "smith")
    assert (found.status, not isnan(found.bound_song), not isnan(found.bound_smith)) == (
        status,
        has_song,
        has_smith,
    )


def test_convergence_needs_length_and_a_steady_estimate():
    steady = np.random.default_rng(0).integers(4, size=4000)
    assert mobpred.predictability(steady).converged
    assert not mobpred.predictability(steady[:400]).converged
    assert not mobpred.predictability(np.append(steady, np.zeros(1000, int))).converged


@pytest.mark.parametrize("outage_steps", [1, 3, 8])
@pytest.mark.parametrize("kind", ["routes", "noisy_cycle"])
def test_the_correction_undoes_most_of_what_outages_do(kind, outage_steps):
    errors = []
    for seed in range(5):
        sequence = draw(kind, 4000, seed).sequence
        steps = np.flatnonzero(
            (np.random.default_rng(seed).random(4000) > 0.3).repeat(outage_steps)[:4000]
        )
        whole = mobpred.entropy_rate(sequence[: len(steps)], "song")
        found = (
            mobpred.entropy_rate(sequence[steps], "song"),
            mobpred.corrected_entropy(sequence[steps], steps),
        )
        errors.append(np.array(found) - whole)
    with_gaps, corrected = np.mean(errors, axis=0)
    assert abs(corrected) < 0.6 * with_gaps
    assert mobpred.corrected_entropy(sequence, np.arange(4000)) == mobpred.entropy_rate(
        sequence, "song"
    )
