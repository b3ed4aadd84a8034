"""The table of people, packed so that the page can hold very many."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from mobpred.predictors.task import TASKS
from mobpred.report.omissions import lacks
from mobpred.report.topics.answer import MEASURES, QUESTIONS
from mobpred.report.topics.prediction import main_scores
from mobpred.report.words import in_order
from mobpred.summaries.answer import ceilings, compared
from mobpred.summaries.tables import Tables

MANY_PEOPLE = 10_000  # beyond this, whole percents take a third less room
CEILING_TITLES = {"ceiling": "Ceiling", "own_low": "90% from", "own_high": "90% to"}


def people_table(results: Tables) -> pd.DataFrame:
    """One row a person. A column is named by its group and its title, and shares are percents."""
    people = results["people"].set_index("user")
    decimals = 1 if len(people) <= MANY_PEOPLE else 0
    groups = {
        f"{QUESTIONS[question]} (%)": (100 * scores).round(decimals).rename(columns=CEILING_TITLES)
        for question, scores in _results(results).items()
    }
    facts = {"Rows": people["fixes"], "Days": people["span_days"].round(decimals)}
    facts |= {"Visits": people["stops"]} if results.has("accuracy") else {}
    facts |= {"Time accounted for (%)": (100 * people["accounted"]).round()}
    if results.has("measures"):
        own = results["measures"].set_index("user")
        facts |= {"Time at home (%)": (100 * own["home_share"]).round(), "Places": own["places"]}
    groups["Data"] = pd.DataFrame(facts).dropna(axis=1, how="all")
    return pd.concat(groups, axis=1).reindex(in_order(people.index))


def missing(results: Tables) -> pd.Series:
    """Each person's most basic lack, but for results that nobody has."""
    found: dict[str, str] = {}
    people = results["people"].set_index("user")
    able = people.index[people["has_prediction"]] if results.has("accuracy") else people.index
    for lack in reversed(results.once(lacks)):
        if not able.isin(lack.users).all():
            found |= dict.fromkeys(
                lack.users.tolist(), f"{lack.result}: no result ({lack.reason})."
            )
    return pd.Series(found, dtype="str")


def scored_models(results: Tables) -> list[str]:
    return [name for scores in _results(results).values() for name in scores if _is_model(name)]


def _is_model(name: str) -> bool:
    return name not in CEILING_TITLES and not name.endswith(" bound")


def _results(results: Tables) -> dict[str, pd.DataFrame]:
    """Every model on the two tasks, for all who have it. Without those, what the answer compares."""
    bounds = {name: MEASURES[name][0] for name in ("bound_smith", "bound_song")}
    return {
        question: main_scores(results, question)
        .join(ceilings(results, question))
        .dropna(axis=1, how="all")
        if question in TASKS
        else scores.rename(columns=bounds)
        for question, scores in results.once(compared).items()
    }


def packed(table: pd.DataFrame, most_bytes: int) -> str:
    """As many of the first people as fit, as gzipped JSON in base 64."""
    count = len(table)
    while len(text := _pack(table[:count])) > most_bytes and count > 1:
        count = max(1, int(0.97 * count * most_bytes / len(text)))
    return text


def _pack(table: pd.DataFrame) -> str:
    """A column at a time, as like values that lie together compress best."""
    columns = [table.index.tolist(), *(_values(column) for _, column in table.items())]
    text = json.dumps(columns, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _values(column: pd.Series) -> list[Any]:
    is_whole = column.dtype.kind == "f" and not np.nansum(column % 1)
    column = column.astype("Int64") if is_whole else column
    return column.to_numpy(object, na_value=None).tolist()
