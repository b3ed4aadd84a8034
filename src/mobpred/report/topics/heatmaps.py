"""Maps of a value by cell size and time step."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from mobpred.plotting.style import SMALL, footnote, ink, panels, say
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import counted, outwards, people_text, percent
from mobpred.summaries.answer import has_useful_grid
from mobpred.summaries.tables import Tables
from mobpred.symbols.cells import healpix_area_text, is_walkable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MUCH_INFERRED = 0.5  # of a person's time steps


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
        Map("best", "Achieved by our model (%)"),
        Map("stationary", "Achieved by “no move” (%)"),
    ]
    return side_by_side(results, "heatmaps_achieved", maps)


def side_by_side(
    results: Tables, table: str, maps: list[Map], with_intervals: bool = False
) -> Figure:
    """Maps of the study's first sampling."""
    note = f"Sampling: {results.settings.samplings[0]}. Entropy estimator: smith."
    return draw_maps([(results.first_sampling(table), each) for each in maps], note, with_intervals)


def draw_maps(drawn: list[tuple[pd.DataFrame, Map]], note: str, with_intervals: bool) -> Figure:
    cells = drawn[0][0]
    rows, columns = cells["order"].nunique(dropna=False), cells["minutes"].nunique()
    digits = len(f"{cells['people'].max():,}")
    width = max(2.3, 0.4 + columns * max(0.42 if with_intervals else 0.37, 0.14 + 0.065 * digits))
    height = 1 + (0.47 if with_intervals else 0.34) * max(rows, 2)
    figure, axes = panels(len(drawn), width=width, height=height)
    for number, (panel, (own, shown)) in enumerate(zip(axes, drawn, strict=True)):
        if own.empty:
            say(panel, "No cell of the grid applies.")
            continue
        _draw_map(panel, own, shown, with_intervals)
        if number:
            panel.set(ylabel="", yticks=[])
    if len(cells):
        has_fewer = any((own["users"] < own["people"]).any() for own, _ in drawn)
        note += f" {people_text(cells['people'].max())}{'; (n) where fewer count' * has_fewer}."
    footnote(figure, note)
    return figure


def _draw_map(axes: Axes, cells: pd.DataFrame, shown: Map, with_intervals: bool) -> None:
    from matplotlib import rcParams, rcParamsDefault
    from matplotlib.patches import Rectangle

    has_sizes = cells["order"].notna().all()
    cells = cells.assign(order=cells["order"].fillna(0))
    orders, steps = sorted(set(cells["order"]), reverse=True), sorted(set(cells["minutes"]))
    values = (
        100 * cells.pivot(index="order", columns="minutes", values=shown.column).loc[orders, steps]
    )
    colours, top = rcParams["image.cmap"], 45 if shown.column == "difference" else 100
    if shown.column == "difference" and colours == rcParamsDefault["image.cmap"]:
        colours = "magma_r"  # its scale is another, so it should not look the same
    mesh = axes.pcolormesh(np.ma.masked_invalid(values.to_numpy()), cmap=colours, vmin=0, vmax=top)
    for cell in cells.to_dict("records"):
        x, y, value = (
            steps.index(cell["minutes"]),
            orders.index(cell["order"]),
            100 * cell[shown.column],
        )
        is_dark = cell["users"] and np.dot(mesh.to_rgba(value)[:3], [0.3, 0.59, 0.11]) < 0.5
        digits = ("white" if is_dark else "black") if cell["users"] else ink()
        if cell["users"] < cell["people"] / 2:
            hatching = Rectangle(
                (x, y), 1, 1, fill=False, hatch="////", lw=0, ec=digits, alpha=0.35
            )
            axes.add_artist(hatching).set_in_layout(False)
        label = f"{value:.1f}" if cell["users"] else "–"
        if with_intervals:
            low, high = (cell[f"{shown.interval}_{end}"] for end in ("low", "high"))
            label = "–\n".join(outwards(low, high)) if cell["users"] > 1 else "–"
        label += f"\n({cell['users']:,})" if cell["users"] < cell["people"] else ""
        axes.text(
            x + 0.5,
            y + 0.5,
            label,
            ha="center",
            va="center",
            size=SMALL,
            color=digits,
            in_layout=False,
        )
    if has_sizes:
        heights = [sum(is_walkable(order, step) for order in orders) for step in steps]
        for colour, width in [("white", 3), ("black", 1.8)]:  # so that it shows on any colour map
            axes.stairs(heights, range(len(steps) + 1), baseline=None, color=colour, lw=width)
    sizes = [f"{healpix_area_text(order)} ({order})" for order in orders] if has_sizes else ["ids"]
    axes.set_xticks(np.arange(len(steps)) + 0.5, map(str, steps))
    axes.set_yticks(np.arange(len(orders)) + 0.5, sizes)
    axes.set(title=shown.title, xlabel="Time step (minutes)", ylim=(0, len(orders)))
    axes.set_ylabel("Cell area (HEALPix order)" if has_sizes else "Locations")
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)


STATUSES = {
    "ok": "both bounds exist",
    "unsupported": "the person's rows lie further apart than the time step",
    "needs_trajectories": "`filled` sampling needs trajectory ids, which the data lacks",
    "too_short": "the sequence has under two samples",
    "entropy_above_log_distinct": "the entropy estimate is too high for either bound to have a "
    "solution, as happens with short sequences",
    "entropy_above_log_reachable": "the entropy estimate is too high for the refined bound to have a "
    "solution, though the original one has",
    "one_successor": "no location was ever followed by two different ones, so the refined bound is "
    "100% by definition and says nothing",
}


def no_bounds(results: Tables) -> str:
    rows = results.first_sampling("bounds")
    # A step that is too short for someone's data is the cause only if every step is.
    is_refused = rows["status"] == "unsupported"
    is_cause = ~is_refused | is_refused.groupby(rows["user"]).transform("all")
    causes = rows.loc[is_cause & (rows["status"] != "ok"), "status"]
    count = (rows["status"] == "ok").sum()
    return (
        f"with {results.settings.samplings[0]} sampling, {f'only {count:,}' if count else 'none'} of "
        f"the {counted(len(rows), 'combination')} of person, cell size and time step can go on the "
        f"grid of bounds, mainly because {STATUSES[causes.mode()[0] if len(causes) else 'unsupported']}"
    )


def grid_is_useless(results: Tables, _: str = "") -> str | None:
    if results.once(has_useful_grid):
        return None
    if results["people"]["visits_from"].isin(["stays", "check-ins"]).all():
        return (
            "the grid of bounds needs a location at regular time steps, and these rows are visits"
        )
    return no_bounds(results)


def _findings(results: Tables) -> Iterator[str]:
    cells = results.first_sampling("heatmaps").query("users > 0")
    yield (
        f"Across the {counted(len(cells), 'resolution')} with results, the mean original bound is "
        f"{_span(cells['bound_song'])}, and the mean refined bound is {_span(cells['bound_smith'])}. "
        f"These use {results.settings.samplings[0]} sampling and the smith estimator of entropy."
    )
    every = results.first_sampling("heatmaps")
    if (every["users"] < every["people"]).any():
        is_hatched = (every["users"] < every["people"] / 2).any()
        hatching = ", and hatching marks where under half do" * bool(is_hatched)
        yield f"Where not everyone has bounds, a number in brackets counts those who do{hatching}."
    if results["people"]["inferred"].mean() > MUCH_INFERRED:
        yield (
            "These bounds use only the fixes that were recorded. They leave out the silences, and so "
            "most of the time that people stayed put. They can be far too low."
        )


def _span(shares: pd.Series) -> str:
    low, high = percent(shares.min()), percent(shares.max())
    return low if low == high else f"between {low} and {high}"


def _achieved_findings(results: Tables) -> Iterator[str]:
    rows = results.first_sampling("achieved").query("status == 'ok'")
    yield (
        "If the bounds were true limits, nothing could beat them. Here our model or a simple predictor "
        f"beats a bound in {rows['contradicted'].sum():,} of the "
        f"{counted(len(rows), 'sequence')} with both bounds."
    )


TOPICS = {
    "heatmaps": Topic(
        "Bounds by cell size and time step",
        ("heatmaps", "bound_song"),
        {
            heatmaps: "The original bound, the refined bound and the difference between them, as "
            "means over people at each resolution (as in Smith et al., Fig. 4). If "
            "there is a black line, the resolutions below it are walkable.",
        },
        why_empty=no_bounds,
        part="smith",
        withheld=grid_is_useless,
        findings=_findings,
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
        "The bounds beside real predictors",
        ("heatmaps_achieved", "best"),
        {
            heatmaps_achieved: "The refined bound, beside the accuracy that our model and the guess "
            "of “no move” really achieved on the same sequences of the same people.",
        },
        why_empty=lambda _: "the grid has no bounds to hold the predictors against",
        part="checks",
        withheld=lambda results, _: grid_is_useless(results) if "bounds" in results else None,
        findings=_achieved_findings,
    ),
}
