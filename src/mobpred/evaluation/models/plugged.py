"""A user's own model: an object with `predict(history)`, and perhaps `fit(people)`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.evaluation.models.blame import at_step, blamed
from mobpred.predictors.protocol import Ranking, ranked
from mobpred.predictors.task import Task
from mobpred.symbols.earth import distances_m, unit_vectors
from mobpred.symbols.spaces import NOWHERE, Places, Space, hashed

EXPECTED = "`predict` must return a dict or a Series from places to scores, or a list of such pairs"
HIDDEN = {"arrival": ["end", "next_time"], "departure": ["next_time"]}  # in the last row


@dataclass(eq=False)
class Plugged:
    name: str
    model: Any
    folder: Path  # its code runs there, to find the files beside it
    is_fitted: bool = False
    remembers = True

    def fit(self, tasks: Sequence[Task]) -> "Plugged":
        if hasattr(self.model, "fit"):
            people = {t.user: _frame(t)[t.is_training].reset_index(drop=True) for t in tasks}
            with chdir(self.folder), blamed(self.name, "in `fit`"):
                self.model.fit(people)
        self.is_fitted = True
        return self

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        """The history is a copy, so the model can neither reach later rows nor change them."""
        (step,), frame = task.last_known(targets), task.once("history", lambda: _frame(task))
        history = frame.take(np.arange(step + 1)).copy().reset_index(drop=True)
        told = dict.fromkeys(HIDDEN.get(str(task.information.known), []), pd.NaT)
        if task.is_ahead:
            told = {"end": pd.NaT, "next_time": task.arrivals[targets[0]]}
        for name in told.keys() & set(history):
            history.iat[step, history.columns.get_loc(name)] = told[name]
        advice = f"\nA history has the columns {', '.join(frame)}."
        if hasattr(self.model, "fit") and not self.is_fitted:
            advice += "\nIts `fit` was not called, as there is no `split` to give training rows."
        with chdir(self.folder), blamed(self.name, at_step(task, targets[0]), advice):
            return _ranking(self.model.predict(history), task, step)


def _frame(task: Task) -> pd.DataFrame:
    times = task.arrivals
    columns = {
        "user": task.user,
        "place": cast(Space, task.space).names[task.codes],
        "time": times,
        "end": task.ends,
        "next_time": times.take([*range(1, len(times)), -1], fill_value=pd.NaT),
        "lat": task.lat,
        "lon": task.lon,
    }
    if taken := columns.keys() & task.context.keys():
        raise MobpredError(f"A model's history has its own column `{taken.pop()}`. Rename yours.")
    present = {name: values for name, values in columns.items() if values is not None}
    return pd.DataFrame(present | task.context).infer_objects()


def _ranking(answer: Any, task: Task, step: int) -> Ranking:
    """Places in order of their scores, and as they were given on a tie.

    Scores that add up to at most 1 are probabilities. Others that are never negative are scaled to
    add up to 1. Positions in one location add up, or with negative scores, the highest counts.
    """
    if not isinstance(answer, Iterable) or isinstance(answer, str | bytes | pd.DataFrame):
        raise MobpredError(f"it returned {type(answer).__name__}. {EXPECTED}.")
    pairs = list(answer.items() if isinstance(answer, Mapping | pd.Series) else answer)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise MobpredError(f"it returned places with no scores. {EXPECTED}.")
    if not pairs:
        return Ranking(np.array([[NOWHERE]]), np.zeros((1, 1)))
    places, scores = zip(*pairs, strict=True)
    values = np.array(scores)
    if values.dtype.kind not in "biuf" or values.ndim != 1 or not np.isfinite(values).all():
        raise MobpredError("a score is not a finite number.")
    keys, space = _keys(places, task, step)
    codes, keys = pd.factorize(keys)
    totals = np.full(len(keys), min(values.min(), 0), float)
    (np.add if values.min() >= 0 else np.maximum).at(totals, codes, values)
    keys, totals, _ = ranked(keys[None], totals[None], len(keys))
    return Ranking(keys, totals / (max(totals.sum(), 1) if values.min() >= 0 else np.nan), space)


def _keys(places: Sequence[Any], task: Task, step: int) -> tuple[np.ndarray, Space]:
    """The id 7 and the id "7" are one place. A number names a place only once it has appeared."""
    space, keys = cast(Space, task.space), np.empty(len(places), np.int64)
    is_name = np.array([isinstance(place, str | int | np.integer) for place in places])
    if not is_name.all():
        pairs = [place for place, named in zip(places, is_name, strict=True) if not named]
        keys[~is_name] = _located(pairs, task, step)
    names = [str(place) for place, named in zip(places, is_name, strict=True) if named]
    if len(set(names)) < len(names):
        raise MobpredError("it named a place twice.")
    code_of = task.once("codes", lambda: {str(name): at for at, name in enumerate(space.names)})
    codes = np.array([code_of.get(name, -1) for name in names], int)
    found, is_new = space.keys[codes], ~task.has_seen(codes, step)
    ids = np.array(names, object)[is_new]
    found[is_new] = hashed(ids)
    keys[is_name] = found
    if isinstance(space, Places):  # a forecast gives other people's ids back
        unknown, has_ids = np.full(len(ids), np.nan), any(space.ids)
        space = Places(
            found[is_new],
            ids if has_ids else np.full(len(ids), None),
            unknown,
            unknown,
            space.size_m,
        )
    return keys, space


def _located(pairs: list[Any], task: Task, step: int) -> np.ndarray:
    """The cell that holds each position, or the place of the nearest visit so far, if that is near."""
    if not all(np.shape(p) == (2,) and all(isinstance(v, Real) for v in p) for p in pairs):
        raise MobpredError(
            "a place is not text or a whole number, as in the column `place`, nor a pair (lat, lon)."
        )
    if task.lat is None or task.lon is None:
        raise MobpredError("it named a position, and the data has none.")
    lat, lon = np.array(pairs, float).T
    if not ((abs(lat) <= 90) & (abs(lon) <= 360)).all():
        raise MobpredError("a position is not a pair (lat, lon) in degrees.")
    space = cast(Space, task.space)
    keys = space.locate(lat, np.where(abs(lon) > 180, (lon + 180) % 360 - 180, lon))
    if isinstance(space, Places):
        points, visits = unit_vectors(lat, lon), unit_vectors(task.lat, task.lon)[step::-1]
        nearest = np.array([np.square(visits - point).sum(axis=1).argmin() for point in points])
        is_near = distances_m(points, visits[nearest]) <= space.size_m
        keys[is_near] = space.keys[task.codes[step - nearest[is_near]]]
    return keys
