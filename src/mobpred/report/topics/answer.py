"""The answer in one picture."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.plotting import style
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import people_text, percent
from mobpred.summaries.answer import answer_of, has_old_intervals
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

QUESTIONS = {
    "next_place": "Next place",
    "next_cell": "Next cell",
    "next_sample": "Next location",
    "next_observed_sample": "Next location, observed samples only",
    "next_row": "Next recorded location",
}
MEASURES = {
    "toploc": ("Most visited place", style.ORANGE),
    "toploc_other": ("Most visited other place", style.ORANGE),
    "stationary": ("“No move”", style.ORANGE),
    "markov": ("Markov chain", style.colour_of("markov")),
    "best": ("Our model", style.GREEN),
    "ceiling": ("Ceiling (estimate)", style.BLUE),
    "bound_smith": ("Refined bound", style.BLUE),
    "bound_song": ("Original bound", style.PINK),
}


def ceiling_interval_name(results: Tables) -> str:
    if has_old_intervals(results):
        return "a person's own 90% interval, on average"
    return "90% interval, with the estimator's own error"


def answer(results: Tables) -> Figure:
    questions = list(answer_of(results).groupby("question", sort=False))
    figure, axes = style.panels(1, len(questions), height=1.2 + 0.85 / len(questions))
    is_lagging = results.settings.samplings[0] == "released"
    for panel, (question, rows) in zip(axes, questions, strict=True):
        _draw_question(panel, rows, ceiling_interval_name(results).capitalize())
        title = QUESTIONS[question]
        title += ", released sampling" if is_lagging and question == "next_sample" else ""
        title = textwrap.fill(f"{title} ({people_text(rows['users'].max())})", 32)
        panel.set_title(title, loc="left", weight="bold")
    axes[-1].set_xlabel("Guesses that are right (%)")
    handles, labels = axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", fontsize=style.SMALL)
    return figure


def _draw_question(axes: Axes, rows: pd.DataFrame, ceiling_label: str) -> None:
    labels, colours = zip(*(MEASURES[measure] for measure in rows["measure"]), strict=True)
    at, ends = np.arange(len(rows)), 100 * rows[["mean", "low", "high"]]
    is_ceiling = rows["measure"] == "ceiling"
    for is_drawn, label, look in [
        (~is_ceiling, "95% interval for the mean over people", {"color": style.ink(), "lw": 1.2}),
        (is_ceiling, ceiling_label, {"color": style.BLUE, "alpha": 0.25, "lw": 9}),
    ]:
        if ends.loc[is_drawn, "low"].notna().any():
            axes.hlines(
                at[is_drawn], *ends.loc[is_drawn, ["low", "high"]].to_numpy().T, label=label, **look
            )
    axes.scatter(ends["mean"], at, s=24, c=colours, zorder=3, clip_on=False)
    for row, mean in enumerate(rows["mean"]):
        axes.text(1.03, row, percent(mean), va="center", transform=axes.get_yaxis_transform())
    axes.set_yticks(at, labels)
    axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", alpha=0.3)
    axes.set_axisbelow(True)


TOPICS = {
    "answer": Topic(
        "",  # it opens the report, with words of its own
        ("people", "user"),
        {
            answer: "The answer in one picture. The further right a dot lies, the more guesses are right."
        },
        ruled_out=lambda results: None if len(answer_of(results)) else "nobody has a result",
        drawn_from={"answer": ("answer",)},
    )
}
