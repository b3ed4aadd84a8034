"""All the models, side by side."""

import numpy as np
from matplotlib.figure import Figure

from mobpred.figures import style
from mobpred.study.results import Results

COHORTS = {"everyone": "Everyone", "most streams": "People with the most streams"}


def next_place_models(results: Results) -> Figure:
    return _ranking(results, "next_place", "Mean next-place accuracy")


def exploration_models(results: Results) -> Figure:
    return _ranking(results, "exploration", "Mean exploration F1")


def exploration_scores(results: Results) -> Figure:
    scores = results.scores("exploration").filter(["random", "location+weekhour", "all", "best"])
    return style.histograms(scores, "Exploration F1")


def _ranking(results: Results, task: str, label: str) -> Figure:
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
