"""Evidence on the next visit: the time that is known, durations, distances and other people."""

from collections.abc import Iterator

import numpy as np

from mobpred.core.clock import wall_minutes
from mobpred.predictors._counts import occurrences, tallies
from mobpred.predictors.choice import Choices
from mobpred.predictors.evidence import _visits
from mobpred.predictors.evidence.crowd import Crowd, Others
from mobpred.predictors.protocol import Ranking
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes, first_visits
from mobpred.symbols.earth import RADIUS_M, unit_vectors

OWN_OPTIONS, HABIT_OPTIONS, OTHER_OPTIONS = 24, 2, 8
STEPS_AT_ONCE = 2000  # bounds the memory of the features
Columns = dict[str, np.ndarray]  # steps × options, or steps × 1 if all options share the value


def visit_questions(
    task: Task, habits: Ranking, steps: np.ndarray, crowd: Crowd | None = None
) -> Iterator[tuple[Choices, np.ndarray]]:
    """A piece at a time, the choices at `steps` and the places on offer, as a `Ranking` numbers them.

    `habits` is what the sequence model expects at every step.
    """
    evidence = _Evidence(task, habits, crowd)
    return (
        evidence.at(steps[start : start + STEPS_AT_ONCE])
        for start in range(0, len(steps), STEPS_AT_ONCE)
    )


class _Evidence:
    """It works with the crowd's numbers for places, if there is a crowd."""

    def __init__(self, task: Task, habits: Ranking, crowd: Crowd | None) -> None:
        self.task, self.habits = task, habits
        codes = task.codes
        numbers = crowd.numbers(task) if crowd else np.arange(codes.max() + 1, dtype=np.intc)
        self.others, self.places = crowd and Others(crowd, task), numbers[codes]
        self.number_of = np.append(numbers, np.intc(-1))
        self.code_of = len(numbers) + np.arange(
            max(numbers.max() + 1, crowd.size if crowd else 0) + 1
        )
        self.code_of[numbers], self.code_of[-1] = np.arange(len(numbers)), -1
        self.arrival, self.told = wall_minutes(task.arrivals), wall_minutes(task.told)
        ends = task.ends if task.clock else None
        left = self.arrival if ends is None else wall_minutes(ends)
        self.stay = (left - self.arrival).clip(0).astype(np.float32)
        # A check-in is known to be over only when the next one comes.
        self.left = (self.arrival[1:] if ends is None else left[:-1]).copy()
        self.knows_leaving = task.information.known in ("departure", "next_arrival")
        self.log_wait = _log_minutes(self.told - self.arrival[:-1])
        # Only the next arrival tells how long the trip takes. The departure tells the stay.
        is_timed = task.information.known == "next_arrival"
        self.log_trip = _log_minutes((self.told - left[:-1]) * is_timed)
        lat, lon = task.lat, task.lon
        self.points = None if lat is None or lon is None else unit_vectors(lat, lon)
        self.situation = self._situation()

    def at(self, steps: np.ndarray) -> tuple[Choices, np.ndarray]:
        proposed = self.number_of[self.habits.places[steps, :HABIT_OPTIONS]]
        if self.others:
            proposed = np.hstack([proposed, self.others.proposals(steps)])
        places, evidence = _visits.gather(
            *(self.places, self.arrival, self.stay, self.left, self.knows_leaving, self.told),
            *(self.log_wait, self.log_trip, steps.astype(np.intc), proposed),
            own_options=OWN_OPTIONS,
            other_options=OTHER_OPTIONS if self.others else HABIT_OPTIONS,
            may_repeat=self.task.may_repeat,
        )
        counts, totals = np.split(evidence, [len(_visits.COUNT_NAMES)], axis=2)
        codes = self.code_of[places]
        columns = self._habits(steps, codes) | self._places(
            steps, places, *np.moveaxis(totals, 2, 0)
        )
        columns |= self.others.evidence(steps, places) if self.others else {}
        columns |= {name: values[steps, None] for name, values in self.situation.items()}
        for name in ("leaving_on_like_day", "leaving_on_weekday", "leaving_here"):
            own = counts[:, :, _visits.COUNT_NAMES.index(name)]
            columns[f"{name}, log share"] = (
                np.log(own / (own.sum(axis=1, keepdims=True) + 0.2) + 0.03) / 2 + 1
            )
        size = counts.shape[2]
        features = np.empty((*places.shape, 2 * size + len(columns)), np.float32)
        np.log1p(3 * counts, out=features[:, :, :size])
        np.divide(
            counts, counts.sum(axis=1, keepdims=True) + 1, out=features[:, :, size : 2 * size]
        )
        for at, values in enumerate(columns.values(), 2 * size):
            features[:, :, at] = values
        names = (
            *(f"{name}, {form}" for form in ("count", "share") for name in _visits.COUNT_NAMES),
            *columns,
        )
        return Choices.among(places, self.places[steps + 1], names, features), codes

    def _habits(self, steps: np.ndarray, codes: np.ndarray) -> Columns:
        habits = self.habits.at(steps)
        elsewhere = 1.01 - habits.chances.sum(axis=1, keepdims=True)
        return {"habit": np.log((habits.chances_of(codes) + 0.01) / elsewhere)}

    def _places(
        self,
        steps: np.ndarray,
        places: np.ndarray,
        visits: np.ndarray,
        since_last: np.ndarray,
        since_first: np.ndarray,
        stayed: np.ndarray,
    ) -> Columns:
        is_known, is_here = visits > 0, places == self.places[steps, None]
        last, first = (
            steps[:, None] - since.astype(np.intc) for since in (since_last, since_first)
        )
        absence = _log_minutes(self.told[steps, None] - self.arrival[last])
        interval = _log_minutes(
            (self.arrival[last] - self.arrival[first]) / np.maximum(visits - 1, 1)
        )
        wait, trip = self.log_wait[steps, None], self.log_trip[steps, None]
        columns = {
            "never visited": ~is_known,
            "visited once": visits == 1,
            "here": is_here,
            "here, by the wait": is_here * wait / 2,
            "the place before": since_last == 1,
            "visits since": np.log1p(since_last) / 2,
            "time since": is_known * absence / 2,
            "time since the first": is_known
            * _log_minutes(self.told[steps, None] - self.arrival[first])
            / 2,
            "overdue": (visits > 1) * (absence - interval) / 2,
            "off its usual interval": (visits > 1) * abs(absence - interval) / 2,
            "off a whole number of days": is_known
            * np.cos((self.told[steps, None] - self.arrival[last]) * (2 * np.pi / 1440)),
            "usual stay": _log_minutes(stayed / np.maximum(visits - is_here, 1)) / 2,
        }
        distance = np.zeros(places.shape, np.float32)
        if self.points is not None:
            there = self.points[last]
            if self.others and self.others.crowd.points is not None:
                is_new = ~is_known & (places >= 0)
                there[is_new] = self.others.crowd.points[places[is_new]]
            metres = RADIUS_M * np.sqrt(np.square(there - self.points[steps, None]).sum(axis=2))
            distance = np.log1p(metres / 200)
        return columns | {
            "distance": distance / 2,
            "distance, by the trip": distance * trip / 8,
            "too far for the trip": np.maximum(distance - trip, 0)
            * (self.task.information.known == "next_arrival"),
        }

    def _situation(self) -> Columns:
        """What all options share. It decides how likely it is that none of them comes next."""
        codes, is_new = self.task.codes, first_visits(self.task.codes)
        angle, anywhere = self.told * (2 * np.pi / 1440), np.zeros_like(codes)

        def rate(outcomes: np.ndarray, decay: float) -> np.ndarray:
            successes, trials = tallies(anywhere, outcomes.view(np.uint8), decay)
            return ((successes + 0.5) / (trials + 1))[1:]

        return {
            "constant": np.ones(len(angle)),
            "visits so far": np.log(np.minimum(np.arange(1, len(codes)), 1000)) / 2,
            "visits here": np.log1p(occurrences(codes)[:-1]) / 2,
            "new places so far": rate(is_new, 0.99),
            "new places of late": rate(is_new, 0.8),
            "repeats so far": rate(~changes(codes), 0.99),
            "habits that held": rate(np.append(False, self.habits.places[:, 0] == codes[1:]), 0.97),
            "wait": self.log_wait / 2,
            "trip": self.log_trip / 2,
            "sine of the time of day": np.sin(angle),
            "cosine of the time of day": np.cos(angle),
            "weekend": (self.told // 1440 + 3) % 7 >= 5,
        }


def _log_minutes(minutes: np.ndarray) -> np.ndarray:
    return np.log1p(minutes.clip(0).astype(np.float32) / 10)
