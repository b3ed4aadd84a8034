"""How far away each place is, and whether the trip is long enough to get there."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from mobpred.predictors.evidence.protocol import Features, Opinion, Options
from mobpred.predictors.evidence.visits import timeline
from mobpred.predictors.task import Task
from mobpred.symbols.earth import RADIUS_M, unit_vectors
from mobpred.symbols.spaces import Places

NEAR_M = 200


def opinions(task: Task, pieces: list[np.ndarray], others: Places | None) -> Iterator[Opinion]:
    """`others` has the places that the person has not visited."""
    points = unit_vectors(cast(np.ndarray, task.lat), cast(np.ndarray, task.lon))
    trips = timeline(task)[-1]

    def features(steps: np.ndarray, options: Options) -> Features:
        there, is_new = points[task.first_items[options.codes]], options.codes < 0
        there[is_new] = unit_vectors(*others.centres(options.keys[is_new])) if others else np.nan
        metres = RADIUS_M * np.sqrt(np.square(there - points[steps, None]).sum(axis=2))
        distance, trip = np.log1p(np.nan_to_num(metres) / NEAR_M), trips[steps, None]
        return {
            "distances: distance": distance / 2,
            "distances: by the trip": distance * trip / 8,
            "distances: too far for the trip": np.maximum(distance - trip, 0)
            * (task.information.known == "next_arrival"),
        }

    return (Opinion(partial(features, steps)) for steps in pieces)
