"""How far ahead people can be foreseen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from mobpred.analyses.horizons import CASES, LEAST_CASES
from mobpred.plotting import style
from mobpred.report.topics.protocol import Topic
from mobpred.report.words import over_people, percent
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODELS = {
    "best": ("Our model", "o"),
    "usual": ("The usual place for that time", "s"),
    "stationary": ("No move", "^"),
}
UNITS = {"week": 10_080, "day": 1440, "hour": 60, "minute": 1}


def _common(results: Tables) -> pd.DataFrame:
    """The horizons that at least half of the people have."""
    rows = results["horizons"]
    return rows[rows["users"] >= rows["users"].max() / 2]


def _length(minutes: int) -> str:
    count, unit = next((minutes // size, u) for u, size in UNITS.items() if minutes % size == 0)
    return f"{count} {unit}{'' if count == 1 else 's'}"


def horizons(results: Tables) -> Figure:
    rows, (figure, (axes,)) = _common(results), style.panels(1, width=5, height=3)
    for model, (label, marker) in MODELS.items():
        own, colour = rows[rows["model"] == model], style.colour_of(model)
        axes.plot(own["minutes"], own["accuracy"], marker=marker, ms=4, color=colour, label=label)
        axes.fill_between(own["minutes"], own["low"], own["high"], color=colour, alpha=0.15, lw=0)
    axes.set(xscale="log", ylim=(0, 1.02), xlabel="How far ahead", ylabel="First guess is right")
    ticks = rows["minutes"].unique()
    axes.set_xticks(ticks, [_length(minutes).replace(" ", "\n") for minutes in ticks])
    axes.set_xticks([], minor=True)
    axes.legend(fontsize=style.SMALL)
    style.in_percent(axes.yaxis)
    return figure


def _findings(results: Tables) -> Iterator[str]:
    rows = _common(results)
    scores = rows.pivot(index="minutes", columns="model", values="accuracy")
    simple = scores[["stationary", "usual"]].max(axis=1)
    far = scores.index[-1]
    whose = over_people(rows.loc[rows["minutes"] == far, "users"].max())
    text = (
        f"Guessing where a person will be at a given time, {_length(far)} ahead, our model is right "
        f"{percent(scores.at[far, 'best'])} of the time, {whose}. The better of “no move” and the "
        f"usual place for that time gets {percent(simple[far])}."
    )
    if far > (near := UNITS["hour"]) and near in scores.index:
        text += f" An hour ahead, they get {percent(scores.at[near, 'best'])} and {percent(simple[near])}."
    yield text


def _methods(results: Tables) -> Iterator[str]:
    yield (
        f"At each horizon beyond one time step, up to {CASES} of each person's later time steps (or "
        "check-ins) were predicted from those at least that much earlier. A person counted at a "
        f"horizon if they had {LEAST_CASES} in all, and their data spanned twice as long."
    )


TOPICS = {
    "horizons": Topic(
        "How far ahead",
        ("horizons", "accuracy"),
        {
            horizons: "How often the cell is guessed right, by how long before the guess is made. "
            "For stays and check-ins it is the place. Bands are 95% intervals over people."
        },
        why_empty=lambda _: f"nobody has {LEAST_CASES} time steps or check-ins to guess",
        findings=_findings,
        terms={"horizon": "A horizon is how long before its target a guess is made."},
        methods=_methods,
    )
}
