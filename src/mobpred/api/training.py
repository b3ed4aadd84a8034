"""Fits the starting weights of the `best` model: `python -m mobpred.api.training STUDENTLIFE`.

Destinations with no clock are fitted on invented people. Destinations with a clock, and exploration,
are fitted on StudentLife's people with even numbers, and again without each of them, so that nobody
is scored by weights that have seen them.
"""

import json
import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.units import DAY_US
from mobpred.datasets.studentlife import half_of
from mobpred.io.people import people_in
from mobpred.predictors.best import exploration_questions
from mobpred.predictors.choice import Choices, fit_shared
from mobpred.predictors.evidence.moves import destination_choices
from mobpred.predictors.protocol import History
from mobpred.predictors.weights import MARKS, WEIGHTS_FILE, Weights, marks_of
from mobpred.results.settings import Settings
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.synthetic.cohort import invented_people

# Strong for invented people: weights fitted closely to them carry over badly to real ones.
PENALTY = {"destination, no clock": 1000, "destination": 20, "exploration": 10}
COHORT = {"people": 60, "days": 60, "seed": 77}  # not the demo's seed


def _untimed_weights() -> Weights:
    settings = PeriodSettings.of(
        Settings.parse({"preset": "papers", "bin_minutes": 20, "min_coverage": 0})
    )
    people = people_in(fixes for fixes, _ in invented_people(**COHORT))
    moves = [_destinations(History(Period(person, settings).visits.place)) for person in people]
    return {"destination": fit_shared(moves, PENALTY["destination, no clock"])}


def train(studentlife: str) -> dict[str, Any]:
    settings = Settings.parse({"study": "studentlife"})
    everyone = (
        Prepared(person, settings.timezone)
        for person in read_people(studentlife, None, settings, Notes())
    )
    people = {
        each.person.user: each
        for each in everyone
        if half_of(each.person.user) == "even" and each.period(settings).qualifies
    }
    histories = {
        user: replace(each.next_place(settings).history, features=each.stop_features(settings))
        for user, each in people.items()
    }
    shared: dict[str, Weights] = {"timed": {}, "untimed": _untimed_weights()}
    without: dict[str, Weights] = {user: {} for user in people}

    def fit_each(question: str, asked: dict[str, Choices]) -> None:
        shared["timed"][question] = fit_shared(list(asked.values()), PENALTY[question])
        for user in people:
            others = [choices for other, choices in asked.items() if other != user]
            without[user][question] = fit_shared(others, PENALTY[question])

    fit_each("destination", {user: _destinations(each) for user, each in histories.items()})
    fit_each(
        "exploration",
        {user: exploration_questions(each, without[user]) for user, each in histories.items()},
    )
    time_us = np.concatenate([each.person.time_us for each in people.values()])
    return shared | {
        "without": without,
        "marks": {
            user: np.sort(marks_of(each.person))[:MARKS].tolist() for user, each in people.items()
        },
        "span_us": [
            int(time_us.min() // DAY_US * DAY_US),
            int((time_us.max() // DAY_US + 1) * DAY_US),
        ],
    }


def _destinations(history: History) -> Choices:
    steps = np.arange(len(history.codes) - 1)
    return destination_choices(history.codes, history.clock, steps, steps + 1)[0]


if __name__ == "__main__":
    text = json.dumps(train(sys.argv[1]), indent=1)
    WEIGHTS_FILE.write_text(
        re.sub(r"(?<=\d,)\s+", " ", text) + "\n"
    )  # each set of numbers on one line
