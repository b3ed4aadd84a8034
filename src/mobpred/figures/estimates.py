"""The direct estimate, and people's habits."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mobpred.figures.protocol import Topic
from mobpred.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, histogram, panels, thinned
from mobpred.summaries.tables import Tables, resolution_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PEOPLE = 60


def direct_estimates(results: Tables) -> Figure:
    everyone = results["estimates"].sort_values("estimate", kind="stable")
    rows = thinned(everyone, MAX_PEOPLE)
    figure, (axes,) = panels(1, width=8, height=3.8)
    rank = np.arange(len(rows))
    reach = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
    axes.plot(rank, rows["bound_song"], "v", color=PINK, ms=4, label="Original bound")
    axes.plot(rank, rows["bound_smith"], "s", color=ORANGE, ms=4, label="Refined bound")
    axes.errorbar(rank, rows["estimate"], reach, fmt="o", color=BLUE, ms=4, label="Direct estimate")
    axes.plot(
        rank, rows["achieved"], "x", color=GREEN, ms=5, label="Achieved by a real model", zorder=3
    )
    among = f" ({len(rows)} of {len(everyone):,})" if len(rows) < len(everyone) else ""
    axes.set(xticks=[], xlabel=f"People, in order of the estimate{among}", ylabel="Accuracy")
    axes.set_ylim(top=1.005)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    figure.supxlabel(
        f"{resolution_text(everyone)}. Entropy estimator: smith.", size=7.5, color=GREY
    )
    return figure


def habits(results: Tables) -> Figure:
    rows = results["habits"]
    has_steps = rows["entropy_song_corrected"].notna().any()  # visits have no gaps to correct for
    figure, axes = panels(4 if has_steps else 3, width=2.6)
    for panel, column, label in [
        (axes[0], "stationarity", "Steps with no move"),
        (axes[1], "regularity", "Samples at a known location"),
        (axes[2], "weekly_regularity", "Samples at the hour's usual location"),
    ]:
        histogram(panel, rows[column], column.replace("_", " ").capitalize(), label)
    if has_steps:
        dots, entropy = thinned(rows), axes[3]
        entropy.scatter(dots["entropy_song"], dots["entropy_song_corrected"], s=10, color=BLUE)
        entropy.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1)
        entropy.set(title="Entropy, song (bits)", xlabel="As observed", ylabel="Corrected for gaps")
    figure.supxlabel(resolution_text(rows), size=7.5, color=GREY)
    return figure


TOPICS = {
    "estimates": Topic(
        "How predictable",
        ("estimates", "estimate"),
        {
            direct_estimates: "Each person's estimated best accuracy, with its 90% interval, between "
            "what a real predictor achieved and the two Fano bounds.",
            habits: "How often people stay and return, and the entropy before and after the"
            " correction for missing data.",
        },
        why_empty=lambda _: "nobody has 20 samples",
    ),
}
