"""How likely it is that none of the places on offer comes next. All options share these features."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mobpred.predictors._counts import occurrences, tallies
from mobpred.predictors.evidence.protocol import Features, Opinion, Options
from mobpred.predictors.evidence.visits import timeline
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes, first_visits


def opinions(task: Task, pieces: list[np.ndarray]) -> Iterator[Opinion]:
    here, is_new, told = task.codes[:-1], first_visits(task.codes), timeline(task)[1]
    anywhere, angle = np.zeros_like(here), told * (2 * np.pi / 1440)

    def rate(context: np.ndarray, decay: float, prior: np.ndarray | float) -> np.ndarray:
        successes, trials = tallies(context, is_new[1:].view(np.uint8), decay)
        return (successes + 4 * prior) / (trials + 4)

    usual = rate(anywhere, 0.99, 0.5)
    columns = {
        "visits so far": np.log(np.arange(1, len(here) + 1).clip(None, 1000)) / 2,
        "places so far": np.log(np.cumsum(is_new[:-1])) / 2,
        "visits here": np.log1p(occurrences(here)) / 2,
        "rate so far": np.log(usual),
        "rate of late": np.log(rate(anywhere, 0.8, usual) / usual),
        "rate from here": np.log(rate(here, 1, usual) / usual),
        "repeats so far": np.cumsum(~changes(here)) / np.arange(1, len(here) + 1),
        "sine of the time of day": np.sin(angle),
        "cosine of the time of day": np.cos(angle),
        "weekend": (told // 1440 + 3) % 7 >= 5,
    }
    names = tuple(f"exploring: {name}" for name in columns)
    values = np.column_stack([*columns.values()])

    def features(steps: np.ndarray, options: Options) -> Features:
        return {names: values[steps, None]}

    return (Opinion(partial(features, steps)) for steps in pieces)
