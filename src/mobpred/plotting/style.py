"""The look that all figures share. Colours and sizes are relative, so that a style can change them."""

from __future__ import annotations

import math
import re
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mobpred.predictors import ALL_PREDICTORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Positions in the style's cycle of colours, named after what they are in ours.
BLUE, ORANGE, GREEN, RED, SKY, PINK = (f"C{number}" for number in range(6))
GREY = "#777777"
MODEL_COLOURS = {
    **dict.fromkeys(["toploc", "toploc_other", "stationary"], ORANGE),  # the trivial guesses
    **{"markov": SKY, "best": GREEN, "usual": RED, "location+weekhour": RED, "random": GREY},
}
SMALL = "small"  # of the style's font size
MAX_POINTS = 3000  # beyond this, a scatter is a blot and its PDF is huge
MAX_COLUMNS = 3  # of histograms: more would be too wide for a printed page
STYLE: dict[Any, Any] = {
    # Okabe and Ito's colours, which stay distinct under colour blindness.
    "axes.prop_cycle": "cycler(color=['0072B2', 'E69F00', '009E73', 'D55E00', '56B4E9', 'CC79A7'])",
    "font.size": 9,
    "text.hinting": "no_hinting",  # it is quicker, and a PNG's letters are then those of the PDF
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.dpi": 150,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "mobpred",  # the same tables give the same file
    "figure.constrained_layout.hspace": 0.06,
    "hatch.linewidth": 0.5,
}
ROOMY_POINTS = 10  # the layouts have room for text up to this size, and grow with any larger


def colour_of(model: str) -> str:
    """The same in every figure. Users' own models are pink, and blue is kept for limits and measures."""
    return MODEL_COLOURS.get(model, GREY if model in ALL_PREDICTORS else PINK)


def panels(
    columns: int, rows: int = 1, width: float = 2.5, height: float = 2.5, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes. Width and height are each panel's, in inches."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from mobpred.plotting.styled import StyledFigure

    growth = max(1, _largest_points() / ROOMY_POINTS)
    size = growth * max(4.4, columns * width), growth * (rows * height + 0.3)
    figure = StyledFigure(figsize=size, layout="constrained")
    FigureCanvasAgg(figure)  # which keeps the text's measures from the layout for the drawing
    return figure, list(figure.subplots(rows, columns, squeeze=False, sharey=share_y).flat)


def _largest_points() -> float:
    from matplotlib import rcParams
    from matplotlib.font_manager import FontProperties

    sizes = (rcParams["font.size"], rcParams["axes.labelsize"], rcParams["axes.titlesize"])
    return max(FontProperties(size=size).get_size_in_points() for size in sizes)


def ink() -> Any:
    """The style's colour of text, for lines that must stand out from its background."""
    from matplotlib import rcParams

    return rcParams["text.color"]


def footnote(figure: Figure, text: str) -> None:
    letters = int(figure.get_figwidth() * 145 / _largest_points())
    figure.supxlabel(textwrap.fill(text, letters), size=SMALL, alpha=0.75)


def in_percent(*axes: Axis) -> None:
    """For axes that show shares."""
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def histogram(
    axes: Axes, values: pd.Series, title: str, label: str, colour: str = BLUE, is_share: bool = True
) -> None:
    """People's values between 0 and 1, with their mean."""
    values, title = values.dropna(), _wrapped(title, 28)
    if values.empty:
        axes.set_title(title)
        say(axes, "Nobody has this result.")
        return
    bins = 20 if len(values) < 200 else 50
    axes.stairs(*np.histogram(values, bins, (0, 1)), fill=True, color=colour)
    axes.set(xlabel=label, ylabel="People", xlim=(0, 1), xticks=[0, 0.5, 1])
    axes.locator_params("y", nbins=5, integer=True)
    if is_share:
        in_percent(axes.xaxis)
    mean = f"{values.mean():.1%}" if is_share else f"{values.mean():.2f}"
    axes.axvline(values.mean(), color=ink(), linewidth=1, linestyle="--")
    axes.set_title(f"{title}\nmean {mean}, n = {len(values):,}")


def histograms(
    scores: pd.DataFrame, label: str, titles: str = "{}", is_share: bool = True, colour: str = ""
) -> Figure:
    """One histogram for each column of people × models. Columns of anything else need a colour."""
    count = max(1, scores.shape[1])
    rows = math.ceil(count / MAX_COLUMNS)
    columns = math.ceil(count / rows)
    figure, axes = panels(columns, rows, width=2.3, height=2.2, share_y=True)
    for at, (panel, name) in enumerate(zip(axes, scores, strict=False)):
        histogram(
            panel, scores[name], titles.format(name), label, colour or colour_of(name), is_share
        )
        if at % columns:
            panel.set_ylabel("")
    for spare in axes[count:]:
        spare.remove()
    if scores.empty:
        say(axes[0], "Nobody has this result.")
    return figure


def dots(
    axes: Axes,
    values: pd.Series,
    low: pd.Series,
    high: pd.Series,
    *,
    colours: Any = BLUE,
    letters: int = 26,
) -> None:
    """A labelled row for each value, with its interval."""
    at = np.arange(len(values))
    axes.hlines(at, low, high, color=ink(), lw=1)
    axes.scatter(values, at, s=22, c=colours, zorder=3, clip_on=False)
    axes.set_yticks(at, [_wrapped(str(name), letters) for name in values.index], parse_math=False)
    axes.set_ylim(len(values) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", alpha=0.3)


def _wrapped(text: str, letters: int) -> str:
    """A long import path breaks at its colon."""
    return textwrap.fill(re.sub(r":(?=\w)", ": ", text) if len(text) > letters else text, letters)


def say(axes: Axes, message: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", va="center", transform=axes.transAxes)


def thinned(rows: pd.DataFrame, most: int = MAX_POINTS) -> pd.DataFrame:
    """Evenly spaced rows, if there are too many to draw."""
    return rows if len(rows) <= most else rows.iloc[np.linspace(0, len(rows) - 1, most).astype(int)]


def while_half_last(values: pd.DataFrame) -> pd.DataFrame:
    """The columns of people × time that at least half of the people reach."""
    return values.loc[:, values.count() >= len(values) / 2]
