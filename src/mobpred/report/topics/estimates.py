"""The direct estimate, and people's habits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mobpred.evaluation.ceiling import MAX_SYMBOLS, MIN_SYMBOLS
from mobpred.plotting.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    footnote,
    histogram,
    in_percent,
    panels,
    thinned,
)
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import over_people, percent
from mobpred.summaries.answer import compared
from mobpred.summaries.tables import Tables, resolution_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PEOPLE = 60


def direct_estimates(results: Tables) -> Figure:
    everyone = results["estimates"].sort_values("estimate", kind="stable")
    rows = thinned(everyone, MAX_PEOPLE)
    figure, (axes,) = panels(1, width=6.5, height=3.5)
    rank = np.arange(len(rows))
    reach = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
    axes.plot(rank, rows["bound_song"], "v", color=PINK, ms=4, label="Original bound")
    axes.plot(rank, rows["bound_smith"], "s", color=ORANGE, ms=4, label="Refined bound")
    axes.errorbar(rank, rows["estimate"], reach, fmt="o", color=BLUE, ms=4, label="Ceiling")
    axes.plot(rank, rows["achieved"], "x", color=GREEN, ms=5, label="Our model", zorder=3)
    among = f" ({len(rows)} of {len(everyone):,})" if len(rows) < len(everyone) else ""
    axes.set(xticks=[], xlabel=f"People, in order of their ceiling{among}", ylabel="Accuracy")
    axes.set_ylim(top=1.005)
    in_percent(axes.yaxis)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    footnote(figure, f"{resolution_text(everyone)}. Entropy estimator: smith.")
    return figure


def habits(results: Tables) -> Figure:
    rows = results["habits"]
    has_steps = rows["entropy_song_corrected"].notna().any()  # visits have no gaps to correct for
    figure, axes = panels(2, 2, width=2.9, height=2.2) if has_steps else panels(3)
    for panel, column, label in [
        (axes[0], "stationarity", "Steps with no move"),
        (axes[1], "regularity", "At a location seen before"),
        (axes[2], "weekly_regularity", "At the hour's usual location"),
    ]:
        histogram(panel, rows[column], column.replace("_", " ").capitalize(), label)
    if has_steps:
        dots, entropy = thinned(rows), axes[3]
        entropy.scatter(dots["entropy_song"], dots["entropy_song_corrected"], s=10, color=BLUE)
        entropy.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1)
        entropy.set(title="Entropy, song (bits)", xlabel="As observed", ylabel="Corrected for gaps")
    footnote(figure, resolution_text(rows))
    return figure


def _findings(results: Tables) -> Iterator[str]:
    """People with a time step and people with visits answer different questions, and stand apart."""
    if results.once(compared).keys() & {"next_place", "next_cell"}:
        yield (
            "This section uses everyone who has enough samples, on the sequences that are named below. "
            "So its numbers need not be those of the answer at the top of the page."
        )
    for has_step, rows in results["estimates"].groupby(results["estimates"]["minutes"].notna()):
        repeats = (
            "" if has_step else " Every row counts, even if it repeats the location before it."
        )
        yield (
            f"{resolution_text(rows)}: our model is right {percent(rows['achieved'].mean())} of the "
            f"time, and the ceiling is about {percent(rows['estimate'].mean())}, "
            f"{over_people(len(rows))}.{repeats}"
        )


TOPICS = {
    "estimates": Topic(
        "The ceiling beside the bounds",
        ("estimates", "estimate"),
        {
            direct_estimates: "Each person's ceiling with its own 90% interval, beside what our model "
            "achieved, and beside the original bound and the refined bound where those exist.",
            habits: "How often people stay put, are somewhere that they have been before, and are "
            "where they usually are at that hour of the week. With regular fixes, a last panel shows "
            "each person's entropy before and after a correction for gaps in their data.",
        },
        why_empty=lambda _: f"nobody has between {MIN_SYMBOLS} and {MAX_SYMBOLS:,} samples",
        part="checks",
        drawn_from={"habits": ("habits",)},
        findings=_findings,
    ),
}
