"""The look that all figures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, SKY, PINK = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
)
GREY = "#666666"
MODEL_COLOURS = {"toploc": ORANGE, "markov": BLUE, "stationary": SKY, "best": GREEN, "random": GREY}
MAX_POINTS = 3000  # beyond this, a scatter is a blot and its PDF is huge
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.dpi": 150,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "hatch.linewidth": 0.5,
}


def panels(
    columns: int, rows: int = 1, width: float = 3.0, height: float = 2.7, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes. Width and height are each panel's, in inches."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    size = max(4.6, columns * width), rows * height + 0.3
    figure = Figure(figsize=size, layout="constrained")
    FigureCanvasAgg(figure)  # which keeps the text's measures from the layout for the drawing
    return figure, list(figure.subplots(rows, columns, squeeze=False, sharey=share_y).flat)


def histogram(axes: Axes, shares: pd.Series, title: str, label: str, colour: str = BLUE) -> None:
    """People's values between 0 and 1, with their mean."""
    shares = shares.dropna()
    bins = 20 if len(shares) < 200 else 50
    axes.stairs(*np.histogram(shares, bins, (0, 1)), fill=True, color=colour)
    axes.set(title=title, xlabel=label, ylabel="People", xlim=(0, 1))
    axes.locator_params("y", nbins=5, integer=True)
    if len(shares):
        axes.axvline(shares.mean(), color="black", linewidth=1, linestyle="--")
        axes.set_title(f"{title}\nmean {shares.mean():.3f}, n = {len(shares):,}")


def histograms(scores: pd.DataFrame, label: str, titles: str = "{}") -> Figure:
    """One histogram for each column of people × something."""
    figure, axes = panels(max(1, scores.shape[1]), width=2.5, share_y=True)
    for panel, name in zip(axes, scores, strict=False):
        histogram(panel, scores[name], titles.format(name), label, MODEL_COLOURS.get(name, BLUE))
        panel.label_outer()
    if scores.empty:
        say(axes[0], "Nobody has this result.")
    return figure


def say(axes: Axes, message: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", va="center", transform=axes.transAxes)


def thinned(rows: pd.DataFrame, most: int = MAX_POINTS) -> pd.DataFrame:
    """Evenly spaced rows, if there are too many to draw."""
    return rows if len(rows) <= most else rows.iloc[np.linspace(0, len(rows) - 1, most).astype(int)]


def while_half_last(values: pd.DataFrame) -> pd.DataFrame:
    """The columns of people × time that at least half of the people reach."""
    return values.loc[:, values.count() >= len(values) / 2]
