import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import ROOT

import mobpred
from mobpred.report.page import render


@pytest.fixture(scope="session")
def published():
    return lambda name: mobpred.load(ROOT / "results" / "published" / name)


@pytest.fixture(scope="session")
def page_of():
    """The report with one blank picture for every figure, as drawing is what takes the time."""
    Image.new("RGB", (1200, 400), "white").save(blank := io.BytesIO(), "png")
    return lambda study: render(study, lambda name: blank.getvalue(), is_in_folder=True)


@pytest.fixture(scope="session")
def check_ins():
    def check_ins(users=3, count=60):
        rng = np.random.default_rng(0)
        waits = pd.to_timedelta(rng.lognormal(4.2, 1.8, users * count).cumsum(), "m").round("s")
        return pd.DataFrame(
            {
                "user": np.repeat(range(users), count),
                "time": pd.Timestamp("2024-01-01", tz="UTC") + waits,
                "lat": 40.123456 + np.minimum(rng.zipf(1.5, users * count), 20) / 100,
                "lon": -74.654321,
            }
        )

    return check_ins
