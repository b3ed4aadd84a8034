"""The direct estimate, and people's habits."""

import numpy as np
from matplotlib.figure import Figure

from mobpred.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, histogram, panels, thinned
from mobpred.study.results import Results, resolution_text

MAX_PEOPLE = 60


def direct_estimates(results: Results) -> Figure:
    everyone = results["estimates"].sort_values("estimate", kind="stable")
    rows = thinned(everyone, MAX_PEOPLE)
    figure, (axes,) = panels(1, width=8, height=3.8)
    rank = np.arange(len(rows))
    reach = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
    axes.plot(rank, rows["bound_song"], "v", color=PINK, ms=4, label="Original bound")
    axes.plot(rank, rows["bound_smith"], "s", color=ORANGE, ms=4, label="Refined bound")
    axes.errorbar(rank, rows["estimate"], reach, fmt="o", color=BLUE, ms=4, label="Direct estimate")
    axes.plot(rank, rows["achieved"], "x", color=GREEN, ms=5, label="Achieved online", zorder=3)
    among = f" ({len(rows)} of {len(everyone):,})" if len(rows) < len(everyone) else ""
    axes.set(xticks=[], xlabel=f"People, in order of the estimate{among}", ylabel="Accuracy")
    axes.set_ylim(top=1.005)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    figure.supxlabel(
        f"{resolution_text(everyone)}. Entropy estimator: smith.", size=7.5, color=GREY
    )
    return figure


def habits(results: Results) -> Figure:
    rows = results["habits"]
    figure, (*shares, entropy) = panels(4, width=2.6)
    for panel, column, label in [
        (shares[0], "stationarity", "Steps with no move"),
        (shares[1], "regularity", "Samples at a known location"),
        (shares[2], "weekly_regularity", "Samples at the hour's top location"),
    ]:
        histogram(panel, rows[column], column.replace("_", " ").capitalize(), label)
    dots = thinned(rows)
    entropy.scatter(dots["entropy_song"], dots["entropy_song_corrected"], s=10, color=BLUE)
    entropy.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1)
    entropy.set(title="Entropy, song (bits)", xlabel="As observed", ylabel="Corrected for gaps")
    figure.supxlabel(resolution_text(rows), size=7.5, color=GREY)
    return figure
