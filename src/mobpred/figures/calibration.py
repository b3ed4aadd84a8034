"""Error against length, on sources whose truth is known."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from mobpred.figures.protocol import Topic
from mobpred.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, panels
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACCURACIES = {
    "bound_song": "Original bound",
    "bound_smith": "Refined bound",
    "fano_true_entropy": "Refined, true entropy",
    "achieved": "Achieved online",
    "best_accuracy": "Direct estimate",
}
ENTROPIES = {
    "song_with_gaps": "song, 30% missing",
    "song": "song",
    "song_gaps_corrected": "song, 30% missing, corrected",
    "smith": "smith",
    "direct": "Direct model",
}
LINES = [(PINK, "v"), (ORANGE, "s"), (RED, "^"), (GREEN, "x"), (BLUE, "o")]


def calibration(results: Tables) -> Figure:
    rows = results["calibration"].query("suite == 'standard'")
    main, chains = (rows[rows["sources"] == name] for name in ("first five kinds", "chains"))
    figure, (bias, rmse, entropy) = panels(3, width=3.6, height=4)
    for panel, own, column, methods, scale, title in [
        (bias, main, "bias", ACCURACIES, 100, "Accuracy: mean error (points)"),
        (rmse, main, "rmse", ACCURACIES, 100, "Accuracy: RMSE (points)"),
        (entropy, chains, "rmse", ENTROPIES, 1, "Entropy on the chains: RMSE (bits)"),
    ]:
        for (method, label), line in zip(methods.items(), LINES, strict=True):
            _line(panel, own[own["method"] == method], column, scale, label, *line)
        panel.axhline(0, color=GREY, linewidth=0.8)
        panel.set_title(title)
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=8)
    return figure


def calibration_sources(results: Tables) -> Figure:
    rows = results["calibration"].query("method == 'best_accuracy'")
    suites = list(rows["suite"].unique())
    figure, axes = panels(len(suites), 2, width=3.4, height=2.6)
    for suite, error, coverage in zip(suites, axes, axes[len(suites) :], strict=False):
        by_sources = rows[rows["suite"] == suite].astype({"sources": "str"}).groupby("sources")
        for (sources, own), line in zip(by_sources, [(SKY, "v"), *LINES[1:]], strict=False):
            _line(error, own, "rmse", 100, sources.replace("_", " "), *line)
            _line(coverage, own, "interval_coverage", 100, "", *line)
        error.set(
            title=f"{suite.capitalize()} sources", xlabel="", ylim=(0, 105 * rows["rmse"].max())
        )
        coverage.axhline(90, color=GREY, linestyle="--", linewidth=1)
        coverage.set_ylim(0, 103)
    axes[0].set_ylabel("RMSE (points)")
    axes[len(suites)].set_ylabel("90% interval covers the truth (%)")
    axes[0].legend(fontsize=8)
    return figure


def _line(
    axes: Axes, rows: pd.DataFrame, column: str, scale: int, label: str, colour: str, marker: str
) -> None:
    rows = rows.sort_values("length")
    axes.plot(rows["length"], scale * rows[column], color=colour, marker=marker, ms=4, label=label)
    axes.set(xscale="log", xlabel="Sequence length")


TOPICS = {
    "calibration": Topic(
        "Calibration",
        ("calibration", "rmse"),
        {
            calibration: "Error against length, on sources whose truth is known.",
            calibration_sources: "The direct estimate's error and coverage, by kind of source.",
        },
        is_calibration=True,
    ),
}
