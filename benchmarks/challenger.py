"""Does a strong challenger beat the top of the ceiling's interval on real data?

The challenger is boosted trees, fitted on the other half of the people. For each place on offer it
gets the evidence of `best`, the chance that `best` gives it, and the time. By
chance alone, a challenger as good as the ceiling would beat the top of a 90% interval for 5% of
people.
"""

import numpy as np
import pandas as pd
from harness import SMITH_PEOPLE, geolife
from sklearn.ensemble import HistGradientBoostingClassifier

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.datasets.download import kept_at
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.evaluation.ceiling import MIN_SYMBOLS, ceiling
from mobpred.predictors.best import BEST, Best, best_for
from mobpred.predictors.evidence.protocol import keys_of
from mobpred.predictors.questions import Questions
from mobpred.predictors.task import Task
from mobpred.results.settings import Settings

MAX_FITTED_ROWS = 400_000


def options(task: Task, best: Best) -> tuple[np.ndarray, np.ndarray]:
    """Steps × options × features, and the keys on offer."""
    steps = np.arange(len(task.codes) - 1)
    choices, places, chances = zip(
        *Questions(task).answered(steps, best.weights_for(task)), strict=True
    )
    evidence, places = np.concatenate([each.features for each in choices]), np.concatenate(places)
    now = np.column_stack([steps, task.clock.minute[:-1], task.clock.weekday[:-1]])[:, None, :]
    parts = [evidence, np.concatenate(chances)[:, :, None], now.repeat(places.shape[1], axis=1)]
    return np.concatenate(parts, axis=2, dtype=np.float32), places


def challenge(name: str, tasks: list[Task], best: Best = BEST) -> None:
    tasks = [task for task in tasks if len(task.codes) >= MIN_SYMBOLS]
    asked, rows = [(task, *options(task, best)) for task in tasks], []
    for fitted, scored in [(asked[::2], asked[1::2]), (asked[1::2], asked[::2])]:
        X = np.concatenate([features[places >= 0] for _, features, places in fitted])
        y = np.concatenate(
            [
                (places == keys_of(task)[task.codes[1:, None]])[places >= 0]
                for task, _, places in fitted
            ]
        )
        some = np.random.default_rng(0).permutation(len(y))[:MAX_FITTED_ROWS]
        trees = HistGradientBoostingClassifier(
            max_iter=200, learning_rate=0.05, early_stopping=True, random_state=0
        )
        trees.fit(X[some], y[some])
        for task, features, places in scored:
            scores = trees.decision_function(features.reshape(-1, X.shape[1])).reshape(places.shape)
            guesses = places[
                np.arange(len(places)), np.where(places >= 0, scores, -np.inf).argmax(axis=1)
            ]
            rows.append(
                {
                    "challenger": np.mean(guesses == keys_of(task)[task.codes[1:]]),
                    **vars(ceiling(task, best)),
                }
            )
    found = pd.DataFrame(rows)
    means = ", ".join(
        f"{column} {found[column].mean():.1%}"
        for column in ("achieved", "challenger", "estimate", "high")
    )
    above = {
        column: int((found["challenger"] > found[column]).sum()) for column in ("high", "estimate")
    }
    print(
        f"{name}: {len(found)} people, of whom the challenger is above {above}; {means}", flush=True
    )


settings = Settings.parse({"study": "studentlife"})
people = [
    Prepared(p, settings.timezone)
    for p in read_people(kept_at("studentlife"), None, settings, Notes())
]
people = [person for person in people if person.period(settings).qualifies]
held_out = best_for("studentlife")
challenge("StudentLife, next place", [person.next_place(settings) for person in people], held_out)
challenge("StudentLife, next cell", [person.next_cell(settings) for person in people], held_out)

settings = Settings.parse({"users": SMITH_PEOPLE, "minutes": 5, "focus_minutes": 5})
people = [Prepared(p, None) for p in read_people(geolife(), None, settings, Notes())]
challenge("Geolife, cells", [person.on_grid(person.grid(settings).focus) for person in people])

settings = Settings.parse({"repeats": "keep", "timezone": "UTC"})
for split in (split for split in PUBLIC_SPLITS.values() if not split.rivals):
    people = [Prepared(p, "UTC") for p in read_people(split.rows(), None, settings, Notes())]
    challenge(split.title, [person.next_place(settings) for person in people])
