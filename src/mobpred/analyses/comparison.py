"""Users' own models beside ours: ranks and probabilities, the ceiling, and what information is worth."""

import warnings
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.regression import WindowSettings, features_of
from mobpred.analyses.scores import SCORES, WeightSettings
from mobpred.core.errors import MobpredError
from mobpred.core.rows import LABEL
from mobpred.core.settings import ContextSettings, ZoneSettings, listed
from mobpred.core.tables import COUNT, FLAG, TEXT, numbers
from mobpred.evaluation import splits
from mobpred.evaluation.comparison import GAINS, Comparison
from mobpred.evaluation.metrics import METRICS, person_scores
from mobpred.evaluation.models import USUAL_MODELS, as_models, known_name
from mobpred.evaluation.models.blame import blamed
from mobpred.evaluation.models.imports import source_digests
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.best import best_for
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Information, Known, Task
from mobpred.symbols.period import PeriodSettings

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


def begin(
    people: Iterable[Prepared], settings: ComparisonSettings, models: Any
) -> tuple[Comparison, list[Task]]:
    """Place the split, and fit the models on the training items. Also gives everyone's task."""
    comparison, split, times_us, found = _unfitted(settings, models), settings.split, [], []
    for prepared in people:
        times_us.append(prepared.person.time_us.copy())
        found.append(_task_of(prepared, settings, comparison))
    comparison.cut_us = splits.cut_us(split, settings.timezone, times_us)
    tasks = [splits.split_up(task, split, comparison.cut_us) for task in found if task]
    tasks.sort(key=lambda task: task.user)
    if late := sum(splits.late_training_rows(task, split) for task in tasks):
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


def _unfitted(settings: ComparisonSettings, models: Any) -> Comparison:
    best, column = best_for(settings.dataset), splits.column_of(settings.split)
    told = Information(settings.known, tuple(name for name in settings.context if name != column))
    return Comparison(as_models(models, settings.models_from.absolute(), best), best, told)


def _task_of(
    prepared: Prepared, settings: ComparisonSettings, comparison: Comparison
) -> Task | None:
    """Every step that can be scored, before any split."""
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
    if not task.can_be_given(comparison.information):
        raise MobpredError(
            f'`known="departure"` needs the time at which each visit ended, and user {task.user} '
            "has check-ins with no end. Give a column `end`, or choose `arrival` or `next_arrival`."
        )
    task = task.given(comparison.information)
    if not is_cells and any(getattr(m, "features", ()) for m in comparison.models.values()):
        task.features = features_of(task, prepared, settings)
    return task


def rows(prepared: Prepared, settings: ComparisonSettings) -> Rows:
    comparison = prepared.fitted.get("comparison") or _unfitted(settings, _names(settings))
    task = _task_of(prepared, settings, comparison)
    task = task and splits.split_up(task, settings.split, comparison.cut_us)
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
    is_like_ours = settings.split is None and settings.known == "arrival"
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
    return list(dict.fromkeys([*USUAL_MODELS, *settings.models]))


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
    asked_by=("models", "split", "known", "task", "context"),
    fit=fit,
    needs_fit=lambda settings: settings.split is not None,
    outside=_user_code,
)
