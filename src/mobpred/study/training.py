"""Fits the starting weights of the `best` model: `python -m mobpred.study.training STUDENTLIFE`.

Staying, and destinations with no clock, are fitted on invented people. Destinations with a clock,
and exploration, are fitted on StudentLife's people with even numbers, and again without each of
them, so that nobody is scored by weights that have seen them.
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mobpred.io.people import by_person, split_people
from mobpred.io.read import read_people
from mobpred.io.schema import Notes
from mobpred.prediction import best
from mobpred.prediction.clock import Clock
from mobpred.prediction.questions import Choices, destination_choices, stay_choices
from mobpred.settings import Settings
from mobpred.study.features import own_features
from mobpred.study.prepared import Prepared
from mobpred.synthetic.cohort import invented_people

# Strong for invented people: weights fitted closely to them carry over badly to real ones.
PENALTY = {"stay": 3000, "destination, no clock": 1000, "destination": 20, "exploration": 10}
COHORT = {"people": 60, "days": 60, "seed": 77}  # not the demo's seed
Weights = Iterator[tuple[str, list[float]]]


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


def synthetic_weights() -> Weights:
    cohort = by_person([fixes for fixes, _ in invented_people(**COHORT)])
    people = [
        Prepared(person, Settings(bin_minutes=20, min_coverage=0))
        for person in split_people(cohort)
    ]
    for is_timed in (True, False):
        stays = [
            stay_choices(
                person.cells(size_m), person.clock(person.binned.time_us) if is_timed else None
            )
            for person in people
            for size_m in (20, 50)
        ]
        yield best.weights_name("stay", is_timed), fit(stays, PENALTY["stay"])
    name = best.weights_name("destination", is_timed=False)
    yield name, fit([_destinations(person, None) for person in people], PENALTY[name])


def studentlife_weights(path: str) -> Weights:
    evens = [f"u{number:02}" for number in range(0, 60, 2)]
    settings = Settings(bin_minutes=20, min_days=28, timezone="America/New_York", users=evens)
    everyone = (Prepared(person, settings) for person in read_people(path, [], settings, Notes()))
    people = {prepared.person.user: prepared for prepared in everyone if prepared.qualifies}
    for question, ask in [("destination", _destinations), ("exploration", _explorations)]:
        asked = {
            user: ask(each, each.clock(each.visits.arrival_us)) for user, each in people.items()
        }
        for without in [None, *asked]:
            others = [choices for user, choices in asked.items() if user != without]
            yield best.weights_name(question, True, without), fit(others, PENALTY[question])


def _destinations(person: Prepared, clock: Clock | None) -> Choices:
    places = person.visits.place
    return destination_choices(places, clock, np.arange(len(places) - 1))[0]


def _explorations(person: Prepared, clock: Any) -> Choices:
    from_home = own_features(person, person.visits)["d_from_home"]
    with best.unseen(person.person.user):
        return best.exploration_questions(person.visits.place, clock, from_home)


if __name__ == "__main__":
    weights = best.shared_weights()
    weights.clear()
    for name, values in chain(synthetic_weights(), studentlife_weights(sys.argv[1])):
        weights[name] = values  # at once, as exploration's features use the destinations' weights
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in weights.items())
    best.WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
