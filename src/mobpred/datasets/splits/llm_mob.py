"""The two splits of LLM-Mob (Wang et al. 2023), which are those of Hong et al. 2023."""

from pathlib import Path

import numpy as np
import pandas as pd

from mobpred.datasets.splits.protocol import PART, PublicSplit, Published

ADDRESS = (
    "https://raw.githubusercontent.com/xlwang233/LLM-Mob/9ace25f7ca08971bd0b81f6d06f52d557a12aed3"
)
PARTS = ("train", "valid", "test")
A_MONDAY = pd.Timestamp("2024-01-01")  # the files count days from each person's first
WINDOW_DAYS, MIN_ROWS_IN_WINDOW = 7, 3
# The coordinates were rescaled to run from -1 to 1. This gives them roughly the city's size again.
HALF_SIDE_DEGREES = 0.22
NOTE = "This is its best run for each column, recomputed from its authors' predictions."


def read(paths: list[Path]) -> pd.DataFrame:
    parts = [pd.read_csv(path).assign(part=part) for part, path in zip(PARTS, paths, strict=True)]
    parts[-1].loc[~is_case(parts[-1]), "part"] = "history"
    rows = pd.concat(parts, ignore_index=True)
    days = rows["start_day"] + (rows["weekday"] - rows["start_day"]) % 7
    times = A_MONDAY + pd.to_timedelta(1440 * days + rows["start_min"], "m")
    visits = {
        "user": rows["user_id"],
        "time": times,
        "location_id": rows["location_id"],
        PART: rows["part"],
    }
    if "duration" in rows:
        visits["end"] = times + pd.to_timedelta(rows["duration"], "m")
    else:
        visits |= {
            "lat": 1 + HALF_SIDE_DEGREES * rows["latitude"],
            "lon": 1 + HALF_SIDE_DEGREES * rows["longitude"],
        }
    return pd.DataFrame(visits)


def is_case(test: pd.DataFrame) -> pd.Series:
    """The authors score a row if a week of test rows lies behind it, with three rows in that week."""

    def of_person(days: pd.Series) -> np.ndarray:
        in_window = np.arange(len(days)) - np.searchsorted(days, days - WINDOW_DAYS)
        return (days - days.iloc[0] >= WINDOW_DAYS) & (in_window >= MIN_ROWS_IN_WINDOW)

    return test.groupby("user_id")["start_day"].transform(of_person)


def _split(title: str, stem: str, checksums: list[str], *scores: float) -> PublicSplit:
    files = {
        f"data/{stem}_{part}.csv": sha256 for part, sha256 in zip(PARTS, checksums, strict=True)
    }
    published = Published("LLM-Mob", "next_arrival", scores[0], scores[1], scores[2], NOTE)
    return PublicSplit(
        title, "llm-mob", ADDRESS, files, read, (published,), "geolife" in stem, catch_all="1"
    )


SPLITS = {
    "llm-mob-geolife": _split(
        "LLM-Mob Geolife",
        "geolife/geolife",
        [
            "632f2f579cb9077f63433e0d535151e3afdc59f378ce4cd40299e7a2f9e41749",
            "13421be5f72e4bd5a9fa334ec645b50ad6c3f47b7e525ab4285db303b1d36f30",
            "75011459055489a3868079606c8fdbc7f85f754c7e29132ef0b64bbd33d70493",
        ],
        *(0.451, 0.829, 0.874),
    ),
    "llm-mob-new-york": _split(
        "LLM-Mob New York",
        "fsq/foursquare",
        [
            "e04ca94d78d9a9faa5e7c219735a9c80528c0c10cd042f3fb60e278c3d14f929",
            "2e881e5cd2335b7cae9c7965129725a43583657a541077b7d167950a81e718c0",
            "5567681ada0f4fa2785f6a068b94504aba3151b4dd24fad7e7998d62aec839e2",
        ],
        *(0.274, 0.574, 0.692),
    ),
}
