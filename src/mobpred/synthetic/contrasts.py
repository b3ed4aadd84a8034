"""Invented check-ins with a planted difference between groups or periods, or with none."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01", tz="UTC")  # a Monday
PLACES, VISITS_A_DAY = 8, 6


def planted_cohort(
    people: int, days: int, seed: int, drop: float = 0, where: str = "group"
) -> pd.DataFrame:
    """Each person follows a round of their own, with a chance that is `drop` lower in some rows.

    Those are the rows of the people with odd numbers (`group`), of the `weekend`, or of the
    `later` half of the days. That chance is also the best possible accuracy.
    """
    rng, length = np.random.default_rng(seed), days * VISITS_A_DAY
    day = np.sort(rng.uniform(0, days, (people, length)))
    user = np.arange(people)[:, None].repeat(length, axis=1)
    is_lower = {"group": user % 2 == 1, "weekend": day % 7 >= 5, "later": day >= days // 2}[where]
    follows = rng.random(day.shape) < rng.normal(0.65, 0.05, (people, 1)) - drop * is_lower
    places = np.cumsum(np.where(follows, 1, rng.integers(2, PLACES, day.shape)), axis=1) % PLACES
    times = START + pd.to_timedelta(day.ravel(), "D").round("s")
    return pd.DataFrame({"user": user.ravel(), "time": times, "venue": places.ravel()})
