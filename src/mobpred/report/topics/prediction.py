"""Bounds and online accuracy on the next cell and the next place."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.plotting import style
from mobpred.predictors import ALL_PREDICTORS
from mobpred.report.topics.protocol import NOBODY_QUALIFIES, Topic
from mobpred.report.words import over_people, percent
from mobpred.summaries.tables import Tables, correlation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TASK_TITLES = {"next_cell": "Next cell", "next_place": "Next place"}


def main_scores(results: Tables, task: str) -> pd.DataFrame:
    """People × every model but our many regressions. Users' own models follow the built-in ones."""
    scores = results.scores(task)
    built_in = [name for name, each in ALL_PREDICTORS.items() if each.analysis != "regression"]
    return scores.filter([*built_in, *(name for name in scores if name not in ALL_PREDICTORS)])


def task_bounds(results: Tables) -> Figure:
    bounds = results["task_bounds"].astype({"task": "str"})
    by_task = bounds.pivot(index="user", columns="task", values="bound_song")
    return style.histograms(
        by_task.rename(columns=TASK_TITLES), "Bound, song estimator", colour=style.BLUE
    )


def next_cell(results: Tables) -> Figure:
    return style.histograms(main_scores(results, "next_cell"), "Next-cell accuracy")


def next_place(results: Tables) -> Figure:
    return style.histograms(main_scores(results, "next_place"), "Next-place accuracy")


def cell_size(results: Tables) -> Figure:
    scores = results.sweep("cell_m")
    titles = "Location ids" if scores.columns.hasnans else "{:,.0f} m cells"
    return style.histograms(scores, "Markov accuracy", titles, colour=style.colour_of("markov"))


def bin_width(results: Tables) -> Figure:
    return style.histograms(
        results.sweep("minutes"),
        "Markov accuracy",
        "{}-minute steps",
        colour=style.colour_of("markov"),
    )


def markov_stationary(results: Tables) -> Figure:
    scores = results.scores("next_cell")
    figure, (axes,) = style.panels(1, height=3.6)
    dots = style.thinned(scores)
    axes.scatter(
        dots["stationary"], dots["markov"], s=12, color=style.colour_of("markov"), alpha=0.8
    )
    axes.axline(
        (scores["markov"].mean(),) * 2, slope=1, color=style.GREY, linestyle="--", linewidth=1
    )
    r = correlation(scores["stationary"], scores["markov"])
    axes.set(xlabel="Accuracy of “no move”", ylabel="Markov accuracy")
    style.in_percent(axes.xaxis, axes.yaxis)
    axes.set_title("Next cell" + ("" if np.isnan(r) else f", r = {r:.3f}"))
    return figure


def training_size(results: Tables) -> Figure:
    learning = results["learning"]
    tasks = [task for task in TASK_TITLES if learning["task"].eq(task).any()] or list(TASK_TITLES)
    figure, axes = style.panels(len(tasks), width=3.3, height=2.8, share_y=True)
    for panel, task in zip(axes, tasks, strict=True):
        by_model = learning[learning["task"] == task].astype({"model": "str"}).groupby("model")
        for marker, (model, rows) in zip(cycle("os^Dv"), by_model, strict=False):
            curves = style.while_half_last(
                rows.pivot(index="user", columns="predictions", values="accuracy")
            )
            panel.plot(
                curves.mean(), marker=marker, ms=3, color=style.colour_of(model), label=model
            )
        panel.set(title=TASK_TITLES[task], xlabel="Predictions so far", ylim=(0, 1))
        if len(by_model):
            panel.set_xscale("log")
            panel.legend(ncols=2, fontsize=style.SMALL)
        else:
            style.say(panel, "Nobody has this result.")
    axes[0].set_ylabel("Mean accuracy")
    style.in_percent(axes[0].yaxis)
    return figure


def _without_cells(results: Tables) -> str | None:
    has_places_only = results.has("accuracy") and results.steps_minutes().empty
    return "nobody has enough regular fixes for the next cell" if has_places_only else None


def _place_findings(results: Tables) -> Iterator[str]:
    if len(scores := results.scores("next_place")):
        yield (
            f"A Markov chain names the next place {percent(scores['markov'].mean())} of the time, "
            f"{over_people(len(scores))}."
        )


def _cell_findings(results: Tables) -> Iterator[str]:
    scores = results.scores("next_cell")
    yield (
        f"A Markov chain names the next cell {percent(scores['markov'].mean())} of the time, and the "
        f"guess of “no move” {percent(scores['stationary'].mean())}, {over_people(len(scores))}."
    )


def _withheld(results: Tables, name: str) -> str | None:
    if name == "next_place" and results.scores("next_place").empty:
        return "nobody has enough visits for the next place"
    if name == "training_size" and not results.has("learning"):
        return "nobody has enough predictions"
    if name == "cell_size" and not results.has_positions:
        return "location ids have no size"
    if name == "markov_stationary" and len(results.scores("next_cell")) < 3:
        return "a correlation needs at least three people"
    return None


TOPICS = {
    "prediction": Topic(
        "Predicting the next place",
        ("accuracy", "accuracy"),
        {
            next_place: "How accuracy on the next place varies from person to person, with one panel "
            "for each model. The dashed line is the mean over the n people with a score, whether or "
            "not they are in the answer (as in Cuttone et al., Fig. 5 A and B).",
        },
        why_empty=lambda _: NOBODY_QUALIFIES,
        part="cuttone",
        withheld=_withheld,
        findings=_place_findings,
        models=lambda results: main_scores(results, "next_place"),
    ),
    "cells": Topic(
        "Predicting the next cell",
        ("accuracy", "accuracy"),
        {
            next_cell: "How accuracy on the next cell varies from person to person, with one panel "
            "for each model (as in Cuttone et al., Fig. 2).",
            cell_size: "The Markov chain's accuracy with cells of each size. A larger cell is left "
            "less often (as in Cuttone et al., Fig. 3).",
            bin_width: "The Markov chain's accuracy with each time step. A longer step leaves more "
            "time to move (as in Cuttone et al., Fig. 4).",
            markov_stationary: "Each dot is a person. On the dashed line, the Markov chain does "
            "exactly as well as always guessing “no move”. r is the correlation.",
        },
        why_empty=lambda _: NOBODY_QUALIFIES,
        ruled_out=_without_cells,
        part="cuttone",
        withheld=_withheld,
        findings=_cell_findings,
        models=lambda results: main_scores(results, "next_cell"),
    ),
    "learning": Topic(
        "How far prediction can go",
        ("accuracy", "accuracy"),
        {
            task_bounds: "Each person's Fano bound on each question that their data can answer (as "
            "in Cuttone et al., Fig. 1).",
            training_size: "How accuracy changes as the models see more of a person: the mean over "
            "the first so many predictions, for as long as at least half of the people have data.",
        },
        why_empty=lambda _: NOBODY_QUALIFIES,
        part="cuttone",
        drawn_from={"task_bounds": ("task_bounds",), "training_size": ("learning",)},
        withheld=_withheld,
        models=lambda results: results["learning"]["model"].unique(),
    ),
}
