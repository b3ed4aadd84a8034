"""How often does a 95% interval exclude zero, with no true difference and with one of 10 points?"""

import os
import sys
from functools import partial

import pandas as pd

import mobpred
from mobpred.core.processes import in_processes
from mobpred.synthetic.contrasts import START, planted_cohort

STUDIES = int(sys.argv[1]) if sys.argv[1:] else 120
PEOPLE, DAYS = 40, 28


def one_study(seed: int, drop: float, where: str) -> pd.DataFrame:
    date = (START + pd.Timedelta(days=DAYS // 2)).date()
    study = mobpred.analyse(
        planted_cohort(PEOPLE, DAYS, seed, drop, where),
        groups=pd.DataFrame({"user": range(PEOPLE), "arm": ["b", "a"] * (PEOPLE // 2)}),
        analyses="timing",
        periods=["weekend", date] if where == "later" else ["weekend"],
        timezone="UTC",
    )
    periods = study["periods"].rename(columns={"model": "measure"})
    periods["contrast"] = (
        periods["period"].map({"weekends": "weekend", "after": "later"}).astype(str)
    )
    rows = pd.concat([periods, study["groups"].assign(contrast="group")])
    rows = rows.assign(excludes_zero=(rows["low"] > 0) | (rows["high"] < 0))
    return rows[(rows["contrast"] == where) | (drop == 0)]


for drop, where, count in [
    (0, "later", STUDIES),
    *((0.1, each, STUDIES // 4) for each in ("group", "weekend", "later")),
]:
    tasks = [partial(one_study, 10_000 + seed, drop, where) for seed in range(count)]
    found = pd.concat(in_processes(tasks, os.cpu_count()))
    means = found.groupby(["contrast", "measure"])[
        ["difference", "learning", "excludes_zero"]
    ].mean()
    print(
        f"SYNTHETIC: {count} studies, a true difference of {-drop:g}\n{means.round(3)}", flush=True
    )
