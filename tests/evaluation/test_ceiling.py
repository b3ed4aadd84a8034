import numpy as np
import pytest
from support import random_sequences

import mobpred
from mobpred.evaluation.calibration import calibration
from mobpred.evaluation.hierarchy import Level
from mobpred.synthetic.sources import Source


def test_leaving_one_out_equals_really_leaving_it_out():
    context, target = np.random.default_rng(0).integers(6, size=(2, 60)).astype(np.int32)
    level = Level(context, target, np.full(60, 1 / 6))
    for at in range(60):
        others = np.delete(target, at)[np.delete(context, at) == context[at]]
        kept = max(np.sum(others == target[at]) - level.discount, 0)
        escape = level.strength + level.discount * len(set(others))
        assert level.held_out[at] == pytest.approx(
            (kept + escape / 6) / (len(others) + level.strength)
        )


@pytest.mark.parametrize("kind", ["first_order", "second_order", "next_place", "iid"])
def test_a_source_s_truth_is_what_counting_finds(kind):
    drawn = Source(kind, 8).draw(60_000, 0)
    counts = np.zeros((8, 8, 8))
    np.add.at(counts, (drawn.sequence[:-2], drawn.sequence[1:-1], drawn.sequence[2:]), 1)
    assert counts.max(axis=2).sum() / counts.sum() == pytest.approx(drawn.accuracy, abs=0.01)


def test_the_estimate_is_close_to_the_truth():
    errors = calibration("standard", 2000, range(3)).set_index(["method", "sources"])
    direct, entropy = errors.loc["best_accuracy"], errors.xs("chains", level="sources")["rmse"]
    assert direct["rmse"].max() < 0.03
    assert direct.loc["first five kinds", "rmse"] < 0.02
    assert direct.loc["first five kinds", "interval_coverage"] >= 0.85
    assert entropy["direct"] < min(entropy["smith"], entropy["song"]) / 2


def test_the_estimate_is_coherent_on_any_sequence():
    for sequence in [*random_sequences(60, 200), [0] * 30, list(range(30)), [0] * 29 + [1]]:
        if len(sequence) >= 20:
            found = mobpred.best_accuracy(sequence)
            assert 0 <= found.low <= found.estimate <= found.high <= 1
            assert found.achieved <= found.estimate
            assert 0 <= found.entropy < 10
    assert mobpred.best_accuracy(range(500)).estimate == 0
    with pytest.raises(mobpred.MobpredError, match="20"):
        mobpred.best_accuracy("abc")
