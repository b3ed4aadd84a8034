"""What the bounds rest on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mobpred.entropy.fano import fano_bound
from mobpred.entropy.rates import shannon_bits
from mobpred.plotting.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    SMALL,
    footnote,
    in_percent,
    panels,
    thinned,
)
from mobpred.report.topics.heatmaps import (
    DIFFERENCE,
    SMITH,
    SONG,
    draw_maps,
    grid_is_useless,
    no_bounds,
    side_by_side,
)
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import counted, joined, people_text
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
        "(a) Invented true chances": true,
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
    figure, (axes,) = panels(1, height=3)
    states = np.unique(np.geomspace(2, 10_000, 300).astype(int))
    for bits, colour in zip([1, 2, 3, 4, 5], [BLUE, SKY, GREEN, ORANGE, PINK], strict=True):
        bounds = fano_bound(bits, states)
        axes.plot(states, bounds, color=colour)
        axes.text(states[-1] * 1.2, bounds[-1], f"H = {bits}", va="center", size=SMALL)
    axes.set(
        xscale="log",
        xlabel="Number of possible locations",
        ylabel="Fano bound",
        ylim=(0, 1),
        xlim=(1.8, 6e4),
    )
    in_percent(axes.yaxis)
    return figure


def reachable(results: Tables) -> Figure:
    bounds, sampling = results["bounds"], results.settings.samplings[0]
    is_shown = (bounds["sampling"] == sampling) & (bounds["reachable"] > 0)
    rows = thinned(bounds.loc[is_shown, ["order", "distinct", "reachable"]])
    figure, (axes,) = panels(1, height=3.3)
    has_orders = rows["order"].notna().any()
    colour = rows["order"].astype(float) if has_orders else BLUE
    dots = axes.scatter(
        rows["distinct"], rows["reachable"], s=7, c=colour, linewidths=0, rasterized=True
    )
    if has_orders:
        figure.colorbar(dots, label="HEALPix order (higher is finer)")
    ends = [1, 1.5 * rows["reachable"].to_numpy().max(initial=10)]
    axes.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, label="Nᵣ = N")
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="Distinct locations, N",
        ylabel="Reachable locations, Nᵣ",
    )
    axes.set_title(f"Sampling: {sampling}")
    axes.legend(loc="upper left")
    return figure


def convergence(results: Tables) -> Figure:
    from matplotlib.collections import LineCollection

    curves = results["convergence"]
    people = curves.drop_duplicates("user")
    figure, axes = panels(2, width=3.3, height=2.9, share_y=True)
    for panel, is_converged, colour in zip(axes, [True, False], [BLUE, RED], strict=True):
        group = people[people["converged"] == is_converged]
        drawn = curves[curves["user"].isin(thinned(group, MAX_CURVES)["user"])]
        lines = [own[["samples", "entropy"]].to_numpy() for _, own in drawn.groupby("user")]
        panel.add_collection(LineCollection(lines, color=colour, linewidth=0.8, alpha=0.6))
        title = f"{'Converged' if is_converged else 'Not converged'}: {people_text(len(group))}"
        panel.set_title(title + (f" ({len(lines)} drawn)" if len(lines) < len(group) else ""))
        panel.set(xscale="log", xlabel="Samples so far")
        if len(curves):
            panel.set_xlim(0.9 * curves["samples"].min(), 1.1 * curves["samples"].max())
            panel.set_ylim(0, 1.05 * curves["entropy"].max() or 1)
    axes[0].set_ylabel("Entropy estimate, smith (bits)")
    footnote(figure, resolution_text(people))
    return figure


def samplings(results: Tables) -> Figure:
    cells = results["heatmaps"]
    drawn = [
        (cells[cells["sampling"] == name], SMITH._replace(title=f"Refined bound (%), {name}"))
        for name in results.settings.samplings
    ]
    return draw_maps(drawn, "Entropy estimator: smith.", False)


def _findings(results: Tables) -> Iterator[str]:
    rows = results.first_sampling("bounds").query("status == 'ok'")
    yield (
        "Each person has one sequence at each resolution. The bounds rest on estimates, so they are "
        f"no guarantee. Of the {counted(len(rows), 'sequence')} with both bounds, a simple predictor "
        f"beats a bound in {rows['contradicted'].sum():,}, and the entropy estimate has not converged "
        f"in {(~rows['converged']).sum():,}."
    )
    chosen = results["selection"]
    if chosen["in_paper"].notna().any():
        ours, theirs = chosen["chosen"], chosen["in_paper"].astype(bool)
        overlap = (
            "All of the people in this study are among those whom they chose."
            if theirs.all()
            else f"They chose {theirs.sum()} of them, and {(ours & theirs).sum()} are in both sets."
        )
        yield (
            "Smith et al. chose by eye the people whose entropy estimate had converged. Our rule for "
            f"that accepts {ours.sum()} of the {people_text(len(chosen))} here. {overlap}"
        )


def _withheld(results: Tables, name: str) -> str | None:
    if reason := grid_is_useless(results):
        return reason
    if name == "heatmaps_intervals" and results.first_sampling("heatmaps")["users"].max() < 2:
        return "an interval over people needs at least two people"
    if name == "heatmaps_fixed" and not results.first_sampling("heatmaps_fixed")["users"].any():
        return "nobody has bounds at every resolution with cells as coarse as `fixed_max_order`"
    return None


TOPICS = {
    "bounds": Topic(
        "What the bounds rest on",
        ("heatmaps", "bound_song"),
        {
            heatmaps_intervals: "The 95% interval for each mean bound. It shows how far the mean "
            "could move with another sample of such people.",
            heatmaps_fixed: "The mean bounds over only those people who have bounds at every "
            "resolution shown, so that people who drop out cannot shape the trend.",
            convergence: "Each line is one person's entropy estimate as their data accumulates. A "
            "line that is still rising or falling at its end needs more data.",
            reachable: "Each dot is one person at one resolution. The further it lies below the "
            "dashed line, the fewer of their N locations ever follow any one location, and the more "
            "the two bounds can differ (as in Smith et al., Fig. 3).",
            distributions: "Why the bounds differ. Both keep the chance of the likeliest next "
            "location, and spread the rest evenly: the original bound over all N locations, and the "
            "refined bound over the Nᵣ that can be reached (as in Smith et al., Fig. 1).",
            bound_by_states: "At a fixed entropy H, the Fano bound rises with the number of possible "
            "locations. So counting fewer of them gives a lower bound (as in Smith et al., Fig. 2).",
        },
        why_empty=no_bounds,
        illustrations=("distributions", "bound_by_states"),
        part="smith",
        drawn_from={
            "heatmaps_fixed": ("heatmaps_fixed",),
            "convergence": ("convergence",),
            "reachable": ("bounds",),
        },
        withheld=_withheld,
        findings=_findings,
    ),
    "samplings": Topic(
        "The bounds under each way of sampling",
        ("heatmaps", "bound_song"),
        {
            samplings: "The refined bound from the same fixes, with "
            "each way of turning them into samples at regular time steps.",
        },
        why_empty=no_bounds,
        ruled_out=lambda results: (
            None if results.settings.samplings[1:] else "the setting `samplings` has only one"
        ),
        part="checks",
        withheld=grid_is_useless,
        findings=lambda results: [
            f"This compares {joined(f'{name} sampling' for name in results.settings.samplings)}. "
            "Where the maps differ, the result depends on how gaps in the data are treated."
        ],
    ),
}
