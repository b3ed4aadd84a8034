"""Cuttone et al. without the regression: baselines, sweeps, bounds, and how people explore."""

from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import SCORES, STEP_SCORES, score_rows, step_rows
from mobpred.core.rows import LABEL
from mobpred.core.settings import Metres, Some, listed
from mobpred.core.tables import COUNT, NUMBER, numbers
from mobpred.core.units import DAY_US
from mobpred.entropy.bounds import solve
from mobpred.evaluation.scoring import accuracy
from mobpred.predictors import ALL_PREDICTORS, predictors_of
from mobpred.predictors.task import Task
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import Period, PeriodSettings

PLACE_COUNTS = {"stops": COUNT, "places": COUNT, **numbers("visited_once", "exploration_rate")}
TABLES = {
    **SCORES,
    **STEP_SCORES,
    "task_bounds": per_person(
        task=LABEL,
        samples=COUNT,
        distinct=COUNT,
        entropy=NUMBER,
        estimator=LABEL,
        bound_song=NUMBER,
    ),
    "places": per_person(**PLACE_COUNTS, days=NUMBER),
    "radii": per_person(place_m=COUNT, **PLACE_COUNTS, **numbers("bound_song", "toploc", "markov")),
    "new_places": per_person(week=COUNT, new_places=COUNT),
}


class SweepSettings(PeriodSettings):
    bin_multiples: Annotated[list[Annotated[int, Field(ge=2, le=1000)]], *Some] = [2, 4]
    other_place_m: Annotated[list[Metres], BeforeValidator(listed)] = [25, 100, 200]


def rows(prepared: Prepared, settings: SweepSettings) -> Rows:
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    if not period.qualifies:
        return
    minutes, places = period.step_minutes, prepared.next_place(settings)
    if "next_cell" in tasks:
        main_m, *other_m = period.cell_sizes_m
        sweep = [(main_m, 1), *product(other_m, [1]), *product([main_m], settings.bin_multiples)]
        for at, (cell_m, multiple) in enumerate(sweep):
            task = prepared.next_cell(settings, cell_m, multiple)
            yield from score_rows(
                task,
                "next_cell",
                predictors_of("baselines", "next_cell"),
                cell_m,
                multiple * minutes,
                at == 0,
            )
        baselines = predictors_of("baselines", "next_cell")
        yield from step_rows(tasks["next_cell"], baselines, period.is_observed)
    if "next_place" in tasks:
        yield from score_rows(
            places, "next_place", predictors_of("baselines", "next_place"), None, minutes
        )
    for name, task in tasks.items():
        yield "task_bounds", {"task": name, **task.measures("song")._asdict()}
    yield "places", _counts(places.codes) | {"days": period.days}
    yield from _weeks(period)
    if prepared.person.location is None:
        for radius_m in sorted({settings.place_m, *settings.other_place_m}):
            is_main = radius_m == settings.place_m
            task = places if is_main else Task(period.visits_within(radius_m).place)
            row = {"place_m": radius_m, **_counts(task.codes), **task.measures("song")._asdict()}
            yield (
                "radii",
                row | {m: accuracy(ALL_PREDICTORS[m], task) for m in ("toploc", "markov")},
            )


def _counts(places: np.ndarray) -> dict[str, Any]:
    visits = np.bincount(places)
    return {
        "stops": len(places),
        "places": len(visits),
        "visited_once": np.count_nonzero(visits == 1) / len(visits) if len(places) else np.nan,
        "exploration_rate": len(visits) / len(places) if len(places) else np.nan,
    }


def _weeks(period: Period) -> Rows:
    """New places in each whole week since the person's period began."""
    found_us = period.visits.arrival_us[first_visits(period.visits.place)]
    weeks = int(period.days // 7)
    counts = np.bincount(
        (found_us - period.person.time_us[period.rows][0]) // (7 * DAY_US), minlength=weeks
    )
    for week, count in enumerate(counts[:weeks].tolist(), 1):
        yield "new_places", {"week": week, "new_places": count}


def _complete(table: str, rows: pd.DataFrame) -> pd.DataFrame:
    if table not in ("task_bounds", "radii"):
        return rows
    return rows.assign(**solve(rows), estimator="song")[TABLES[table].names]


ANALYSIS = Analysis(rows, SweepSettings, TABLES, complete=_complete)
