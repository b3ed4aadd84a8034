"""Fits the starting weights of the `best` model: `python -m mobpred.api.training STUDENTLIFE`.

Staying, and destinations with no clock, are fitted on invented people. Destinations with a clock,
and exploration, are fitted on StudentLife's people with even numbers, and again without each of
them, so that nobody is scored by weights that have seen them.
"""

import json
import re
import sys
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.units import DAY_US
from mobpred.datasets.studentlife import half_of
from mobpred.io.people import people_in
from mobpred.predictors.best import exploration_questions
from mobpred.predictors.protocol import History
from mobpred.predictors.questions import Choices, destination_choices, stay_choices
from mobpred.predictors.weights import MARKS, WEIGHTS_FILE, Weights, marks_of
from mobpred.results.settings import Settings
from mobpred.symbols.period import PeriodSettings
from mobpred.synthetic.cohort import invented_people

# Strong for invented people: weights fitted closely to them carry over badly to real ones.
PENALTY = {"stay": 3000, "destination, no clock": 1000, "destination": 20, "exploration": 10}
COHORT = {"people": 60, "days": 60, "seed": 77}  # not the demo's seed


def fit(questions: list[Choices], penalty: float) -> list[float]:
    """The conditional logit's weights at its penalised maximum likelihood."""
    features, offered, chosen = (np.concatenate(parts) for parts in zip(*questions, strict=True))
    options = np.arange(features.shape[1])
    is_offered = options < offered[:, None]
    is_chosen = is_offered & (options == chosen[:, None])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.where(is_offered, features @ weights, -np.inf)
        log_total = np.logaddexp(logsumexp(scores, axis=1), 0)
        surprise = np.exp(scores - log_total[:, None]) - is_chosen
        value = log_total.sum() - scores[is_chosen].sum() + penalty * weights @ weights / 2
        return value, np.einsum("ik,ikj->j", surprise, features) + penalty * weights

    start = np.zeros(features.shape[2])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.round(4).tolist()


def synthetic_weights() -> dict[str, Weights]:
    settings = PeriodSettings(bin_minutes=20, min_coverage=0)
    people = [
        Prepared(person, None)
        for person in people_in(fixes for fixes, _ in invented_people(**COHORT))
    ]
    stays: dict[str, list[Choices]] = {"timed": [], "untimed": []}
    for person, size_m in product(people, (20, 50)):
        cells, clock = (
            person.period(settings).cells(size_m),
            person.next_cell(settings).history.clock,
        )
        stays["timed"].append(stay_choices(cells, clock))
        stays["untimed"].append(stay_choices(cells, None))
    weights = {name: {"stay": fit(asked, PENALTY["stay"])} for name, asked in stays.items()}
    moves = [_destinations(History(person.next_place(settings).codes)) for person in people]
    weights["untimed"]["destination"] = fit(moves, PENALTY["destination, no clock"])
    return weights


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
    shared = synthetic_weights()
    without: dict[str, Weights] = {user: {} for user in people}

    def fit_each(question: str, asked: dict[str, Choices]) -> None:
        shared["timed"][question] = fit(list(asked.values()), PENALTY[question])
        for user in people:
            others = [choices for other, choices in asked.items() if other != user]
            without[user][question] = fit(others, PENALTY[question])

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
    return destination_choices(history.codes, history.clock, np.arange(len(history.codes) - 1))[0]


if __name__ == "__main__":
    text = json.dumps(train(sys.argv[1]), indent=1)
    WEIGHTS_FILE.write_text(re.sub(r"(?<=[\d\[,])\s+(?=[-\d\]])", "", text) + "\n")
