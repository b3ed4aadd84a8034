"""Error against length, on sources whose truth is known."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from mobpred.plotting.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SMALL, panels
from mobpred.report.topics.protocol import Topic
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACCURACIES = {
    "bound_song": "Original bound",
    "bound_smith": "Refined bound",
    "fano_true_entropy": "Refined, true entropy",
    "achieved": "Achieved by a real model",
    "best_accuracy": "Direct estimate",
}
ENTROPIES = {
    "song_with_gaps": "song, 30% missing",
    "song": "song",
    "song_gaps_corrected": "song, 30% missing, corrected",
    "smith": "smith",
    "direct": "Direct model",
}
OVERALL = ("all kinds", "first five kinds")  # the second is its name in format 1
SHOWN_LENGTHS = ((100, 150), (500, 600), (2000,), (10_000,))  # earlier formats have 100 and 500
LINES = [(PINK, "v"), (ORANGE, "s"), (RED, "^"), (GREEN, "x"), (BLUE, "o")]


def calibration(results: Tables) -> Figure:
    rows = _suite(results, "study")
    main, chains = (
        rows[rows["sources"].isin(OVERALL)],
        _suite(results, "labels").query("sources == 'chains'"),
    )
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
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=SMALL)
    return figure


def calibration_sources(results: Tables) -> Figure:
    rows = _suite(results, "study").query("method == 'best_accuracy'")
    names = rows["sources"].astype(str).str.replace("_", " ")
    figure, (error, coverage) = panels(
        2, width=4.2, height=1.2 + 0.19 * names.nunique(), share_y=True
    )
    for lengths, (colour, marker) in zip(SHOWN_LENGTHS, LINES[1:], strict=True):
        if (is_shown := rows["length"].isin(lengths)).any():
            look: dict[str, Any] = {
                "color": colour,
                "marker": marker,
                "ms": 4,
                "linestyle": "",
                "label": f"{rows.loc[is_shown, 'length'].max():,} symbols",
            }
            error.plot(100 * rows.loc[is_shown, "bias"], names[is_shown], **look)
            coverage.plot(100 * rows.loc[is_shown, "interval_coverage"], names[is_shown], **look)
    error.set(xlabel="Mean error of the estimate (points)", ylim=(names.nunique() - 0.4, -0.6))
    coverage.set(xlabel="The 90% interval covers the truth (%)", xlim=(-3, 103))
    for panel, aim in [(error, 0), (coverage, 90)]:
        panel.axvline(aim, color=GREY, linestyle="--", linewidth=1)
        panel.grid(axis="y", alpha=0.25)
    figure.legend(*error.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _suite(results: Tables, name: str) -> pd.DataFrame:
    rows = results["calibration"]
    earlier_names = ["standard", "each kind left out"]  # of the main suite, in formats 1 and 2
    return rows[rows["suite"].isin([name, *earlier_names])]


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
        target="calibration",
    ),
}
