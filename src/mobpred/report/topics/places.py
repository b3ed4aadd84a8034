"""People's places, and what they do to accuracy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.plotting import style
from mobpred.report.topics.protocol import Topic, for_want_of_stops
from mobpred.report.words import over_people, percent
from mobpred.summaries.tables import Tables, correlation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FACTORS = {"places": "Places", "stops": "Visits", "days": "Days"}
BY_RADIUS = {
    "places": "Places",
    "visited_once": "Places visited once",
    "exploration_rate": "Visits to a new place",
    "bound_song": "Next-place bound (song)",
    "toploc": "Toploc accuracy",
    "markov": "Markov accuracy",
}


def exploring(results: Tables) -> Figure:
    places = results.of_movers("places")
    figure, (once, rate, weekly, total) = style.panels(2, 2, width=2.9, height=2.3)
    style.histogram(once, places["visited_once"], "(A) Places visited once", "Share of places")
    style.histogram(
        rate, places["exploration_rate"], "(B) Visits to a new place", "Share of visits"
    )
    new = style.while_half_last(
        results.of_movers("new_places").pivot(index="user", columns="week", values="new_places")
    )
    for panel, values, title in [
        (weekly, new, "(C) New places"),
        (total, new.cumsum(axis=1), "(D) Places so far"),
    ]:
        if values.empty:
            style.say(panel, "Nobody has a whole week.")
            continue
        _mean_and_quartiles(panel, values)
        panel.set(title=title, xlabel="Week", ylabel="Places", ylim=(0, None))
        panel.locator_params("x", integer=True)
    return figure


def accuracy_factors(results: Tables) -> Figure:
    scores, model = results.scores("next_place"), _factor_model(results)
    rows = results.of_movers("places").join(scores.reindex(columns=[model]), on="user")
    figure, axes = style.panels(3, share_y=True)
    for panel, (column, label) in zip(axes, FACTORS.items(), strict=True):
        dots, r = style.thinned(rows), correlation(rows[column], rows[model])
        panel.scatter(dots[column], dots[model], s=12, color=style.colour_of(model), alpha=0.8)
        panel.set(xlabel=label, title="" if np.isnan(r) else f"r = {r:.2f}")
    axes[0].set_ylabel(f"Accuracy of {model}")
    style.in_percent(axes[0].yaxis)
    return figure


def _factor_model(results: Tables) -> str:
    return "location+weekhour" if "location+weekhour" in results.scores("next_place") else "markov"


def radii(results: Tables) -> Figure:
    figure, axes = style.panels(3, 2, height=2.3)
    rows = results.of_movers("radii")
    for panel, (column, title) in zip(axes, BY_RADIUS.items(), strict=True):
        values = rows.pivot(index="user", columns="place_m", values=column)
        _mean_and_quartiles(panel, values, style.MODEL_COLOURS.get(column, style.BLUE))
        panel.axvline(results.settings.place_m, color=style.GREY, linestyle=":")
        panel.set(
            title=title,
            xlabel="Radius of a place (m)",
            xscale="log",
            ylim=(0, None if column == "places" else 1),
        )
        panel.set_xticks(values.columns, map(str, values.columns))
        panel.minorticks_off()
    style.in_percent(*(panel.yaxis for panel in axes[1:]))
    return figure


def _mean_and_quartiles(axes: Axes, values: pd.DataFrame, colour: str = style.BLUE) -> None:
    low, high = values.quantile(0.25), values.quantile(0.75)
    axes.fill_between(values.columns, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(values.mean(), marker="o", ms=3, color=colour)


def _findings(results: Tables) -> Iterator[str]:
    places = results.of_movers("places")
    yield (
        f"{percent(places['exploration_rate'].mean())} of visits are a person's first to that place, "
        f"and {percent(places['visited_once'].mean())} of places are visited only once, "
        f"{over_people(len(places))}. No model of a person's own past can name a place that they have "
        "never been to, so such exploration limits every predictor here."
    )


def _nobody_moves(results: Tables) -> str | None:
    return for_want_of_stops(results) if results.of_movers("places").empty else None


def _without_radius(results: Tables) -> str | None:
    has_ids = results.has("places") and not results.has("radii")
    return "the location ids are the places, and have no radius" if has_ids else None


TOPICS = {
    "places": Topic(
        "Places and exploration",
        ("places", "visited_once"),
        {
            exploring: "How people explore (as in Cuttone et al., Fig. 6 A to D). A and B count "
            "people. In C and D the line is the mean and the band holds the middle half of the "
            "people, for as long as at least half of them have data.",
            accuracy_factors: "Each dot is a person: their accuracy on the next place, against their "
            "number of places, visits and days. r is the correlation, which runs from −1 to 1.",
        },
        ruled_out=_nobody_moves,
        part="cuttone",
        drawn_from={
            "exploring": ("places", "new_places"),
            "accuracy_factors": ("places", "accuracy"),
        },
        withheld=lambda results, name: (
            "a correlation needs at least three people"
            if name == "accuracy_factors" and len(results.of_movers("places")) < 3
            else None
        ),
        findings=_findings,
        models=lambda results: [_factor_model(results)],
    ),
    "radii": Topic(
        "Other sizes of place",
        ("radii", "visited_once"),
        {
            radii: "How the results change if a place is taken to be smaller or larger. The line is "
            "the mean, the band holds the middle half of the people, and the dotted line marks the "
            "radius that the rest of this page uses.",
        },
        ruled_out=lambda results: _without_radius(results) or _nobody_moves(results),
        models=lambda results: ["toploc", "markov"],
        part="cuttone",
    ),
}
