"""Where each person is likely to go after their last row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mobpred.api.entry import Entry
from mobpred.api.reading import Source
from mobpred.core.errors import MobpredError
from mobpred.evaluation.cases import Cases
from mobpred.symbols.codes import first_visits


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
        place that only other people have visited has no number.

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
    entry = Entry(data, settings.pop("events", None), [model], settings)
    everyone = [_one_step_on(cases) for cases in entry.everyone]
    entry.contest.fit([own for cases in everyone if (own := cases.training())])
    (fitted,) = entry.contest.models
    crowd = cohort.crowd if (cohort := getattr(fitted, "fitted", None)) else None
    rows = []
    for person, _, (places,), (chances,) in sorted(
        fitted.answers(everyone), key=lambda a: a.person
    ):
        cases = everyone[person]
        positions = _positions(cases)
        for rank, (place, chance) in enumerate(zip(places[:top], chances, strict=False), 1):
            if place is not None:
                is_named = place in positions or isinstance(place, str)
                where = positions.get(place) or (
                    crowd.position_of(place) if crowd else (np.nan, np.nan)
                )
                rows.append((cases.user, rank, place if is_named else None, chance, *where))
    found = pd.DataFrame(
        rows, columns=["user", "rank", "place", "probability", "lat", "lon"], dtype=object
    )
    found = found.astype(
        {"user": "str", "rank": int, "probability": float, "lat": float, "lon": float}
    )
    has_positions = any(cases.details.lat is not None for cases in everyone)
    return found.assign(place=found["place"].convert_dtypes()).drop(
        columns=[] if has_positions else ["lat", "lon"]
    )


def _one_step_on(cases: Cases) -> Cases:
    """With a copy of the last item at the end, to stand for the one that is asked for."""
    count = len(cases.history.codes)
    history = cases.history.taken(np.append(np.arange(count), count - 1))
    return Cases(
        cases.user,
        replace(history, is_training=np.arange(count + 1) < count),
        np.array([count - 1]),
    )


def _positions(cases: Cases) -> dict[Any, tuple[float, float]]:
    """Where each of the person's places was first seen."""
    details, first = cases.details, first_visits(cases.history.codes)
    if details.lat is None or details.lon is None:
        return dict.fromkeys(details.names, (np.nan, np.nan))
    return dict(
        zip(details.names, zip(details.lat[first], details.lon[first], strict=True), strict=True)
    )
