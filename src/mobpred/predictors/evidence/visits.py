"""What earlier visits say of each place: how lately, at what time, and after how long."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mobpred.core.clock import wall_minutes
from mobpred.predictors.evidence import _visits
from mobpred.predictors.evidence.protocol import Features, Opinion, Options, keys_of
from mobpred.predictors.task import Task

PROPOSALS, LOOK_BACK, LOOK_BACK_SYMBOLS = 25, 512, 128
COUNTS = _visits.COUNTS
SHARES = tuple(f"{name}, share" for name in COUNTS)
LEAVING = tuple(f"{name}, log share" for name in COUNTS if "leaving" in name)  # they come last


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    """Bare symbols get a shorter look back, as there can be very many of them."""
    arrival, told, left, trip = timeline(task)
    wait = log_minutes(told - arrival[:-1])
    look_back = LOOK_BACK if task.are_visits else LOOK_BACK_SYMBOLS
    given = (task.codes, arrival, told, left, wait, trip)
    knows_leaving = task.information.known in ("departure", "next_arrival")

    def features(steps: np.ndarray, options: Options) -> Features:
        found = _visits.gather(
            steps, options.codes, *given, knows_leaving=knows_leaving, look_back=look_back
        )
        visits, since_last, since_first, stayed = np.moveaxis(found[:, :, len(COUNTS) :], 2, 0)
        at, is_known = steps[:, None], visits > 0
        last, first = (arrival[at - since.astype(np.intc)] for since in (since_last, since_first))
        absence, is_here = log_minutes(told[at] - last), is_known & (since_last == 0)
        overdue = (visits > 1) * (absence - log_minutes((last - first) / np.maximum(visits - 1, 1)))
        counts = found[:, :, : len(COUNTS)].copy()
        totals = counts.sum(axis=1, keepdims=True)
        return {
            COUNTS: np.log(1 + 3 * counts),
            SHARES: counts / (totals + 1),
            LEAVING: np.log(counts[:, :, -3:] / (totals[:, :, -3:] + 0.2) + 0.03) / 2 + 1,
            "recency: never visited": ~is_known,
            "recency: visited once": visits == 1,
            "recency: visits since": np.log1p(since_last) / 2,
            "recency: the place before": since_last == 1,
            "recency: time since": is_known * absence / 2,
            "recency: time since the first": is_known * log_minutes(told[at] - first) / 2,
            "clock: off a whole day": is_known * np.cos((told[at] - last) * (2 * np.pi / 1440)),
            "durations: overdue": overdue / 2,
            "durations: off its usual interval": abs(overdue) / 2,
            "durations: usual stay": log_minutes(stayed / np.maximum(visits - is_here, 1)) / 2,
            "durations: here, by this wait": is_here * wait[at] / 2,
            "durations: this wait": wait[at] / 2,
            "durations: this trip": trip[at] / 2,
        }

    for steps in pieces:
        likeliest = _visits.likeliest(task.codes, steps, PROPOSALS, look_back)
        yield Opinion(partial(features, steps), keys_of(task)[likeliest])


def timeline(task: Task) -> tuple[np.ndarray, ...]:
    """In local minutes, the arrivals, the times that are known, and when each visit was over.

    Last comes the log of each trip's length, which only the next arrival tells.
    """

    def find() -> tuple[np.ndarray, ...]:
        arrival = wall_minutes(task.arrivals)
        told = wall_minutes(task.told)
        known = task.information.known
        ends = None if task.ends is None or known is None else wall_minutes(task.ends[:-1])
        trip = (told - (arrival[:-1] if ends is None else ends)) * (known == "next_arrival")
        # A check-in is known to be over only when the next one comes.
        return arrival, told, arrival[1:] if ends is None else ends, log_minutes(trip)

    return task.once("timeline", find)


def log_minutes(minutes: np.ndarray) -> np.ndarray:
    return np.log1p(minutes.clip(0).astype(np.float32) / 10)
