"""Maps of a value by cell size and time step."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from mobpred.figures.protocol import Topic
from mobpred.figures.style import GREY, panels, say
from mobpred.summaries.tables import Tables
from mobpred.symbols.cells import healpix_area_text, is_walkable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Map(NamedTuple):
    column: str
    title: str
    interval: str = ""  # the prefix of its columns `_low` and `_high`


SONG = Map("bound_song", "Original bound, N (%)", "song")
SMITH = Map("bound_smith", "Refined bound, Nᵣ (%)", "smith")
DIFFERENCE = Map("difference", "Difference (points)", "difference")


def heatmaps(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps", [SONG, SMITH, DIFFERENCE])


def heatmap_song(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps", [SONG])


def heatmap_smith(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps", [SMITH])


def heatmap_difference(results: Tables) -> Figure:
    return side_by_side(results, "heatmaps", [DIFFERENCE])


def heatmaps_achieved(results: Tables) -> Figure:
    maps = [
        SMITH,
        Map("best", "Achieved by the best model (%)"),
        Map("stationary", "Achieved by “no move” (%)"),
    ]
    return side_by_side(results, "heatmaps_achieved", maps)


def side_by_side(
    results: Tables, table: str, maps: list[Map], with_intervals: bool = False
) -> Figure:
    """Maps of the study's first sampling."""
    sampling, cells = results.settings.samplings[0], results[table]
    note = f"Sampling: {sampling}. Entropy estimator: smith."
    return draw_maps(
        [(cells[cells["sampling"] == sampling], each) for each in maps], note, with_intervals
    )


def draw_maps(drawn: list[tuple[pd.DataFrame, Map]], note: str, with_intervals: bool) -> Figure:
    cells = drawn[0][0]
    rows, columns = cells["order"].nunique(dropna=False), cells["minutes"].nunique()
    figure, axes = panels(len(drawn), width=0.9 + 0.53 * columns, height=1 + 0.4 * max(rows, 2))
    for number, (panel, (own, shown)) in enumerate(zip(axes, drawn, strict=True)):
        if own.empty:
            say(panel, "No cell of the grid applies.")
            continue
        _draw_map(panel, own, shown, with_intervals)
        if number:
            panel.set(ylabel="", yticks=[])
    people = f" {cells['people'].max():,} people; (n) where fewer remain." if len(cells) else ""
    figure.supxlabel(note + ("\n" if len(drawn) == 1 else "") + people, size=7.5, color=GREY)
    return figure


def _draw_map(axes: Axes, cells: pd.DataFrame, shown: Map, with_intervals: bool) -> None:
    from matplotlib.patches import Rectangle

    has_sizes = cells["order"].notna().all()
    cells = cells.assign(order=cells["order"].fillna(0))
    orders, steps = sorted(set(cells["order"]), reverse=True), sorted(set(cells["minutes"]))
    values = (
        100 * cells.pivot(index="order", columns="minutes", values=shown.column).loc[orders, steps]
    )
    colours, top = ("magma_r", 45) if shown.column == "difference" else ("viridis", 100)
    mesh = axes.pcolormesh(np.ma.masked_invalid(values.to_numpy()), cmap=colours, vmin=0, vmax=top)
    for cell in cells.to_dict("records"):
        x, y, value = (
            steps.index(cell["minutes"]),
            orders.index(cell["order"]),
            100 * cell[shown.column],
        )
        is_dark = cell["users"] and np.dot(mesh.to_rgba(value)[:3], [0.3, 0.59, 0.11]) < 0.5
        ink = "white" if is_dark else "black"
        if cell["users"] < cell["people"] / 2:
            hatching = Rectangle((x, y), 1, 1, fill=False, hatch="////", lw=0, ec=ink, alpha=0.35)
            axes.add_artist(hatching).set_in_layout(False)
        label = f"{value:.1f}" if cell["users"] else "–"
        if with_intervals:
            low, high = (100 * cell[f"{shown.interval}_{end}"] for end in ("low", "high"))
            label = f"{low:.0f}–{high:.0f}" if cell["users"] > 1 else "–"
        label += f"\n({cell['users']:,})" if cell["users"] < cell["people"] else ""
        axes.text(
            x + 0.5, y + 0.5, label, ha="center", va="center", size=7.5, color=ink, in_layout=False
        )
    if has_sizes:
        heights = [sum(is_walkable(order, step) for order in orders) for step in steps]
        axes.stairs(heights, range(len(steps) + 1), baseline=None, color="black", linewidth=2)
    sizes = [f"{healpix_area_text(order)} ({order})" for order in orders] if has_sizes else ["ids"]
    axes.set_xticks(np.arange(len(steps)) + 0.5, map(str, steps))
    axes.set_yticks(np.arange(len(orders)) + 0.5, sizes)
    axes.set(title=shown.title, xlabel="Time step (minutes)", ylim=(0, len(orders)))
    axes.set_ylabel("Cell area (HEALPix order)" if has_sizes else "Locations")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def no_bounds(_: Tables) -> str:
    return "nobody has both bounds: bounds.csv says why"


TOPICS = {
    "heatmaps": Topic(
        "Bounds by resolution",
        ("heatmaps", "bound_song"),
        {
            heatmaps: "Mean bounds by cell size and time step (Smith et al., Fig. 4). "
            "Brackets count the people who remain where some have no solution, and "
            "hatching marks under half. Below the line, a walker crosses a cell in "
            "one step.",
        },
        why_empty=no_bounds,
    ),
    "single_heatmaps": Topic(
        "",
        ("heatmaps", "bound_song"),
        {
            heatmap_song: "",
            heatmap_smith: "",
            heatmap_difference: "",
        },
        why_empty=no_bounds,
    ),
    "achieved": Topic(
        "Bounds against achieved accuracy",
        ("heatmaps_achieved", "best"),
        {
            heatmaps_achieved: "The refined bound, beside what two online predictors really achieved "
            "on the same sequences of the same people.",
        },
        why_empty=lambda _: "nobody has bounds to hold the predictors against",
    ),
}
