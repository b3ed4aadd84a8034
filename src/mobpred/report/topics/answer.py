"""The answer in one picture."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.plotting import style
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import people_text, percent
from mobpred.summaries.answer import answer_of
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


def answer(results: Tables) -> Figure:
    questions = list(answer_of(results).groupby("question", sort=False))
    figure, axes = style.panels(1, len(questions), height=1.2 + 0.85 / len(questions))
    is_lagging = results.settings.samplings[0] == "released"
    for panel, (question, rows) in zip(axes, questions, strict=True):
        _draw_question(panel, rows)
        title = QUESTIONS[question]
        title += ", released sampling" if is_lagging and question == "next_sample" else ""
        title = textwrap.fill(f"{title} ({people_text(rows['users'].max())})", 32)
        panel.set_title(title, loc="left", weight="bold")
    axes[-1].set_xlabel("Guesses that are right (%)")
    handles, labels = axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", fontsize=style.SMALL)
    return figure


def _draw_question(axes: Axes, rows: pd.DataFrame) -> None:
    labels, colours = zip(*(MEASURES[measure] for measure in rows["measure"]), strict=True)
    at, ends = np.arange(len(rows)), 100 * rows[["mean", "low", "high", "own_low", "own_high"]]
    if ends["low"].notna().any():
        label = "95% interval for the mean over people"
        axes.hlines(at, ends["low"], ends["high"], color=style.ink(), lw=1.2, label=label, zorder=2)
    if ends["own_low"].notna().any():
        label = "A person's own 90% interval" + (", on average" if rows["users"].max() > 1 else "")
        own = ends["own_low"], ends["own_high"]
        axes.hlines(at, *own, color=style.BLUE, alpha=0.25, lw=9, label=label, zorder=1)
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
