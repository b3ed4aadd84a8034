"""All the models, side by side."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mobpred.plotting import style
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import over_people, percent
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COHORTS = {"everyone": "All compared", "most streams": "With the most kinds of data"}


def next_place_models(results: Tables) -> Figure:
    return _ranking(results, "next_place", "Mean next-place accuracy")


def exploration_models(results: Tables) -> Figure:
    return _ranking(results, "exploration", "Mean exploration F1")


def exploration_scores(results: Tables) -> Figure:
    scores = results.scores("exploration").filter(["random", "location+weekhour", "all", "best"])
    return style.histograms(scores, "Exploration F1", is_share=False)


def _ranking(results: Tables, task: str, label: str) -> Figure:
    rows = results["models"]
    rows = rows[rows["task"] == task].astype({"model": "str"}).sort_values("score", kind="stable")
    cohorts = {
        title: own for name, title in COHORTS.items() if len(own := rows[rows["cohort"] == name])
    }
    figure, axes = style.panels(
        len(cohorts), width=3.8, height=1 + 0.17 * max(map(len, cohorts.values()))
    )
    for panel, (title, own) in zip(axes, cohorts.items(), strict=True):
        colours = list(map(style.colour_of, own["model"]))
        reach = np.nan_to_num([own["score"] - own["low"], own["high"] - own["score"]]).clip(0)
        bars = panel.barh(
            own["model"],
            own["score"],
            xerr=reach,
            color=colours,
            error_kw={"lw": 0.8, "ecolor": style.ink()},
        )
        if task == "exploration":
            panel.bar_label(bars, fmt="%.3f", size=style.SMALL, padding=2)
        else:
            panel.bar_label(bars, fmt=percent, size=style.SMALL, padding=2)
            style.in_percent(panel.xaxis)
        top = 1.3 * max(rows[["score", "high"]].max(axis=None), 0.05)
        panel.set(title=f"{title} (n = {own['users'].max():,})", xlabel=label, xlim=(0, top))
        panel.margins(y=0.01)
    return figure


def _findings(results: Tables) -> Iterator[str]:
    scores = results.scores("next_place")
    if "location+weekhour" in scores:
        both = scores[["location+weekhour", "markov"]].dropna()
        yield (
            "A logistic regression on the current place and the hour of the week names the next place "
            f"{percent(both['location+weekhour'].mean())} of the time, and a Markov chain "
            f"{percent(both['markov'].mean())}, {over_people(len(both))}."
        )
    scores = results.scores("exploration").filter(["best", "random"]).dropna()
    if "best" in scores:
        chance = (
            f", and guessing at random {scores['random'].mean():.2f}" if "random" in scores else ""
        )
        yield (
            "A model can also be asked whether the next place will be a new one. On that question our "
            f"model has an F1 score of {scores['best'].mean():.2f}{chance}, {over_people(len(scores))}."
        )


TOPICS = {
    "models": Topic(
        "What helps to predict",
        ("exploration", "f1"),
        {
            next_place_models: "Each model's mean accuracy on the next place (as in Cuttone et al., "
            "Fig. 5 C). With several people, a line gives its 95% interval. A panel compares its models "
            "on the same people. If only some have calls, SMS or Bluetooth, a second panel compares "
            "those.",
            exploration_models: "Each model's mean F1 score for whether the next place will be new "
            "(as in Cuttone et al., Fig. 6 E).",
            exploration_scores: "How that F1 score varies from person to person.",
        },
        part="cuttone",
        drawn_from=dict.fromkeys(["next_place_models", "exploration_models"], ("models",)),
        findings=_findings,
        models=lambda results: results["models"].query("task != 'next_cell'")["model"].unique(),
    ),
}
