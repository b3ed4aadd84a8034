"""The `best` model's shared weights, and knowing the people that they were fitted on.

Each such person has a set of weights that was fitted without them. They are known by a few hashes
of their fixes, so it makes no difference what they are called, or how their data was passed.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.person import Person
from mobpred.predictors.protocol import History

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
VISIT_WEIGHTS_FILE = Path(__file__).with_name("visit_weights.json")
# A week of a person's data nearly always has three of their marks. Classmates share one by chance.
MARKS, MARKS_TO_MATCH = 96, 3
Weights = dict[str, dict[str, float]]  # by question and feature


@cache
def stored_weights() -> dict[str, Any]:
    return json.loads(WEIGHTS_FILE.read_text())


def weights_for(history: History) -> Weights:
    stored = stored_weights()
    if history.clock is None:
        return stored["untimed"]
    return stored["timed"] | stored["without"].get(history.fitted_as, {})


@cache
def stored_visit_weights() -> dict[str, Any]:
    return json.loads(VISIT_WEIGHTS_FILE.read_text())


def visit_weights_for(history: History) -> dict[str, float]:
    stored = stored_visit_weights()
    is_stays = history.details is not None and history.details.departures is not None
    own = (
        stored["without"].get(history.fitted_as, stored["stays"])
        if is_stays
        else stored["check-ins"]
    )
    return dict(zip(stored["names"], own[history.known if history.clock else "order"], strict=True))


def marks_of(person: Person) -> np.ndarray:
    """A hash of each fix's time and position, too short to give either away."""
    return pd.util.hash_array(person.time_us + np.round(person.lat * 1e4).astype(np.int64)) % 2**40


def fitted_as(person: Person) -> str | None:
    stored = stored_weights()
    first, end = np.searchsorted(person.time_us, stored["span_us"])
    if first == end or not person.has_positions:
        return None
    marks = marks_of(person.take(slice(first, end)))
    shared = {user: np.isin(own, marks).sum() for user, own in stored["marks"].items()}
    return max(shared, key=shared.__getitem__) if max(shared.values()) >= MARKS_TO_MATCH else None
