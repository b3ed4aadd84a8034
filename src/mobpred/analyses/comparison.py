"""Users' own models beside ours: ranks and probabilities, the ceiling, and what information is worth."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace

import pandas as pd

from mobpred.analyses.asking import ComparisonSettings
from mobpred.analyses.contest import GAINS, Contest
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import SCORES
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, TEXT, numbers
from mobpred.evaluation.metrics import METRICS, person_scores
from mobpred.evaluation.models import USUAL_MODELS, as_models
from mobpred.evaluation.models.imports import source_digests
from mobpred.evaluation.models.plugged import Plugged
from mobpred.evaluation.models.protocol import Model, blamed
from mobpred.predictors import ALL_PREDICTORS

TABLES = {
    "predictions": per_person(
        model=TEXT, step=COUNT, first_visit=FLAG, rank=COUNT, **numbers("probability", "confidence")
    ),
    "person_scores": per_person(model=TEXT, cases=LABEL, predictions=COUNT, **numbers(*METRICS)),
    "person_gains": per_person(information=TEXT, predictions=COUNT, **numbers(*GAINS)),
    "person_ceilings": per_person(predictions=COUNT, **numbers("estimate", "low", "high")),
    "accuracy": SCORES["accuracy"],
}


def rows(prepared: Prepared, settings: ComparisonSettings) -> Rows:
    contest: Contest = prepared.fitted.get("comparison") or _unfitted(settings)
    cases = contest.cases_of(prepared)
    if not cases or not len(cases.steps):
        return
    predictions = replace(contest, models=list(map(_own_copy, contest.models))).predictions([cases])
    scores = person_scores(predictions)
    for table, found in {
        "predictions": predictions,
        "person_scores": scores,
        "person_gains": contest.gains([cases]),
        "person_ceilings": contest.ceilings([cases]),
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
    for row in scores[scores["cases"] == "all"].itertuples():
        if row.model not in ALL_PREDICTORS:
            yield (
                "accuracy",
                where | {"model": row.model, "predictions": row.predictions, "accuracy": row.acc_1},
            )


def _own_copy(model: Model) -> Model:
    """What a model remembers of one person must not reach the next, or shards would change results."""
    if not isinstance(model, Plugged):
        return model
    with blamed(model.name, "to be copied"):
        return deepcopy(model)


def _unfitted(settings: ComparisonSettings) -> Contest:
    names = dict.fromkeys([*USUAL_MODELS, *settings.models])
    return Contest(settings, as_models(list(names), settings.models_from.absolute()))


def fit(people: Iterable[Prepared], settings: ComparisonSettings) -> Contest:
    contest = _unfitted(settings)
    contest.begin(people)
    for told in contest.variants:
        contest.best(told)
    return replace(contest, training=[])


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
