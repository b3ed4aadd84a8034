"""The field's usual measures, how reliable they are, and how they run from week to week."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.analyses.measures import ADJUSTED
from mobpred.plotting import style
from mobpred.report.topics.protocol import Listing, Topic
from mobpred.report.words import counted, joined, people_text
from mobpred.summaries.intervals import mean_interval
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_PEOPLE, LEAST_RELIABILITY = 10, 0.7
MEANINGS = {  # with the format of its values
    "home_share": ("Time at home", "{:.1%}"),
    "radius_of_gyration_m": ("Radius of gyration", "{:,.0f} m"),
    "km_per_day": ("Distance a day", "{:,.1f} km"),
    "places": ("Places", "{:,.0f}"),
    "new_places_per_week": ("New places a week", "{:.1f}"),
    "place_entropy_bits": ("Spread over places", "{:.2f} bits"),
    "accounted": ("Time accounted for", "{:.1%}"),
    "next_place": ("Accuracy on the next place", ""),  # the answer has these
    "next_cell": ("Accuracy on the next cell", ""),
}


def weekly(results: Tables) -> Figure:
    shown = {
        name: weeks for name in (ADJUSTED, "home_share") if (weeks := _by_week(results, name)).size
    }
    figure, axes = style.panels(1, max(1, len(shown)), height=2.1)
    for panel, (name, weeks) in zip(axes, shown.items(), strict=False):
        mean, low, high = np.transpose([mean_interval(own.dropna()) for _, own in weeks.items()])
        colour = style.colour_of("best") if name == ADJUSTED else style.BLUE
        panel.fill_between(
            weeks.columns, low.clip(0), high.clip(0, 1), color=colour, alpha=0.2, lw=0
        )
        panel.plot(weeks.columns, mean, "o-", ms=3, color=colour, label="Learning taken out")
        if name == ADJUSTED:
            raw = _by_week(results, "next_place").mean()
            panel.plot(raw, ":", color=colour, label="As scored")
            panel.legend(fontsize=style.SMALL)
        panel.set(title=MEANINGS[name.removesuffix("_adjusted")][0], xlabel="Week of the record")
        panel.locator_params("x", integer=True)
        style.in_percent(panel.yaxis)
    return figure


def _by_week(results: Tables, name: str) -> pd.DataFrame:
    """People × weeks. Everyone is moved to one level, so that dropping out makes no trend."""
    weeks = results["weekly"].pivot(index="user", columns="week", values=name).dropna(how="all")
    weeks = style.while_half_last(weeks).dropna(axis=1, how="all")
    own = weeks.mean(axis=1)
    return weeks.sub(own - own.mean(), axis=0)


def _ruled_out(results: Tables) -> str | None:
    has_weeks = any(_by_week(results, name).shape[1] > 1 for name in (ADJUSTED, "home_share"))
    return None if has_weeks else "most people have under two weeks of visits"


def _reliabilities(results: Tables) -> pd.Series:
    rows = results["agreement"].astype({"measure": "str"}).set_index("measure")
    return rows["reliability"].where(rows["users"] >= LEAST_PEOPLE).reindex(list(MEANINGS))


def _findings(results: Tables) -> Iterator[str]:
    rows = results["weekly"]
    yield (
        "`measures.csv` has one row for each person, with their predictability beside the usual "
        f"measures of movement. `weekly.csv` has the same for {counted(len(rows), 'week')} of "
        f"{people_text(rows['user'].nunique())}."
    )
    reliability = _reliabilities(results)
    if reliability.isna().all():
        yield f"To tell how reliable the measures are, {LEAST_PEOPLE} people need two weeks each."
    elif len(weak := reliability.index[reliability < LEAST_RELIABILITY]):
        yield (
            f"Reliability is under {LEAST_RELIABILITY} for {joined(f'`{name}`' for name in weak)}. "
            "Much of the difference between people is then noise, which weakens any correlation."
        )


def _listings(results: Tables) -> Iterator[Listing]:
    medians = results["measures"][list(MEANINGS)].median().dropna()
    table = {
        "Measure": [f"{MEANINGS[name][0]}, `{name}`" for name in medians.index],
        "Median": [MEANINGS[name][1].format(value) for name, value in medians.items()],
        "Reliability": _reliabilities(results)[medians.index]
        .map("{:.2f}".format, na_action="ignore")
        .array,
    }
    yield Listing("The measures", pd.DataFrame(table).dropna(axis=1, how="all"))


TOPICS = {
    "measures": Topic(
        "Measures, week by week",
        ("weekly", "places"),
        {
            weekly: "Means over people, for as long as half of them have data. With several people, "
            "a band gives the 95% interval for how that week differs from their usual one."
        },
        ruled_out=_ruled_out,
        findings=_findings,
        listings=_listings,
        terms={
            "home": "The place where a person spends most time between midnight and 6:00.",
            "radius of gyration": "How far a person's places typically lie from their centre, "
            "weighted by the time spent at each.",
            "reliability": "How far odd and even weeks put people in the same order, from 0 (not "
            "at all) to 1 (exactly).",
        },
        methods=lambda _: [
            "Measures of movement were taken from each person's visits, in all and by week. Home was "
            "the place with the most time between midnight and 6:00. The radius of gyration and the "
            "entropy over places weighted places by time, or for check-ins by visits. Weekly accuracy "
            "was corrected by a learning curve, fitted to each hit less the person's mean on the same "
            "move. Reliability was Spearman's correlation between odd and even weeks, with the "
            "Spearman-Brown correction."
        ],
    )
}
