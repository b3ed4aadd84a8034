"""Three cities of the HuMob 2024 challenge: the validation set of its winner (Tang et al. 2024)."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from mobpred.datasets.splits.protocol import PART, SETTINGS, PublicSplit
from mobpred.symbols.earth import RADIUS_M

ADDRESS = "https://raw.githubusercontent.com/TANGHULU6/Llama3-8B-Mob/1e148b3c08f22f21d1a4fd0ecac5c90385a0144f"
CHECKSUMS = {
    "B": (
        "1baa2d5509d2b87231f1b29b34224557daded4bd07854d960bfc0c4e2f1f3f80",
        "f280efee49f92bd9c9f436a39c02d2335677fdb31f96f4714890e62e47520b6e",
    ),
    "C": (
        "a6bab8400694c24f87342bcb3268f9a645ae350345e95d12008bfebd98abf3d6",
        "831cee5c6714d682522c06180c9fe920c2853713f43ca55b5d05d567fb2d6258",
    ),
    "D": (
        "3140ecd3523089116381190f79d4b06003382d9c4df0dfa1d5254b1f5868b1e5",
        "c67f673e5fa0d540ec96a1f77fa9e7029f181764d6baef3223803b2259399e4b",
    ),
}
A_SUNDAY, FIRST_TEST_DAY = pd.Timestamp("2024-01-07"), 60
LLAMA, TRUTH = 0, 1  # in the logs, their lines take turns
CELL_DEGREES = np.degrees(500 / RADIUS_M)
# Every row is a target, and its cell a place. Tiny places leave the rivals' guesses where they are.
RULES = {"horizon": "split", "positions": "check-ins", "place_m": 1}


def read(paths: list[Path]) -> pd.DataFrame:
    history, guessed = _table(paths[0])
    parts = (
        history.assign(**{PART: "train"}),
        _logged(paths[1], guessed, TRUTH).assign(**{PART: "test"}),
    )
    return _placed(pd.concat(parts, ignore_index=True))


def rivals(paths: list[Path]) -> dict[str, pd.DataFrame]:
    guessed = _table(paths[0])[1]
    return {
        "LP-BERT": _placed(guessed),
        "Llama-3-8B-Mob": _placed(_logged(paths[1], guessed, LLAMA)),
    }


def _table(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The history, and LP-BERT's forecast, which stands where the truth would."""
    rows = pd.read_csv(path)
    return rows[rows["d"] < FIRST_TEST_DAY], rows[rows["d"] >= FIRST_TEST_DAY]


def _logged(path: Path, targets: pd.DataFrame, turn: int) -> pd.DataFrame:
    """The logs have no ids, so only the times tell whose a line is."""
    whose = {own[["d", "t"]].to_numpy().tobytes(): uid for uid, own in targets.groupby("uid")}
    parts, lines = [], re.findall(r"'prediction': (\[\[.*\]\])", path.read_text(encoding="utf-8"))
    for line in lines[turn::2]:
        rows = np.array(json.loads(line))
        uid = whose[rows[:, :2].tobytes()]
        parts.append(pd.DataFrame(rows, columns=["d", "t", "x", "y"]).assign(uid=uid))
    return pd.concat(parts, ignore_index=True)


def _placed(rows: pd.DataFrame) -> pd.DataFrame:
    """The city is not named. Around the equator, its cells keep their size."""
    return rows.assign(
        user=rows["uid"].astype(str),
        time=A_SUNDAY + pd.to_timedelta(1440 * rows["d"] + 30 * rows["t"], "m"),
        lat=(rows["y"] - 100.5) * CELL_DEGREES,
        lon=(rows["x"] - 100.5) * CELL_DEGREES,
    ).drop(columns=["uid", "d", "t", "x", "y"])


SPLITS = {
    f"humob-{city.lower()}": PublicSplit(
        f"HuMob city {city}",
        "humob",
        ADDRESS,
        {
            f"results/LP-Bert/valid_100users_traj/city{city}_valid_100users.csv": table,
            f"results/Llama3-8B-Mob/AB-{city}": log,
        },
        read,
        (),
        rivals=rivals,
        settings=SETTINGS | RULES,
    )
    for city, (table, log) in CHECKSUMS.items()
}
