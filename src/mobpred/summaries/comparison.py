"""Models compared over people. Every difference is paired: it is taken within each person first."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, LARGE_COUNT, TEXT, columns, numbers
from mobpred.evaluation.comparison import GAINS
from mobpred.evaluation.metrics import METRICS
from mobpred.summaries.intervals import ceiling_interval, mean_interval
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables

MEANS = ("pooled", "low", "high", "per_person", "per_person_low", "per_person_high")
SCORE = {"metric": LABEL, "users": COUNT, "predictions": LARGE_COUNT, **numbers(*MEANS)}
CONFIDENCE_EDGES = np.arange(5, 100, 10) / 100


def comparison(results: Tables) -> pd.DataFrame:
    groups = results["person_scores"].groupby(["model", "cases"], sort=False)
    rows = [
        {"model": model, "cases": cases, **row}
        for (model, cases), own in groups
        for row in _over_people(own, METRICS, least=0)
    ]
    return _as_table(rows, "comparison")


def differences(results: Tables) -> pd.DataFrame:
    scores = _on_all_cases(results)
    rows = [
        {"model": model, "against": other, **row}
        for (model, own), (other, theirs) in permutations(scores.items(), 2)
        for row in _over_people(own - theirs.assign(predictions=0), METRICS)
    ]
    return _as_table(rows, "differences")


def information(results: Tables) -> pd.DataFrame:
    groups = results["person_gains"].groupby("information", sort=False)
    rows = [
        {"information": name, **row} for name, own in groups for row in _over_people(own, GAINS)
    ]
    return _as_table(rows, "information")


def headroom(results: Tables) -> pd.DataFrame:
    """Means over the people who have a ceiling. The 90% limits include the ceiling's own error."""
    ceilings, rows = results["person_ceilings"].set_index("user"), []
    limits = ceilings[["estimate", "low", "high"]].to_numpy()
    for model, own in _on_all_cases(results).items() if len(ceilings) else []:
        accuracy = own.loc[ceilings.index, "acc_1"].to_numpy()
        level, gap = (ceiling_interval(limits, less) for less in (0, accuracy))
        rows.append((model, len(ceilings), accuracy.mean(), *level, *gap))
    return _as_table(rows, "headroom")


def reliability(results: Tables) -> pd.DataFrame:
    """How often a model's first guess is right, by how sure it was: about 10%, about 20%, and so on."""
    cases = results["predictions"].dropna(subset="confidence")
    band = np.digitize(cases["confidence"], CONFIDENCE_EDGES) / 10
    groups = cases.assign(band=band, is_right=cases["rank"].astype(float) == 1).groupby(
        ["model", "band"]
    )
    return groups.agg(
        predictions=("is_right", "size"),
        confidence=("confidence", "mean"),
        acc_1=("is_right", "mean"),
    ).reset_index()


def _on_all_cases(results: Tables) -> dict[str, pd.DataFrame]:
    scores = results["person_scores"].query("cases == 'all'").set_index("user")
    return {
        str(model): own[["predictions", *METRICS]]
        for model, own in scores.groupby("model", sort=False)
    }


def _over_people(
    people: pd.DataFrame, metrics: Sequence[str], least: float = -np.inf
) -> Iterator[dict[str, Any]]:
    """Pooled, every case counts alike. Per person, every person does."""
    counts = people["predictions"]
    for metric in metrics:
        means = [*mean_interval(people[metric], counts), *mean_interval(people[metric])]
        means = np.clip(means, least, np.inf if metric in ("log_loss", "error_m") else 1).tolist()
        yield {
            "metric": metric,
            "users": len(people),
            "predictions": counts.sum(),
            **dict(zip(MEANS, means, strict=True)),
        }


def _as_table(rows: list[Any], name: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=SUMMARIES[name].columns.names)


HEADROOM = numbers("acc_1", "ceiling", "ceiling_low", "ceiling_high", "gap", "gap_low", "gap_high")
BANDS = {**numbers("band"), "predictions": LARGE_COUNT, **numbers("confidence", "acc_1")}
SUMMARIES = {
    "comparison": Summary(
        comparison, ("person_scores",), columns(model=TEXT, cases=LABEL, **SCORE)
    ),
    "differences": Summary(
        differences, ("person_scores",), columns(model=TEXT, against=TEXT, **SCORE)
    ),
    "information": Summary(information, ("person_gains",), columns(information=TEXT, **SCORE)),
    "headroom": Summary(
        headroom, ("person_ceilings",), columns(model=TEXT, users=COUNT, **HEADROOM)
    ),
    "reliability": Summary(reliability, ("predictions",), columns(model=TEXT, **BANDS)),
}
