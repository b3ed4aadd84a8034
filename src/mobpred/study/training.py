"""Fits the starting weights of the `best` model: `python -m mobpred.study.training STUDENTLIFE`.

Staying and destinations are fitted on invented people alone. Exploration is fitted on StudentLife's
people with even numbers, and again without each of them, so that nobody is scored by weights that
have seen them.
"""

import json
import sys
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mobpred.io.people import by_person, split_people
from mobpred.io.read import read_people
from mobpred.io.schema import Notes
from mobpred.prediction import best
from mobpred.prediction.questions import Choices, destination_choices, stay_choices
from mobpred.settings import Settings
from mobpred.study.features import own_features
from mobpred.study.prepared import Prepared
from mobpred.synthetic.cohort import invented_people

# Strong penalties: weights fitted closely to invented people carry over badly to real ones.
PENALTY = {"stay": 3000, "destination": 1000, "exploration": 10}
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


def synthetic_weights() -> Iterator[tuple[str, list[float]]]:
    settings = Settings(bin_minutes=20, min_coverage=0)
    cohort = by_person([fixes for fixes, _ in invented_people(**COHORT)])
    people = [Prepared(person, settings) for person in split_people(cohort)]
    for is_timed in (True, False):
        stays, destinations = [], []
        for person in people:
            places = person.visits.place
            bins, arrivals = (
                person.clock(time_us) if is_timed else None
                for time_us in (person.binned.time_us, person.visits.arrival_us)
            )
            stays += [stay_choices(person.cells(size_m), bins) for size_m in (20, 50)]
            destinations.append(
                destination_choices(places, arrivals, np.arange(len(places) - 1))[0]
            )
        for question, asked in [("stay", stays), ("destination", destinations)]:
            yield best.weights_name(question, is_timed), fit(asked, PENALTY[question])


def exploration_weights(studentlife: str) -> Iterator[tuple[str, list[float]]]:
    evens = [f"u{number:02}" for number in range(0, 60, 2)]
    settings = Settings(bin_minutes=20, min_days=28, timezone="America/New_York", users=evens)
    asked = {}
    for person in read_people(studentlife, [], settings, Notes()):
        if (prepared := Prepared(person, settings)).qualifies:
            visits = prepared.visits
            clock, from_home = (
                prepared.clock(visits.arrival_us),
                own_features(prepared, visits)["d_from_home"],
            )
            asked[person.user] = best.exploration_questions(visits.place, clock, from_home)
    for without in [None, *asked]:
        others = [choices for user, choices in asked.items() if user != without]
        yield best.weights_name("exploration", True, without), fit(others, PENALTY["exploration"])


if __name__ == "__main__":
    weights = best.shared_weights()
    weights.update(synthetic_weights())  # exploration's features use the new destination weights
    weights.update(exploration_weights(sys.argv[1]))
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in weights.items())
    best.WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
