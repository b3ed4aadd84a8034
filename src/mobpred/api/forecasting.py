"""Where each person is likely to go after their last row."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from mobpred.api.reading import Source
from mobpred.api.tasks import ReadTasks
from mobpred.core.errors import MobpredError
from mobpred.evaluation.metrics import TOP
from mobpred.evaluation.scoring import answers
from mobpred.predictors.protocol import Ranking
from mobpred.predictors.task import Task
from mobpred.symbols.spaces import NOWHERE, Places, Space


def forecast(data: Source, model: Any = "best", top: int = 5, **settings: Any) -> pd.DataFrame:
    """Each person's likeliest next places, from a model that is fitted on all of the data.

    Parameters
    ----------
    data
        Anything that `read` takes.
    model
        One model, of any kind that `evaluate` takes.
    top
        How many places to give for each person, at most.
    **settings
        Those of `evaluate`, but for ``split`` and ``known="next_arrival"``.

    Returns
    -------
    pandas.DataFrame
        ``user``, ``rank``, ``place`` and ``probability``, with ``lat`` and ``lon`` if the data has
        positions. ``place`` is the data's id, or else the number that `place_sequences` gives. A
        location that the person has never visited has no number.

    Examples
    --------
    >>> times = pd.date_range("2024-03-04", periods=30, freq="8h", tz="UTC")
    >>> rows = pd.DataFrame({"time": times, "venue": ["home", "work", "gym"] * 10})
    >>> forecast(rows, top=1)["place"].tolist()
    ['home']
    """
    if settings.get("split") is not None or settings.get("known") == "next_arrival":
        raise MobpredError("A forecast is fitted on all the rows and cannot know the next arrival.")
    if not isinstance(top, int | np.integer) or top < 1:
        raise MobpredError(f"`top` is a number of places, 1 or more, and not {top!r}.")
    read = ReadTasks(data, settings.pop("events", None), [model], settings)
    tasks = [_one_step_on(task) for task in read.tasks]
    read.comparison.fit([own for task in tasks if (own := task.training())])
    (fitted,) = read.comparison.models.values()
    guesses = {task: ranking for task, _, ranking in answers(fitted, tasks, max(top, TOP))}
    rows = [row for task in tasks for row in _rows(task, guesses[task], top)]
    found = pd.DataFrame(
        rows, columns=["user", "rank", "place", "probability", "lat", "lon"], dtype=object
    )
    found = found.astype(
        {"user": "str", "rank": int, "probability": float, "lat": float, "lon": float}
    )
    has_positions = any(task.lat is not None for task in tasks)
    return found.assign(place=found["place"].convert_dtypes()).drop(
        columns=[] if has_positions else ["lat", "lon"]
    )


def _one_step_on(task: Task) -> Task:
    """With a copy of the last item at the end, to stand for the one that is asked for."""
    items = np.arange(len(task.codes) + 1)
    is_asked = items == items[-1]
    return replace(task.taken(items - is_asked), is_training=~is_asked, is_scored=is_asked)


def _rows(task: Task, ranking: Ranking, top: int) -> list[tuple[Any, ...]]:
    ranking, own = ranking.in_keys(task, task.steps), cast(Space, task.space)
    keys, others = ranking.places[0, :top], ranking.space
    names = dict(zip(own.keys, own.names, strict=True))
    if isinstance(others, Places):
        is_guessed = np.isin(others.keys, keys)
        names = dict(zip(others.keys[is_guessed], others.ids[is_guessed], strict=True)) | names
    guesses = zip(keys, ranking.chances[0], *ranking.centres(task, task.steps)[:, 0], strict=False)
    return [
        (task.user, rank, names.get(key), *rest)
        for rank, (key, *rest) in enumerate(guesses, 1)
        if key != NOWHERE
    ]
