"""Users' own models beside ours: ranks and probabilities, the ceiling, and what information is worth."""

import warnings
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from mobpred.analyses.horizons import whereabouts
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.regression import WindowSettings, features_of
from mobpred.analyses.scores import SCORES, WeightSettings
from mobpred.analyses.tasks import cell_task, followed_by, presence_task, rows_before, visit_task
from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.rows import LABEL
from mobpred.core.settings import ContextSettings, ZoneSettings, listed
from mobpred.core.tables import COUNT, FLAG, TEXT, numbers
from mobpred.evaluation import splits
from mobpred.evaluation.comparison import GAINS, Comparison
from mobpred.evaluation.metrics import METRICS, person_scores
from mobpred.evaluation.models import as_models, known_name, usual_models
from mobpred.evaluation.models.blame import blamed
from mobpred.evaluation.models.imports import source_digests
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.ahead import Ahead
from mobpred.predictors.baselines import trivial_guess
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Aim, Information, Known, Task
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.spaces import Cells

TABLES = {
    "predictions": per_person(
        model=TEXT, step=COUNT, first_visit=FLAG, rank=COUNT, **numbers("probability", "confidence")
    ),
    "person_scores": per_person(model=TEXT, cases=LABEL, predictions=COUNT, **numbers(*METRICS)),
    "person_gains": per_person(information=TEXT, predictions=COUNT, **numbers(*GAINS)),
    "person_ceilings": per_person(predictions=COUNT, **numbers("estimate", "low", "high")),
    "accuracy": SCORES["accuracy"],
}


class ComparisonSettings(
    PeriodSettings, ContextSettings, ZoneSettings, WindowSettings, WeightSettings
):
    models: Annotated[
        list[Annotated[str, AfterValidator(known_name)]], BeforeValidator(listed)
    ] = []
    models_from: Path = Path()
    task: Literal["next_place", "next_cell"] = "next_place"
    split: splits.Split = None
    known: Known = "arrival"
    horizon: splits.Horizon = None
    aim: Aim = "accuracy"


def begin(
    people: Iterable[Prepared], settings: ComparisonSettings, models: Any
) -> tuple[Comparison, list[Task]]:
    """Place the split, and fit the models on the training items. Also gives everyone's task."""
    comparison, split, times_us, found = unfitted(settings, models), settings.split, [], []
    for prepared in people:
        times_us.append(prepared.person.time_us.copy())
        if task := _task_of(prepared, settings, comparison):
            found.append((task, prepared.person if settings.horizon == "split" else None))
    cut_us = comparison.cut_us = splits.cut_us(split, settings.timezone, times_us)
    tasks = [_posed(task, person, settings, cut_us) for task, person in found]
    tasks.sort(key=lambda task: task.user)
    if late := sum(splits.late_training_rows(task, split) for task, _ in found):
        warnings.warn(
            f"{late:,} visits are marked `train` but follow a `test` row of the same person. "
            "They would tell a model the future, so nothing is fitted on them. Split each "
            "person's rows by time.",
            stacklevel=4,
        )
    if split is not None and tasks:
        training = [own for task in tasks if (own := task.training())]
        splits.require_both(
            split, *(sum(t.predictions for t in part) for part in (training, tasks))
        )
        comparison.fit(training)
    return comparison, tasks


def unfitted(settings: ComparisonSettings, models: Any) -> Comparison:
    _require_a_fair_question(settings)
    best: Model = best_for(settings.dataset)
    best, column = Ahead(best) if settings.horizon else best, splits.column_of(settings.split)
    told = Information(settings.known, tuple(name for name in settings.context if name != column))
    named = as_models(models, settings.models_from.absolute(), best)
    return Comparison(named, best, told, is_ahead=bool(settings.horizon))


def _require_a_fair_question(settings: ComparisonSettings) -> None:
    horizon, known = settings.horizon, settings.known
    if horizon and known != "arrival" and (horizon, known) != ("split", "next_arrival"):
        raise MobpredError(
            "At a horizon a model is told its target's time and no later one, so `known` must be "
            '`arrival`. With `horizon="split"`, `next_arrival` tells it the times of all targets.'
        )
    if not horizon and settings.task == "next_cell" and known != "arrival":
        raise MobpredError(
            "The next cell is always one time step away, so `known` applies only to the next place."
        )
    if settings.aim == "geobleu" and horizon != "split":
        raise MobpredError(
            '`aim="geobleu"` plans whole days at once, so it needs `horizon="split"` or, in a '
            "forecast, `at`."
        )


def _posed(
    task: Task, person: Person | None, settings: ComparisonSettings, cut_us: int | None
) -> Task:
    """With its split, horizon and aim. A history that ends at the split is prepared by itself."""
    if settings.horizon == "split" and settings.split is None:
        raise MobpredError('`horizon="split"` needs a `split`, at which the forecasts are made.')
    task = splits.split_up(task, settings.split, cut_us)
    if settings.aim != task.aim:  # a copy would lose the outcomes that other analyses share
        task = replace(task, aim=settings.aim)
    if settings.horizon != "split":
        return splits.at_horizon(task, settings.horizon, cut_us) if settings.horizon else task
    count, known = int(np.logical_and.accumulate(task.is_training).sum()), None  # type: ignore[arg-type]
    if 0 < count < len(task.codes):
        rows = rows_before(cast(Person, person), cut_us or task.time_us[count])
        minutes = task.step_minutes or settings.bin_minutes
        rules = {"places": "so_far", "min_coverage": 0, "bin_minutes": minutes}
        period = Period(rows, PeriodSettings.of(settings).model_copy(update=rules))
        known = _like(task, period, settings.task)
    if not known or not len(known.codes):
        return replace(task, is_scored=np.zeros(len(task.codes), bool)).unseen_from(len(task.codes))
    later = task.taken(np.arange(count, len(task.codes)))
    return followed_by(known, later)


def _like(task: Task, period: Period, name: str) -> Task:
    """The same kind of task, from other rows."""
    zone, size_m = str(task.arrivals.tz), period.cell_sizes_m[0]
    if name == "next_place":
        return visit_task(period, zone)
    if isinstance(task.space, Cells) or (
        task.step_minutes and period.kind == "fixes" and not size_m
    ):
        return cell_task(period, zone, size_m, period.step_minutes)
    return presence_task(period, zone)


def _task_of(
    prepared: Prepared, settings: ComparisonSettings, comparison: Comparison
) -> Task | None:
    """Every step that can be scored, before any split."""
    if settings.split is not None and settings.places != "so_far":
        # Otherwise test rows would shape the places.
        settings = settings.model_copy(update={"places": "so_far"})
        prepared = Prepared(prepared.person, prepared.zone)
    period, is_cells = prepared.period(settings), settings.task == "next_cell"
    if not period.qualifies or (is_cells and not period.is_regular and not settings.horizon):
        return None
    task = whereabouts(prepared, settings) if is_cells else prepared.next_place(settings)
    if not task.predictions:
        return None
    if not settings.horizon and not task.can_be_given(comparison.information):
        raise MobpredError(
            f'`known="departure"` needs the time at which each visit ended, and user {task.user} '
            "has check-ins with no end. Give a column `end`, or choose `arrival` or `next_arrival`."
        )
    task = task.given(comparison.information)
    if not is_cells and any(getattr(m, "features", ()) for m in comparison.models.values()):
        task.features = features_of(task, prepared, settings)
    return task


def rows(prepared: Prepared, settings: ComparisonSettings) -> Rows:
    comparison = prepared.fitted.get("comparison") or unfitted(settings, _names(settings))
    task = _task_of(prepared, settings, comparison)
    task = task and _posed(task, prepared.person, settings, comparison.cut_us)
    if not task or not task.predictions:
        return
    copies = {name: _own_copy(name, model) for name, model in comparison.models.items()}
    predictions = replace(comparison, models=copies).predictions([task])
    scores = person_scores(predictions)
    for table, found in {
        # Each case's error would show how a person's places lie, so only the means are stored.
        "predictions": predictions.drop(columns="error_m"),
        "person_scores": scores,
        "person_gains": comparison.gains([task]),
        "person_ceilings": comparison.ceilings([task]),
    }.items():
        yield from ((table, row) for row in found.to_dict("records"))
    is_like_ours = not (settings.split or settings.horizon) and settings.known == "arrival"
    is_like_ours &= settings.aim == "accuracy"
    if is_like_ours and settings.task in prepared.tasks(settings):
        yield from _accuracy_rows(prepared, settings, scores)


def _accuracy_rows(prepared: Prepared, settings: ComparisonSettings, scores: pd.DataFrame) -> Rows:
    """Users' models join the papers' tables and histograms, when they answer the same question."""
    period = prepared.period(settings)
    cell_m = period.cell_sizes_m[0] if settings.task == "next_cell" else None
    where = {"task": settings.task, "cell_m": cell_m, "minutes": period.step_minutes}
    own = scores[(scores["cases"] == "all") & ~scores["model"].isin(ALL_PREDICTORS)]
    own = own.rename(columns={"acc_1": "accuracy"}).assign(**where)
    yield from (("accuracy", row) for row in own[SCORES["accuracy"].names].to_dict("records"))


def _own_copy(name: str, model: Model) -> Model:
    """What a model remembers of one person must not reach the next, or shards would change results."""
    with blamed(name, "to be copied"):
        return deepcopy(model) if model.remembers else model


def _names(settings: ComparisonSettings) -> list[str]:
    trivial = [] if settings.horizon else [trivial_guess(settings.task, settings.repeats)]
    return list(dict.fromkeys([*usual_models(settings.horizon), *trivial, *settings.models]))


def fit(people: Iterable[Prepared], settings: ComparisonSettings) -> Comparison:
    comparison = begin(people, settings, _names(settings))[0]
    for information in comparison.variants:
        comparison.best_given(information)
    return replace(comparison, training=())


def _user_code(settings: ComparisonSettings) -> list[list[str]]:
    folder = settings.models_from.absolute()
    return [source_digests(name, folder) for name in settings.models if name not in ALL_PREDICTORS]


ANALYSIS = Analysis(
    rows,
    ComparisonSettings,
    TABLES,
    needs=("best",),
    uses_events=True,
    minutes_per_million_fixes=60,
    is_usual=False,
    asked_by=("models", "split", "known", "task", "context", "horizon", "aim"),
    fit=fit,
    needs_fit=lambda settings: settings.split is not None,
    outside=_user_code,
)
