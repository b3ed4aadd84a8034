"""Fits the starting weights of the `best` model: `python -m mobpred.api.training STUDENTLIFE`.

Destinations with no clock are fitted on invented people. Destinations with a clock, and exploration,
are fitted on StudentLife's people with even numbers, and again without each of them, so that nobody
is scored by weights that have seen them. So are the weights for stays. Those for check-ins are fitted
on the training rows of LLM-Mob's New York split.
"""

import json
import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import Source, read_people
from mobpred.core.notes import Notes
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART
from mobpred.datasets.studentlife import DATASET, half_of
from mobpred.io.people import people_in
from mobpred.predictors import visits
from mobpred.predictors.choice import Choices, fit_shared
from mobpred.predictors.evidence.moves import destination_choices
from mobpred.predictors.sequence import exploration_questions
from mobpred.predictors.task import Information, Task
from mobpred.predictors.weights import WEIGHTS_FILE, Weights
from mobpred.results.settings import Settings
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.synthetic.cohort import invented_people

# Strong for invented people: weights fitted closely to them carry over badly to real ones.
PENALTY = {"destination, no clock": 1000, "destination": 20, "exploration": 10, "visit": 20}
COHORT = {"people": 60, "days": 60, "seed": 77}  # not the demo's seed


def _invented() -> list[Task]:
    rules = Settings.parse({"preset": "papers", "bin_minutes": 20, "min_coverage": 0})
    people = people_in(fixes for fixes, _ in invented_people(**COHORT))
    return [Task(Period(person, PeriodSettings.of(rules)).visits.place) for person in people]


def visit_tasks(source: Source, settings: Any) -> list[Task]:
    people = read_people(source, None, settings, Notes())
    found = (Prepared(each, settings.timezone).tasks(settings) for each in people)
    return [tasks["next_place"] for tasks in found if "next_place" in tasks]


def _check_ins() -> list[Task]:
    """For half of the people a repeat of a place is a visit, and for the others it is not."""
    rows, found = PUBLIC_SPLITS["llm-mob-new-york"].rows(), []
    for half, repeats in enumerate(["keep", "merge"]):
        own = rows[(rows[PART] == "train") & (rows["user"] % 2 == half)]
        found += visit_tasks(own, Settings.parse({"timezone": "UTC", "repeats": repeats}))
    return found


def _destinations(tasks: list[Task]) -> list[Choices]:
    asked = [(task, np.arange(len(task.codes) - 1)) for task in tasks]
    return [destination_choices(t.codes, t.clock, steps, steps + 1)[0] for t, steps in asked]


def student_weights(students: list[Task], untimed: Weights) -> Weights:
    found = untimed | {"destination": fit_shared(_destinations(students), PENALTY["destination"])}
    asked = [exploration_questions(task, found) for task in students]
    found["exploration"] = fit_shared(asked, PENALTY["exploration"])
    return found | visit_weights(students, found)


def visit_weights(tasks: list[Task], weights: Weights) -> Weights:
    """Each task counts with its positions and without them, as users' data may lack them."""
    found = {}
    for information in map(Information, (None, "arrival", "departure", "next_arrival")):
        if told := [task.given(information) for task in tasks if task.can_be_given(information)]:
            asked = [
                choices
                for task in told
                for each in (task, replace(task, lat=None, lon=None))
                for choices in visits.questions(each, weights, task.steps)
            ]
            found[visits.question_of(told[0])] = fit_shared(asked, PENALTY["visit"], {"habit": 1})
    return found


def _write(weights: Any, path: Any) -> None:
    text = json.dumps(weights, indent=1)
    path.write_text(re.sub(r"(?<=\d,)\s+", " ", text) + "\n")  # each set of numbers on one line


if __name__ == "__main__":
    everyone = visit_tasks(sys.argv[1], Settings.parse({"study": "studentlife"}))
    even, question = [t for t in everyone if half_of(t.user) == "even"], "destination, no clock"
    untimed = {question: fit_shared(_destinations(_invented()), PENALTY[question])}
    shared, held_out = student_weights(even, untimed), []
    for task in even:
        own = student_weights([other for other in even if other is not task], untimed)
        held_out.append({"users": [task.user], "weights": {q: [*own[q].values()] for q in own}})
    _write(shared | visit_weights(_check_ins(), shared), WEIGHTS_FILE)
    _write(held_out, DATASET.weights)
