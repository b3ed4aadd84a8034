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
from pathlib import Path
from typing import Any, cast

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import Source, read_people
from mobpred.core.notes import Notes
from mobpred.core.units import DAY_US
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART
from mobpred.datasets.studentlife import half_of
from mobpred.io.people import people_in
from mobpred.predictors import visits
from mobpred.predictors.choice import Choices, fit_shared
from mobpred.predictors.evidence.moves import destination_choices
from mobpred.predictors.protocol import Details, History
from mobpred.predictors.sequence import exploration_questions
from mobpred.predictors.weights import MARKS, VISIT_WEIGHTS_FILE, WEIGHTS_FILE, Weights, marks_of
from mobpred.results.settings import Settings
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.synthetic.cohort import invented_people

# Strong for invented people: weights fitted closely to them carry over badly to real ones.
PENALTY = {"destination, no clock": 1000, "destination": 20, "exploration": 10, "visit": 20}
COHORT = {"people": 60, "days": 60, "seed": 77}  # not the demo's seed


def _untimed_weights() -> Weights:
    settings = PeriodSettings.of(
        Settings.parse({"preset": "papers", "bin_minutes": 20, "min_coverage": 0})
    )
    people = people_in(fixes for fixes, _ in invented_people(**COHORT))
    moves = [_destinations(History(Period(person, settings).visits.place)) for person in people]
    return {"destination": fit_shared(moves, PENALTY["destination, no clock"])}


def prepared_people(source: Source, settings: Any) -> dict[str, Prepared]:
    people = (
        Prepared(each, settings.timezone) for each in read_people(source, None, settings, Notes())
    )
    return {each.person.user: each for each in people if "next_place" in each.tasks(settings)}


def sequence_weights(people: dict[str, Prepared], settings: Any) -> dict[str, Any]:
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


def visit_weights(students: dict[str, History], check_ins: list[History]) -> dict[str, Any]:
    """Each history counts with its positions and without them, as users' data may lack them."""
    found: dict[str, Any] = {
        "stays": {},
        "check-ins": {},
        "without": {user: {} for user in students},
    }

    def fit(asked: list[list[Choices]]) -> list[float]:
        weights = fit_shared([c for own in asked for c in own], PENALTY["visit"], {"habit": 1})
        found["names"] = list(weights)
        return [round(weight, 3) for weight in weights.values()]

    for known in ("order", "arrival", "departure", "next_arrival"):
        asked = {user: _visits(history, known) for user, history in students.items()}
        found["stays"][known] = fit(list(asked.values()))
        for user in students:
            found["without"][user][known] = fit(
                [own for other, own in asked.items() if other != user]
            )
        if known != "departure":
            found["check-ins"][known] = fit([_visits(history, known) for history in check_ins])
    return found


def _visits(history: History, known: Any) -> list[Choices]:
    history = (
        replace(history, local_times=lambda: None)
        if known == "order"
        else replace(history, known=known)
    )
    placeless = replace(
        history, details=replace(cast(Details, history.details), lat=None, lon=None)
    )
    steps = np.arange(len(history.codes) - 1)
    return [choices for each in (history, placeless) for choices in visits.questions(each, steps)]


def _check_ins() -> list[History]:
    """For half of the people a repeat of a place is a visit, and for the others it is not."""
    rows = PUBLIC_SPLITS["llm-mob-new-york"].rows()
    found = []
    for half, repeats in enumerate(["keep", "merge"]):
        settings = Settings.parse({"timezone": "UTC", "repeats": repeats})
        own = rows[(rows[PART] == "train") & (rows["user"] % 2 == half)]
        found += [
            each.next_place(settings).history for each in prepared_people(own, settings).values()
        ]
    return found


def _write(weights: dict[str, Any], path: Path) -> None:
    text = json.dumps(weights, indent=1)
    path.write_text(re.sub(r"(?<=\d,)\s+", " ", text) + "\n")  # each set of numbers on one line


if __name__ == "__main__":
    rules = Settings.parse({"study": "studentlife"})
    even = {
        user: each
        for user, each in prepared_people(sys.argv[1], rules).items()
        if half_of(user) == "even"
    }
    _write(sequence_weights(even, rules), WEIGHTS_FILE)
    stays = {user: each.next_place(rules).history for user, each in even.items()}
    _write(visit_weights(stays, _check_ins()), VISIT_WEIGHTS_FILE)
