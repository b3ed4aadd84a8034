"""Bounds and online accuracy on the next cell and the next place."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mobpred.figures import style
from mobpred.figures.protocol import Topic
from mobpred.predictors import ALL_PREDICTORS
from mobpred.summaries.tables import Tables, correlation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TASK_TITLES = {"next_cell": "Next cell", "next_place": "Next place"}
MAIN_MODELS = [name for name, predictor in ALL_PREDICTORS.items() if not predictor.features]


def task_bounds(results: Tables) -> Figure:
    bounds = results["task_bounds"].astype({"task": "str"})
    by_task = bounds.pivot(index="user", columns="task", values="bound_song")
    return style.histograms(by_task.rename(columns=TASK_TITLES), "Bound (song estimator, N)")


def next_cell(results: Tables) -> Figure:
    return style.histograms(results.scores("next_cell").filter(MAIN_MODELS), "Next-cell accuracy")


def next_place(results: Tables) -> Figure:
    return style.histograms(results.scores("next_place").filter(MAIN_MODELS), "Next-place accuracy")


def cell_size(results: Tables) -> Figure:
    scores = results.sweep("cell_m")
    titles = "Location ids" if scores.columns.hasnans else "{:,.0f} m cells"
    return style.histograms(scores, "Markov accuracy", titles)


def bin_width(results: Tables) -> Figure:
    return style.histograms(results.sweep("minutes"), "Markov accuracy", "{}-minute bins")


def markov_stationary(results: Tables) -> Figure:
    scores = results.scores("next_cell")
    figure, (axes,) = style.panels(1, height=3.6)
    dots = style.thinned(scores)
    axes.scatter(dots["stationary"], dots["markov"], s=12, color=style.BLUE, alpha=0.8)
    axes.axline(
        (scores["markov"].mean(),) * 2, slope=1, color=style.GREY, linestyle="--", linewidth=1
    )
    r = correlation(scores["stationary"], scores["markov"])
    axes.set(xlabel="Stationary accuracy", ylabel="Markov accuracy")
    axes.set_title("Next cell" + ("" if np.isnan(r) else f", r = {r:.3f}"))
    return figure


def training_size(results: Tables) -> Figure:
    learning = results["learning"]
    figure, axes = style.panels(2, width=3.8, height=3, share_y=True)
    for panel, (task, title) in zip(axes, TASK_TITLES.items(), strict=True):
        by_model = learning[learning["task"] == task].astype({"model": "str"}).groupby("model")
        for marker, (model, rows) in zip("os^D", by_model, strict=False):
            curves = style.while_half_last(
                rows.pivot(index="user", columns="predictions", values="accuracy")
            )
            colour = style.MODEL_COLOURS.get(model, style.PINK)
            panel.plot(curves.mean(), marker=marker, ms=3, color=colour, label=model)
        panel.set(title=title, xlabel="Predictions so far", ylim=(0, 1))
        if len(by_model):
            panel.set_xscale("log")
            panel.legend(ncols=2)
        else:
            style.say(panel, "Nobody has this result.")
    axes[0].set_ylabel("Mean accuracy")
    return figure


def _without_cells(results: Tables) -> str | None:
    has_places_only = results.has("accuracy") and results.steps_minutes().empty
    return "nobody has regular fixes, which the next cell needs" if has_places_only else None


TOPICS = {
    "prediction": Topic(
        "Next place, and both tasks",
        ("accuracy", "accuracy"),
        {
            task_bounds: "Bounds on the next cell and the next place (Cuttone et al., Fig. 1).",
            next_place: "Online accuracy on the next place (Fig. 5 A and B).",
            training_size: "Mean accuracy so far, against the number of predictions made, for "
            "as long as half of the people last.",
        },
    ),
    "cells": Topic(
        "Next cell",
        ("accuracy", "accuracy"),
        {
            next_cell: "Online accuracy on the cell in the next time bin (Cuttone et al., Fig. 2).",
            cell_size: "Markov accuracy by cell size (Fig. 3).",
            bin_width: "Markov accuracy by the width of the time bins (Fig. 4).",
            markov_stationary: "Markov accuracy against that of always predicting no move.",
        },
        ruled_out=_without_cells,
    ),
}
