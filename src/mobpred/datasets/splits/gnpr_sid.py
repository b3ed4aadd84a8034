"""The New York split of GNPR-SID (KDD 2025)."""

from pathlib import Path

import numpy as np
import pandas as pd

from mobpred.datasets.splits.protocol import PART, PublicSplit, Published

ADDRESS = (
    "https://raw.githubusercontent.com/wds1996/GNPR-SID/f516ff14e332025cecd41ae2f7689f70d98bd780"
)
FILES = {
    "datasets/NYC/train_data.csv": "c882f8368ca02cecc6eea60bed648b12a7a233a05503afdf1d113cb6cf79ae87",
    "datasets/NYC/test_data.csv": "7119a7f747549cb67edaa49c0a3ab5f27824bd8ae3516baebb871ecc55a49cfe",
}
NOTE = "This figure is second-hand, and has not been checked against the paper."


def read(paths: list[Path]) -> pd.DataFrame:
    """The test file repeats its people's training rows. Each one's last row is the case."""
    train, test = (
        pd.read_csv(path, parse_dates=["Time"])
        .rename(columns={"Uid": "user", "Pid": "location", "Time": "time"})
        .sort_values("time", kind="stable")
        for path in paths
    )
    parts = np.select(
        [~test.duplicated("user", keep="last"), test["time"] <= train["time"].max()],
        ["test", "train"],
        "history",
    )
    others = train[~train["user"].isin(test["user"])]
    return pd.concat(
        [others.assign(**{PART: "train"}), test.assign(**{PART: parts})], ignore_index=True
    )


PUBLISHED = (
    Published("GNPR-SID", "arrival", 0.292, note=f"It was given no times at all. {NOTE}"),
    Published("GNPR-SID", "next_arrival", 0.362, note=NOTE),
)
SPLITS = {
    "gnpr-sid-new-york": PublicSplit(
        "GNPR-SID New York", "gnpr-sid", ADDRESS, FILES, read, PUBLISHED
    )
}
