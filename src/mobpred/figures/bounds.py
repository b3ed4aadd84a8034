"""What the bounds rest on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mobpred.entropy.fano import fano_bound
from mobpred.entropy.rates import shannon_bits
from mobpred.figures.heatmaps import DIFFERENCE, SMITH, SONG, draw_maps, no_bounds, side_by_side
from mobpred.figures.protocol import Topic
from mobpred.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, panels, thinned
from mobpred.summaries.tables import Tables, resolution_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CURVES = 200


def heatmaps_intervals(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps", [SONG, SMITH, DIFFERENCE], with_intervals=True)


def heatmaps_fixed(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps_fixed", [SONG, SMITH, DIFFERENCE])


def distributions(_: Tables) -> Figure:
    true = np.array([0, 0, 0.06, 0.22, 0.45, 0.15, 0.09, 0, 0.03, 0, 0, 0])
    is_top, is_reachable, top = true == true.max(), true > 0, true.max()
    shown = {
        "(a) An invented true distribution": true,
        "(b) Original: flat over all N": np.where(is_top, top, (1 - top) / (len(true) - 1)),
        "(c) Refined: flat over Nᵣ": np.where(
            is_top, top, is_reachable * (1 - top) / (is_reachable.sum() - 1)
        ),
    }
    figure, axes = panels(3, share_y=True)
    for panel, (title, shares) in zip(axes, shown.items(), strict=True):
        panel.bar(range(len(true)), shares, color=np.where(is_top, ORANGE, BLUE))
        panel.set(
            title=f"{title}\n{shannon_bits(shares):.2f} bits", xlabel="Next location", xticks=[]
        )
    axes[0].set_ylabel("Probability")
    return figure


def bound_by_states(_: Tables) -> Figure:
    figure, (axes,) = panels(1, width=5, height=3.2)
    states = np.unique(np.geomspace(2, 10_000, 300).astype(int))
    for bits, colour in zip([1, 2, 3, 4, 5], [BLUE, SKY, GREEN, ORANGE, PINK], strict=True):
        bounds = fano_bound(bits, states)
        axes.plot(states, bounds, color=colour)
        axes.text(states[-1] * 1.2, bounds[-1], f"H = {bits}", va="center", size=8)
    axes.set(
        xscale="log", xlabel="Number of states", ylabel="Fano bound", ylim=(0, 1), xlim=(1.8, 6e4)
    )
    return figure


def reachable(results: Tables) -> Figure:
    bounds, sampling = results["bounds"], results.settings.samplings[0]
    is_shown = (bounds["sampling"] == sampling) & (bounds["reachable"] > 0)
    rows = thinned(bounds.loc[is_shown, ["order", "distinct", "reachable"]])
    figure, (axes,) = panels(1, width=5.2, height=3.6)
    has_orders = rows["order"].notna().any()
    colour = rows["order"].astype(float) if has_orders else BLUE
    dots = axes.scatter(
        rows["distinct"], rows["reachable"], s=7, c=colour, linewidths=0, rasterized=True
    )
    if has_orders:
        figure.colorbar(dots, label="HEALPix order (higher is finer)")
    ends = [1, 1.5 * rows["reachable"].to_numpy().max(initial=1)]
    axes.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, label="Nᵣ = N")
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="Distinct locations, N",
        ylabel="Reachable locations, Nᵣ",
    )
    axes.set_title(f"One dot per person, cell size and step ({sampling})")
    axes.legend(loc="upper left")
    return figure


def convergence(results: Tables) -> Figure:
    from matplotlib.collections import LineCollection

    curves = results["convergence"]
    people = curves.drop_duplicates("user")
    figure, axes = panels(2, width=4, height=3.2, share_y=True)
    for panel, is_converged, colour in zip(axes, [True, False], [BLUE, RED], strict=True):
        group = people[people["converged"] == is_converged]
        drawn = curves[curves["user"].isin(thinned(group, MAX_CURVES)["user"])]
        lines = [own[["samples", "entropy"]].to_numpy() for _, own in drawn.groupby("user")]
        panel.add_collection(LineCollection(lines, color=colour, linewidth=0.8, alpha=0.6))
        title = f"{'Converged' if is_converged else 'Not converged'}: {len(group):,} people"
        panel.set_title(title + (f" ({len(lines)} drawn)" if len(lines) < len(group) else ""))
        panel.set(xscale="log", xlabel="Samples so far")
        if len(curves):
            panel.set_xlim(0.9 * curves["samples"].min(), 1.1 * curves["samples"].max())
            panel.set_ylim(0, 1.05 * curves["entropy"].max())
    axes[0].set_ylabel("Entropy estimate, smith (bits)")
    figure.supxlabel(resolution_text(people), size=7.5, color=GREY)
    return figure


def samplings(results: Tables) -> Figure:
    cells = results["heatmaps"]
    drawn = [
        (cells[cells["sampling"] == name], SMITH._replace(title=f"{SMITH.title}: {name}"))
        for name in results.settings.samplings
    ]
    return draw_maps(drawn, "Entropy estimator: smith.", False)


TOPICS = {
    "bounds": Topic(
        "How far the bounds hold",
        ("heatmaps", "bound_song"),
        {
            heatmaps_intervals: "95% bootstrap intervals over people for the mean bounds.",
            heatmaps_fixed: "The mean bounds over one fixed set of people, so that those who drop "
            "out cannot shape the trend.",
            convergence: "Each person's entropy estimate as their data accumulates.",
            reachable: "Distinct locations against the most that follow any one location "
            "(Smith et al., Fig. 3).",
            distributions: "An invented next-step distribution, and the flatter ones that each "
            "bound puts in its place (Smith et al., Fig. 1).",
            bound_by_states: "At a fixed entropy, Fano's bound rises with the number of states "
            "(Smith et al., Fig. 2).",
        },
        why_empty=no_bounds,
        illustrations=("distributions", "bound_by_states"),
    ),
    "samplings": Topic(
        "Bounds by sampling",
        ("heatmaps", "bound_song"),
        {
            samplings: "The refined bound under each way of sampling the same fixes.",
        },
        why_empty=no_bounds,
        ruled_out=lambda results: (
            None if results.settings.samplings[1:] else "the setting `samplings` has only one"
        ),
    ),
}
