"""Where each person is likely to go after their last row, or to be at given times."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, cast

import numpy as np
import pandas as pd

from mobpred.analyses.comparison import ComparisonSettings, unfitted
from mobpred.api.moments import tasks_at
from mobpred.api.reading import Source, read_people
from mobpred.api.tasks import ReadTasks, warn_of_dropped_rows
from mobpred.api.workers import Workers
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.evaluation.metrics import TOP
from mobpred.evaluation.scoring import answers
from mobpred.predictors.protocol import Model, Ranking
from mobpred.predictors.task import Task
from mobpred.results.settings import Settings
from mobpred.symbols.spaces import NOWHERE, Places, Space


def forecast(
    data: Source,
    model: Any = "best",
    top: int = 5,
    at: Any = None,
    aim: str = "accuracy",
    cores: int = 1,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Each person's likeliest next places, or where they will be at given times.

    Parameters
    ----------
    data
        Anything that `read` takes.
    model
        One model, of any kind that `evaluate` takes.
    top
        How many places to give for each person and time, at most.
    at
        A table of ``user`` and ``time``, or times for everyone. Only a person's rows before their
        first time are used. Without it, the model is fitted on all rows and names the next place.
    aim
        What the first guesses are chosen for: ``"accuracy"``, ``"distance"`` or ``"geobleu"``.
    cores, progress
        As for `evaluate`.
    **settings
        Those of `evaluate`, but for ``horizon``. ``split`` and ``known="next_arrival"`` need ``at``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``rank``, ``place`` and ``probability``, with ``lat`` and ``lon`` if the data has
        positions. ``place`` is the data's id, or else the number that `place_sequences` gives. A
        location that the person has never visited has no number. With ``at`` there is ``time``, in UTC.

    Examples
    --------
    >>> times = pd.date_range("2024-03-04", periods=30, freq="8h", tz="UTC")
    >>> rows = pd.DataFrame({"time": times, "venue": ["home", "work", "gym"] * 10})
    >>> forecast(rows, top=1)["place"].tolist()
    ['home']
    >>> forecast(rows, at="2024-03-20 16:00", top=1)["place"].tolist()
    ['gym']
    """
    if settings.get("horizon") is not None:
        raise MobpredError("A forecast takes the times themselves, in `at`, and no `horizon`.")
    if at is None and (
        settings.get("split") is not None or settings.get("known") == "next_arrival"
    ):
        raise MobpredError("A forecast is fitted on all the rows and cannot know the next arrival.")
    if not isinstance(top, int | np.integer) or top < 1:
        raise MobpredError(f"`top` is a number of places, 1 or more, and not {top!r}.")
    workers = Workers(cores, progress)
    events, values = settings.pop("events", None), settings | {"aim": aim}
    if at is None:
        read = ReadTasks(data, events, [model], values)
        comparison, tasks = read.comparison, [_one_step_on(task) for task in read.tasks]
        training = [own for task in tasks if (own := task.training())]
    else:
        every, notes = Settings.parse(values | {"horizon": "split"}), Notes()
        asked, people = ComparisonSettings.of(every), read_people(data, events, every, notes)
        comparison = unfitted(asked, [model])
        warn_of_dropped_rows(notes, stacklevel=3)
        tasks, training = tasks_at(people, at, asked, comparison.information, "known" in values)
    (fitted,) = (each.fit(training) for each in comparison.models.values())
    parts = list(chain(*workers.asking(fitted, tasks, partial(_guesses, fitted, top))))
    found = pd.DataFrame(
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    )
    has_positions = any(task.lat is not None for task in tasks)
    return found.assign(
        user=found["user"].astype("str"),
        time=pd.to_datetime(found["time"], unit="us", utc=True),
        place=found["place"].convert_dtypes(),
    ).drop(columns=["time"] * (at is None) + ["lat", "lon"] * (not has_positions))


def _guesses(model: Model, top: int, tasks: Sequence[Task]) -> list[dict[str, np.ndarray]]:
    found = defaultdict(list)
    for task, targets, ranking in answers(model, tasks, max(top, TOP)):
        found[task].append(_rows(task, targets, ranking, top))
    return [part for task in tasks for part in found[task]]


def _one_step_on(task: Task) -> Task:
    """With a copy of the last item at the end, to stand for the one that is asked for."""
    items = np.arange(len(task.codes) + 1)
    is_asked = items == items[-1]
    return replace(task.taken(items - is_asked), is_training=~is_asked, is_scored=is_asked)


def _rows(task: Task, targets: np.ndarray, ranking: Ranking, top: int) -> dict[str, np.ndarray]:
    steps, own = task.last_known(targets), cast(Space, task.space)
    ranking = ranking.in_keys(task, steps)
    ranking = Ranking(ranking.places[:, :top], ranking.chances[:, :top], others := ranking.space)
    names = dict(zip(own.keys, own.names, strict=True))
    if isinstance(others, Places):
        is_guessed = np.isin(others.keys, ranking.places)
        names = dict(zip(others.keys[is_guessed], others.ids[is_guessed], strict=True)) | names
    named = target, rank = np.nonzero(ranking.places != NOWHERE)
    lat, lon = ranking.centres(task, steps)
    if isinstance(own, Places) and isinstance(others, Places):
        unplaced = own.unplaced | others.unplaced.difference(own.keys)
        lat, lon = np.where(np.isin(ranking.places, list(unplaced)), np.nan, [lat, lon])
    return {
        "user": np.full(len(rank), task.user, object),
        "time": task.time_us[targets[target]],
        "rank": rank + 1,
        "place": np.array([names.get(key) for key in ranking.places[named]], object),
        "probability": ranking.chances[named].astype(float),
        "lat": lat[named],
        "lon": lon[named],
    }
