"""Sources with no memory and no clock."""

import numpy as np

from mobpred.synthetic.sources.odds import Rng, Steps, over
from mobpred.synthetic.sources.parameters import exponent_shift, log_uniform, zipf


def iid(length: int, rng: Rng) -> Steps:
    """Independent draws from 8 to 5,000 symbols, by Zipf(0.9 to 1.6)."""
    odds = over(zipf(log_uniform(8, 5000, rng), 1.2 + exponent_shift(rng)))
    while True:
        yield odds


def uniform_noise(length: int, rng: Rng) -> Steps:
    """Independent draws from equally likely symbols, of which there are 2 up to half the length."""
    odds = over(np.ones(log_uniform(2, max(2, length // 2), rng)))
    while True:
        yield odds
