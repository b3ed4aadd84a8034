"""Who and what was left out, as tables."""

from collections.abc import Iterator

import pandas as pd

from mobpred.analyses.people import TOO_MANY_STOPS
from mobpred.core.notes import UNIT_OF_KIND
from mobpred.report.sections import not_shown
from mobpred.report.topics.heatmaps import STATUSES
from mobpred.report.topics.protocol import Listing
from mobpred.report.words import counted
from mobpred.summaries.tables import Tables


def omissions(results: Tables) -> Iterator[Listing]:
    people = results["people"].assign(reason=reasons_of(results))
    counts = people[["reason", "remedy"]].dropna(subset="reason").fillna("").value_counts()
    titles = ["Reason", "Settings that would admit them", "People"]
    yield Listing(
        "People who lack a prediction result", counts.reset_index().set_axis(titles, axis=1)
    )
    notes = results["notes"]
    amounts = [
        counted(n, UNIT_OF_KIND[kind])
        for kind, n in zip(notes["kind"], notes["count"], strict=True)
    ]
    yield Listing(
        "What reading the input found",
        pd.DataFrame({"What": notes["kind"], "Detail": notes["note"], "Amount": amounts}),
    )
    if results.has("bounds"):
        counts = results.first_sampling("bounds")["status"].astype("str").value_counts()
        yield Listing(
            "Each combination of person, cell size and time step on the grid of bounds",
            pd.DataFrame(
                {
                    "Status in bounds.csv": "`" + counts.index + "`",
                    "Meaning": counts.index.map(STATUSES),
                    "Combinations": counts.to_numpy(),
                }
            ),
        )
    yield Listing("Sections and figures that this page lacks", not_shown(results))


def reasons_of(results: Tables) -> pd.Series:
    """Why each person lacks a result, of those that were asked for."""
    reasons = results["people"]["reason"]
    is_asked = (reasons != TOO_MANY_STOPS) | ("regression" in results.settings.analyses)
    return reasons.where(is_asked & ("accuracy" in results))
