"""The tables of docs/ceiling.md: from the published calibration, and a check on real people.

The check gives the estimator a person's last visits alone. `best`, given their whole history, shows
what is at least possible on those same visits, so a ceiling well below it is too low.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.datasets.download import kept_at
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.evaluation.ceiling import ceiling
from mobpred.evaluation.scoring import score
from mobpred.predictors.best import Best, best_for
from mobpred.predictors.task import Task
from mobpred.results.settings import Settings
from mobpred.summaries.intervals import ceiling_interval

PUBLISHED = Path(__file__).parents[1] / "results/published/calibration/tables/calibration.csv"
LAST_VISITS, LEAST_HISTORY = (30, 100), 2  # a person needs twice as many visits before those


def synthetic(file: Path) -> None:
    rows = pd.read_csv(file).set_index(["suite", "sources", "method"]).sort_index()

    def show(suite: str, sources: str, method: str, column: str, scale: int = 100) -> None:
        own = rows.loc[suite, sources, method].sort_values("length")
        values = (f"{scale * value:.{1 + (scale == 1)}f}" for value in own[column])
        print(f"| {column} of {method}, {suite}, {sources} |", " | ".join(values), "|")

    print("SYNTHETIC, at", *sorted(set(rows["length"])), "symbols; cohorts at 150 and 600")
    for sources in ("all kinds", "known kinds", "blind kinds"):
        for column in ("rmse", "bias", "interval_coverage", "interval_width"):
            show("study", sources, "best_accuracy", column)
        for suite in ("study", "visits"):
            show(suite, sources, "cohort", "interval_coverage")
            show(suite, sources, "cohort", "interval_width")
    for sources in ("kinds with no map", "all kinds", "second_order", "random_pairs", "ship"):
        show("labels", sources, "best_accuracy", "rmse")
    show("visits", "second_order", "best_accuracy", "rmse")
    for column in ("rmse", "bias", "below_truth"):
        show("study", "all kinds", "bound_song", column)
        show("study", "all kinds", "bound_smith", column)
    for method in rows.query("quantity == 'entropy'").index.unique("method"):
        show("labels", "chains", method, "rmse", 1)
    for suite in ("steps", "visits", "labels"):
        bias = rows.query("length == 2000").loc[suite, :, "best_accuracy"]["bias"].sort_values()
        print(
            f"Mean errors at 2,000, {suite}:", (100 * bias).round(1).iloc[np.r_[:4, -3:0]].to_dict()
        )


def real(name: str, tasks: list[Task], best: Best) -> None:
    for count in LAST_VISITS:
        rows = []
        for task in tasks:
            if len(task.codes) >= (1 + LEAST_HISTORY) * count:
                alone = ceiling(task.taken(np.arange(-count, 0)), best)
                possible = score(best, task).hits[1 - count :].mean()
                rows.append((alone.estimate, alone.low, alone.high, alone.achieved, possible))
        achieved, possible = np.transpose(rows)[3:]
        mean, low, high = 100 * np.array(ceiling_interval(np.array(rows)[:, :3]))
        print(
            f"| {name} | {count} | {len(rows)} | {100 * achieved.mean():.1f} | {mean:.1f} "
            f"({low:.0f} to {high:.0f}) | {100 * possible.mean():.1f} |",
            flush=True,
        )


def visits(rows: object, **values: str) -> list[Task]:
    settings = Settings.parse(values)
    people = [Prepared(p, settings.timezone) for p in read_people(rows, None, settings, Notes())]
    return [person.next_place(settings) for person in people if person.period(settings).qualifies]


synthetic(Path(sys.argv[1]) if sys.argv[1:] else PUBLISHED)
print(
    "| Cohort | Last visits | People | `best` on them alone | Ceiling | `best` with all history |"
)
real("StudentLife", visits(kept_at("studentlife"), study="studentlife"), best_for("studentlife"))
for split in PUBLIC_SPLITS.values():
    real(split.title, visits(split.rows(), repeats="keep", timezone="UTC"), best_for(None))
