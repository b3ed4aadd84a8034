"""What each analysis costs for one person, and how that grows with ten times as much of something."""

import time
from functools import cache
from pathlib import Path

import pandas as pd
from harness import check_ins, cohort_file
from threadpoolctl import threadpool_limits

from mobpred.analyses import ANALYSES
from mobpred.analyses.runner import analyse_people
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.results.settings import Settings

SETTINGS = Settings.parse({})
TENFOLD = {
    "days, from 14": (cohort_file(5, 14), cohort_file(5, 140)),
    "visits, from 290": (check_ins(5, 290, 30), check_ins(5, 2900, 30)),
    "places, from 30": (check_ins(5, 1000, 30), check_ins(5, 1000, 300)),
    "people, from 5": (check_ins(5, 290, 30), check_ins(50, 290, 30)),
}


@cache
def seconds(name: str, data: Path) -> float:
    people, times = read_people(data, None, SETTINGS, Notes()), []
    for _ in range(2):  # the first also imports
        start = time.perf_counter()
        list(analyse_people([name], people, SETTINGS))
        times.append(time.perf_counter() - start)
    return min(times)


with threadpool_limits(1):
    rows = {
        name: {"ms for 140 days": 1000 * seconds(name, cohort_file(5, 140)) / 5}
        | {
            title: seconds(name, more) / seconds(name, less)
            for title, (less, more) in TENFOLD.items()
        }
        for name in ANALYSES
    }
print(pd.DataFrame(rows).T.round(1).to_string())
