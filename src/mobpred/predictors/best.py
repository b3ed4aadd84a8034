"""The `best` model, in three stages: the sequence, the visits, and the user's own columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from mobpred.predictors import context, sequence, visits
from mobpred.predictors.protocol import Details, History, Predictor, Ranking

CORRECTED_PLACES = 32


def rank(history: History, top: int) -> Ranking:
    details = history.details
    stage = visits if details and details.are_visits else sequence
    if not (details and details.context):
        return stage.rank(history, top)
    ranking = stage.rank(replace(history, first_asked=0), CORRECTED_PLACES)
    return context.corrected(ranking, history.codes, details.context, top)


def fit(histories: Sequence[History]) -> visits.Cohort | None:
    return visits.fit(histories) if cast(Details, histories[0].details).are_visits else None


PREDICTORS = [
    Predictor("best", "a model that learns which kinds of evidence to trust", rank, fit=fit)
]
