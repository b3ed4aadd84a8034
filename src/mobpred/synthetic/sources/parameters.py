"""Ways to draw a source's parameters."""

import numpy as np

from mobpred.synthetic.sources.odds import Rng


def whole(low: int, high: int, rng: Rng) -> int:
    """A uniform whole number, both ends included."""
    return int(rng.integers(low, high + 1))


def log_uniform(low: int, high: int, rng: Rng) -> int:
    """A log-uniform whole number, both ends included."""
    return int(low * ((high + 1) / low) ** rng.random())


def zipf(count: int, exponent: float) -> np.ndarray:
    weights = np.arange(1.0, count + 1) ** -exponent
    return weights / weights.sum()


def exponent_shift(rng: Rng) -> float:
    """How much steeper than usual a person's Zipf laws are."""
    return rng.uniform(-0.3, 0.4)


def habitual_moves(places: int, rng: Rng) -> np.ndarray:
    """From each place, the shares of the others: Zipf(1) popularity times a log-normal liking."""
    weights = zipf(places, 1) * rng.lognormal(0, 1.5, (places, places))
    np.fill_diagonal(weights, 0)
    return weights / weights.sum(axis=1, keepdims=True)
