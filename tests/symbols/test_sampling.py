from itertools import pairwise

import numpy as np
import pytest

from mobpred.symbols.bins import longest_covered
from mobpred.symbols.cells import coarsen, grid_cells, healpix_cells, is_walkable
from mobpred.symbols.sampling import Sampler, sampling_interval_minutes

MINUTE = 60_000_000


def plain_clock(trajectories, step, sampling):
    """The definition, one tick at a time, on lists of (time, index)."""
    origin, samples = trajectories[0][0][0], []
    for number, fixes in enumerate(trajectories):
        own, tick = [fixes[0][1]] * (number == 0), origin
        while tick <= fixes[0][0]:
            tick += step
        for before, after in pairwise(fixes):
            while tick < after[0]:
                time, index = before if tick - before[0] <= after[0] - tick else after
                if sampling != "observed" or abs(time - tick) <= step / 2:
                    own.append(index)
                tick += step
                if sampling == "released":
                    break
        samples += own if sampling != "released" or len(own) > 1 else []
    return samples


@pytest.mark.parametrize("sampling", ["released", "observed", "filled"])
def test_the_clock_equals_its_definition(sampling):
    rng = np.random.default_rng(0)
    for _ in range(300):
        size = rng.integers(1, 60)
        time = np.cumsum(rng.choice([0, 1, 2, 4, 8, 70], size)) * MINUTE
        # Half of the time the trajectories overlap.
        trajectory = (
            rng.integers(4, size=size)
            if rng.random() < 0.5
            else np.sort(rng.integers(4, size=size))
        )
        grouped = {}
        for index, name in enumerate(trajectory):
            grouped.setdefault(name, []).append((time[index], index))
        expected = plain_clock(list(grouped.values()), 4 * MINUTE, sampling)
        assert Sampler(time, trajectory).sample(4, sampling).tolist() == expected


def test_the_sampling_interval_sees_through_bursts():
    bursts = (np.arange(50)[:, None] * 1200 + np.arange(60)).ravel() * 1_000_000
    assert sampling_interval_minutes(bursts) == 20
    assert sampling_interval_minutes(np.arange(0, 9000, 3) * 1_000_000) == 0.05
    assert sampling_interval_minutes(np.array([5, 5])) == np.inf


def test_the_longest_covered_run_equals_a_brute_force():
    rng = np.random.default_rng(0)
    for _ in range(300):
        bins = np.cumsum(rng.choice([1, 1, 1, 1, 1, 2, 5], rng.integers(1, 50)))
        runs = [(i, j) for i in range(len(bins)) for j in range(i, len(bins))]
        covered = [(i, j) for i, j in runs if 10 * (j - i + 1) >= 9 * (bins[j] - bins[i] + 1)]
        first, last = max(covered, key=lambda run: (bins[run[1]] - bins[run[0]], -run[0]))
        assert longest_covered(bins, 0.9) == slice(first, last + 1)


def test_coarsened_cells_are_healpy_s_own():
    lat, lon = np.random.default_rng(0).uniform([-90, -180], [90, 180], (5000, 2)).T
    assert (coarsen(healpix_cells(lat, lon, 18), 8) == healpix_cells(lat, lon, 10)).all()


def test_37_of_the_54_cells_are_walkable():
    assert sum(is_walkable(o, m) for o in range(10, 19) for m in (5, 10, 15, 30, 45, 60)) == 37


@pytest.mark.parametrize("lat", [0, -45, 80])
def test_grid_cells_are_as_wide_at_any_latitude(lat):
    lon = np.linspace(0, 10_000 / 111_195 / np.cos(np.radians(lat)), 5000)
    assert len(set(grid_cells(np.full(5000, lat), lon, 50))) in (200, 201)
