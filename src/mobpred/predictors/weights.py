"""The weights that `best` starts from, before it adapts them to a person."""

import json
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Weights = dict[str, dict[str, float]]  # by question and feature


@cache
def shared_weights() -> Weights:
    return json.loads(WEIGHTS_FILE.read_text())


def held_out_weights(file: Path) -> dict[str, Weights]:
    """By user, weights that were fitted without them, from the data set that the shared ones saw."""
    shared = shared_weights()
    return {
        user: shared
        | {q: dict(zip(shared[q], values, strict=True)) for q, values in each["weights"].items()}
        for each in json.loads(file.read_text())
        for user in each["users"]
    }
