"""Cuttone et al.'s logistic regressions, for the next place and for exploration."""

import numpy as np

from mobpred.io.people import Person
from mobpred.prediction.context import design_matrices
from mobpred.prediction.logistic import online_logistic
from mobpred.settings import Settings
from mobpred.study.batches import Rows
from mobpred.study.features import context_features
from mobpred.study.prepared import Prepared
from mobpred.study.scores import accuracy_rows, exploration_rows
from mobpred.symbols.codes import first_visits


def rows(person: Person, settings: Settings) -> Rows:
    prepared = Prepared(person, settings)
    if (
        not prepared.qualifies
        or not 2 <= len(prepared.visits.place) <= settings.max_regression_stops
    ):
        return
    places = prepared.visits.place
    explored = first_visits(places)[1:]
    rng = np.random.default_rng([settings.seed, *person.user.encode()])
    yield from exploration_rows(random_exploration(places, rng), explored, "random")
    for model, (place, explores) in predictions(
        places, context_features(prepared, prepared.visits)
    ).items():
        yield from accuracy_rows(
            place == places[1:], "next_place", model, None, settings.bin_minutes
        )
        yield from exploration_rows(explores, explored, model)


def predictions(
    places: np.ndarray, features: dict[str, np.ndarray]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each model's guesses of `places[1:]`, and of whether each is new.

    There are n - 1 guesses, as for the baselines. The first has nothing to learn from, and takes
    what is known of the first stop: its place, and that it was new.
    """
    found = {}
    for model, matrix in design_matrices(features).items():
        place = online_logistic(matrix[:-1], places[1:])
        explores = online_logistic(matrix[:-1], first_visits(places)[1:], balanced=True)
        found[model] = np.append(places[0], place), np.append(True, explores)
    return found


def random_exploration(places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Guess that the next place is new, at the rate of exploration so far."""
    rate = np.cumsum(first_visits(places)) / np.arange(1, len(places) + 1)
    return (rng.random(len(places)) < rate)[:-1]
