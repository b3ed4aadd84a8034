"""People's places, and what they do to accuracy."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.figures import style
from mobpred.figures.protocol import Topic, for_want_of_stops
from mobpred.summaries.tables import Tables, correlation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BY_RADIUS = {
    "places": "Places",
    "visited_once": "Share visited once",
    "exploration_rate": "Exploration rate",
    "bound_song": "Next-place bound (song)",
    "toploc": "Toploc accuracy",
    "markov": "Markov accuracy",
}


def exploring(results: Tables) -> Figure:
    places = results["places"]
    figure, (once, rate, weekly, total) = style.panels(2, 2, width=3.6)
    style.histogram(once, places["visited_once"], "(A) Places visited once", "Share of places")
    style.histogram(rate, places["exploration_rate"], "(B) Stops at a new place", "Share of stops")
    new = style.while_half_last(
        results["new_places"].pivot(index="user", columns="week", values="new_places")
    )
    for panel, values, title in [
        (weekly, new, "(C) New places"),
        (total, new.cumsum(axis=1), "(D) Places so far"),
    ]:
        if values.empty:
            style.say(panel, "Nobody has a whole week.")
            continue
        _mean_and_quartiles(panel, values)
        panel.set(title=title, xlabel="Week", ylabel="Mean and quartiles", ylim=(0, None))
        panel.locator_params("x", integer=True)
    return figure


def accuracy_factors(results: Tables) -> Figure:
    scores = results.scores("next_place")
    model = "location+weekhour" if "location+weekhour" in scores else "markov"
    rows = results["places"].join(scores.reindex(columns=[model]), on="user")
    figure, axes = style.panels(3, share_y=True)
    for panel, column in zip(axes, ["places", "stops", "days"], strict=True):
        dots, r = style.thinned(rows), correlation(rows[column], rows[model])
        panel.scatter(dots[column], dots[model], s=12, color=style.BLUE, alpha=0.8)
        panel.set(xlabel=column.capitalize(), title="" if np.isnan(r) else f"r = {r:.2f}")
    axes[0].set_ylabel(f"Accuracy of {model}")
    return figure


def radii(results: Tables) -> Figure:
    figure, axes = style.panels(3, 2, height=2.3)
    for panel, (column, title) in zip(axes, BY_RADIUS.items(), strict=True):
        values = results["radii"].pivot(index="user", columns="place_m", values=column)
        _mean_and_quartiles(panel, values)
        panel.axvline(results.settings.place_m, color=style.GREY, linestyle=":")
        panel.set(
            title=title,
            xlabel="Radius of a place (m)",
            xscale="log",
            ylim=(0, None if column == "places" else 1),
        )
        panel.set_xticks(values.columns, map(str, values.columns))
        panel.minorticks_off()
    return figure


def _mean_and_quartiles(axes: Axes, values: pd.DataFrame) -> None:
    low, high = values.quantile(0.25), values.quantile(0.75)
    axes.fill_between(values.columns, low, high, color=style.SKY, alpha=0.35, linewidth=0)
    axes.plot(values.mean(), marker="o", ms=3, color=style.BLUE)


TOPICS = {
    "places": Topic(
        "Places and exploration",
        ("places", "visited_once"),
        {
            exploring: "How people explore (Cuttone et al., Fig. 6 A to D). Weekly means run "
            "for as long as half of the people last.",
            accuracy_factors: "Next-place accuracy against each person's places, stops and days.",
        },
    ),
    "radii": Topic(
        "Other sizes of place",
        ("radii", "visited_once"),
        {
            radii: "The main results at other radii of a place: means and quartiles over people.",
        },
        why_empty=for_want_of_stops("location ids have no radius, or nobody has a stop"),
    ),
}
