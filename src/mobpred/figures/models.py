"""All the models, side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mobpred.figures import style
from mobpred.figures.protocol import Topic
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COHORTS = {"everyone": "Everyone", "most streams": "People with the most streams"}


def next_place_models(results: Tables) -> Figure:
    return _ranking(results, "next_place", "Mean next-place accuracy")


def exploration_models(results: Tables) -> Figure:
    return _ranking(results, "exploration", "Mean exploration F1")


def exploration_scores(results: Tables) -> Figure:
    scores = results.scores("exploration").filter(["random", "location+weekhour", "all", "best"])
    return style.histograms(scores, "Exploration F1")


def _ranking(results: Tables, task: str, label: str) -> Figure:
    rows = results["models"]
    rows = rows[rows["task"] == task].astype({"model": "str"}).sort_values("score", kind="stable")
    cohorts = {
        title: own for name, title in COHORTS.items() if len(own := rows[rows["cohort"] == name])
    }
    figure, axes = style.panels(
        len(cohorts), width=4.8, height=1 + 0.17 * max(map(len, cohorts.values()))
    )
    for panel, (title, own) in zip(axes, cohorts.items(), strict=True):
        colours = [style.MODEL_COLOURS.get(model, style.SKY) for model in own["model"]]
        reach = np.nan_to_num([own["score"] - own["low"], own["high"] - own["score"]]).clip(0)
        bars = panel.barh(
            own["model"], own["score"], xerr=reach, color=colours, error_kw={"lw": 0.8}
        )
        panel.bar_label(bars, fmt="%.3f", size=7.5, padding=2)
        top = 1.18 * max(rows[["score", "high"]].max(axis=None), 0.05)
        panel.set(title=f"{title} (n = {own['users'].max():,})", xlabel=label, xlim=(0, top))
        panel.margins(y=0.01)
    return figure


TOPICS = {
    "models": Topic(
        "Models and context",
        ("exploration", "f1"),
        {
            next_place_models: "Mean next-place accuracy by model, with 95% intervals (Cuttone et al.,"
            " Fig. 5 C). Each panel compares its models on the same people.",
            exploration_models: "Mean F1 for whether the next place is new (Fig. 6 E).",
            exploration_scores: "Each person's F1 for whether the next place is new.",
        },
    ),
}
