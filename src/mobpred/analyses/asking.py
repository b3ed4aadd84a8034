"""The cases that one person gives, for a task and a limit on what is known."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, cast

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from mobpred.analyses.details import step_details, visit_details
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.regression import WindowSettings
from mobpred.core.errors import MobpredError
from mobpred.core.settings import ContextSettings, ZoneSettings, listed
from mobpred.evaluation import splits
from mobpred.evaluation.cases import Cases
from mobpred.evaluation.models import known_name
from mobpred.predictors.features import event_features, stop_features
from mobpred.predictors.protocol import Known
from mobpred.symbols.period import PeriodSettings


class ComparisonSettings(PeriodSettings, ContextSettings, ZoneSettings, WindowSettings):
    models: Annotated[
        list[Annotated[str, AfterValidator(known_name)]], BeforeValidator(listed)
    ] = []
    models_from: Path = Path()
    task: Literal["next_place", "next_cell"] = "next_place"
    split: splits.Split = None
    known: Known = "arrival"


def cases_of(
    prepared: Prepared, settings: ComparisonSettings, with_features: bool = False
) -> Cases | None:
    """Every step that can be scored, before any split. The split's column is among the context."""
    if settings.split is not None and settings.places != "so_far":
        # Otherwise test rows would shape the places.
        settings = settings.model_copy(update={"places": "so_far"})
        prepared = Prepared(prepared.person, prepared.zone)
    period, is_cells = prepared.period(settings), settings.task == "next_cell"
    if is_cells and settings.known != "arrival":
        raise MobpredError(
            "The next cell is always one time step away, so `known` applies only to the next place."
        )
    if not period.qualifies or (is_cells and not period.is_regular):
        return None
    task = prepared.next_cell(settings) if is_cells else prepared.next_place(settings)
    if not task.predictions:
        return None
    if is_cells:
        details = step_details(period.binned, task.codes, period.cell_sizes_m[0])
    else:
        details = visit_details(period, prepared.zone)
    if settings.known == "departure" and details.departures is None:
        raise MobpredError(
            f'`known="departure"` needs the time at which each visit ended, and user {prepared.person.user} '
            "has check-ins with no end. Give a column `end`, or choose `arrival` or `next_arrival`."
        )
    history = replace(task.history, details=details, known=settings.known)
    if with_features and not is_cells:
        points = period.stop_points[period.visits.stop] if prepared.person.has_positions else None
        features = stop_features(task.codes, history.told.append(history.arrivals[-1:]), points)
        features |= event_features(
            prepared.person.events, period.visits.arrival_us, settings.window_minutes
        )
        history = replace(history, features=features)
    return Cases(prepared.person.user, history, np.arange(len(task.codes) - 1)[task.scored])


def split_up(cases: Cases, split: splits.Split, cut_us: int | None) -> Cases:
    """With the training items marked, and only the test items to be scored."""
    if split is None:
        return cases
    context = dict(cases.details.context)
    if column := splits.column_of(split):
        is_training, is_test = splits.by_marks(context.pop(column))
    else:
        is_training, is_test = splits.by_time(cases.history.arrivals, cast(int, cut_us))
    history = replace(
        cases.history, is_training=is_training, details=replace(cases.details, context=context)
    )
    return Cases(cases.user, history, cases.steps[is_test[cases.steps + 1]])


def late_training_rows(cases: Cases, split: splits.Split) -> int:
    if not (column := splits.column_of(split)):
        return 0
    marks = cases.details.context[column]
    return int(splits.is_marked(marks, "train").sum() - splits.by_marks(marks).is_training.sum())
