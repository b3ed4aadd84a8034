"""Bounds and online accuracy on the next cell and the next place."""

import numpy as np
from matplotlib.figure import Figure

from mobpred.figures import style
from mobpred.study.results import Results, correlation

TASKS = {"next_cell": "Next cell", "next_place": "Next place"}
MAIN_MODELS = ["toploc", "markov", "stationary", "best"]


def task_bounds(results: Results) -> Figure:
    bounds = results["task_bounds"].astype({"task": "str"})
    by_task = bounds.pivot(index="user", columns="task", values="bound_song")
    return style.histograms(by_task.rename(columns=TASKS), "Bound (song estimator, N)")


def next_cell(results: Results) -> Figure:
    return style.histograms(results.scores("next_cell").filter(MAIN_MODELS), "Next-cell accuracy")


def next_place(results: Results) -> Figure:
    return style.histograms(results.scores("next_place").filter(MAIN_MODELS), "Next-place accuracy")


def cell_size(results: Results) -> Figure:
    scores = results.sweep("cell_m")
    titles = "Location ids" if scores.columns.hasnans else "{:,.0f} m cells"
    return style.histograms(scores, "Markov accuracy", titles)


def bin_width(results: Results) -> Figure:
    return style.histograms(results.sweep("minutes"), "Markov accuracy", "{}-minute bins")


def markov_stationary(results: Results) -> Figure:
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


def training_size(results: Results) -> Figure:
    learning = results["learning"]
    figure, axes = style.panels(2, width=3.8, height=3, share_y=True)
    for panel, (task, title) in zip(axes, TASKS.items(), strict=True):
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
    axes[0].set_ylabel("Mean accuracy")
    return figure
