"""Fits the weights that `best` starts from: `python -m mobpred.api.training`.

It needs the real data. Stays are fitted on StudentLife's people with even numbers, check-ins on the
training rows of LLM-Mob's New York split, and cells on the people of Geolife whom Smith et al. did
not use. Bare symbols are fitted on some of each. The students with even numbers get weights of
their own, for which those with odd numbers take their place.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import Source, read_people
from mobpred.core.notes import Notes
from mobpred.datasets.download import kept_at
from mobpred.datasets.geolife import SMITH_PEOPLE
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART
from mobpred.datasets.studentlife import DATASET, half_of
from mobpred.predictors.choice import Choices, fit_shared
from mobpred.predictors.questions import Questions
from mobpred.predictors.task import Information, Task
from mobpred.predictors.weights import WEIGHTS_FILE, Weights
from mobpred.results.settings import Settings

PENALTY = 20
START = {"base: staying": 1, "cycles: exact repeat": 1}  # the penalty draws the others towards 0
MAX_STEPS, MAX_VISITS = 400, 2000  # of one task, so that no person decides
TOLD = [Information(known) for known in (None, "arrival", "departure", "next_arrival")]


def tasks_of(source: Source, name: str, **values: Any) -> list[Task]:
    """Everyone's `next_place`, `next_cell` or `grid`."""
    settings, found = Settings.parse(values), []
    for person in read_people(source, None, settings, Notes()):
        prepared = Prepared(person, settings.timezone)
        if name == "grid":
            found += [prepared.on_grid(each) for each in prepared.grid(settings).sequences]
        elif task := prepared.tasks(settings).get(name):
            found.append(task)
    return [task for task in found if task.predictions >= 20]


def students(name: str) -> list[Task]:
    """Under the paper's rules, and again under the default ones."""
    rules = [{"study": "studentlife"}, {"timezone": "America/New_York"}]
    return [task for each in rules for task in tasks_of(kept_at("studentlife"), name, **each)]


def check_ins() -> list[Task]:
    """For half of the people a repeat of a place is a visit, and for the others it is not."""
    rows, found = PUBLIC_SPLITS["llm-mob-new-york"].rows(), []
    for half, repeats in enumerate(["keep", "merge"]):
        own = rows[(rows[PART] == "train") & (rows["user"] % 4 == half)]
        found += tasks_of(own, "next_place", timezone="UTC", repeats=repeats, duplicates="keep")
    return found


def geolife_cells() -> list[Task]:
    users = sorted({f"{number:03d}" for number in range(182)} - set(SMITH_PEOPLE))
    grid = {"orders": [17, 15, 13, 11], "minutes": [5, 15, 45]}
    return tasks_of(kept_at("geolife"), "grid", users=users, **grid)


def fitted(tasks: list[Task], without: tuple[str, ...] = ()) -> Weights:
    asked, rng = defaultdict(list), np.random.default_rng(0)
    for task in tasks:
        questions = Questions(task, without=without)
        most = MAX_VISITS if task.are_visits else MAX_STEPS
        steps = questions.open_steps()[: 3 * most]
        choices = Choices.joined((choices for choices, _ in questions.at(steps)), len(steps))
        asked[questions.name].append(choices.taken(rng.permutation(len(steps))[:most]))
    return {name: fit_shared(choices, PENALTY, START) for name, choices in asked.items()}


def _variants(visits: list[Task], others: list[Task]) -> list[Task]:
    """All that a user's data may tell: with each time, some with no positions, and as bare symbols."""
    placed = [replace(t, lat=None, lon=None) if at % 4 == 3 else t for at, t in enumerate(visits)]
    bare = [Task(task.codes, task.local_times) for task in others]
    return [t.given(told) for t in placed + bare for told in TOLD if t.can_be_given(told)]


def _write(weights: Any, path: Path) -> None:
    text = json.dumps(weights, indent=1)
    path.write_text(re.sub(r"(?<=\d,)\s+", " ", text) + "\n")  # each set of numbers on one line


if __name__ == "__main__":
    venues, stays, steps = check_ins(), students("next_place"), students("next_cell")
    even, odd = ([t for t in stays if half_of(t.user) == half] for half in ("even", "odd"))
    symbols = even + venues[::6] + [task for task in steps if half_of(task.user) == "even"][::3]
    shared = fitted(geolife_cells() + _variants(even + venues, symbols))
    own = {
        name: [found[f] for f in shared[name]] for name, found in fitted(_variants(odd, [])).items()
    }
    _write(shared, WEIGHTS_FILE)
    users = [f"u{number:02d}" for number in range(0, 60, 2)]
    _write([{"users": users, "weights": own}], cast(Path, DATASET.weights))
