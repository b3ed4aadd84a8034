"""Whether groups of people differ."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from mobpred.plotting import style
from mobpred.report.topics.answer import MEASURES, QUESTIONS
from mobpred.report.topics.protocol import Listing, Topic
from mobpred.report.words import (
    EFFECT_SIZE,
    counted,
    joined,
    people_text,
    percent,
    points,
    verdict,
)
from mobpred.summaries.groups import MAX_GROUPS, MIN_PEOPLE
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DRAWN, MAX_SAID = 24, 6
NO_GROUPS = f"from two to {MAX_GROUPS} groups, with at least {MIN_PEOPLE} people on each side"


def groups(results: Tables) -> Figure:
    questions = [
        (name, own.head(MAX_DRAWN)) for name, own in _main(results).groupby("question", sort=False)
    ]
    most = max(len(rows) for _, rows in questions)
    figure, axes = style.panels(1, len(questions), width=6.2, height=1 + 0.36 * most)
    for panel, (question, rows) in zip(axes, questions, strict=True):
        rows.index = rows["attribute"] + ": " + rows["group"] + " against " + rows["against"]
        style.dots(panel, *(100 * rows[name] for name in ("difference", "low", "high")))
        panel.axvline(0, color=style.GREY, lw=0.8)
        panel.set_title(f"{QUESTIONS[question]}: {MEASURES[rows['measure'].iloc[0]][0].lower()}")
    axes[-1].set_xlabel("Difference (points)")
    return figure


def _contrasts(results: Tables) -> pd.DataFrame:
    return results["groups"].dropna(subset="group").astype({"question": "str", "measure": "str"})


def _main(results: Tables) -> pd.DataFrame:
    """For each question, the measure that follows the trivial guess: our model, if it ran."""
    rows = _contrasts(results)
    return rows[
        rows["measure"]
        == rows.groupby("question")["measure"].transform(lambda each: each.unique()[:2][-1])
    ]


def _findings(results: Tables) -> Iterator[str]:
    rows = _main(results)
    for row in rows.head(MAX_SAID).itertuples():
        yield (
            f"{QUESTIONS[row.question]}, by `{row.attribute}`: {MEASURES[row.measure][0].lower()} "
            f"gets {percent(row.mean)} for “{row.group}” ({people_text(int(row.users))}) and "
            f"{percent(row.mean_against)} for “{row.against}” "
            f"({people_text(int(row.users_against))}). The difference is "
            f"{points(row.difference, row.low, row.high)}. {verdict(0.0 if row.low > 0 or row.high < 0 else 1.0)}"
        )
    yield (
        f"With no true difference, about one interval in 20 excludes zero, and this section has "
        f"{counted(len(_contrasts(results)), 'interval')}. A group with more data also scores "
        "higher, as a model has more to learn from."
    )
    if unknown := results["groups"]["users_unknown"].max():
        yield f"A comparison leaves out those who lack its attribute: up to {people_text(unknown)}."
    if unused := set(results["groups"]["attribute"]) - set(rows["attribute"]):
        yield (
            f"Not compared: {joined(f'`{name}`' for name in sorted(unused))}. An attribute needs "
            f"{NO_GROUPS}."
        )


def _listings(results: Tables) -> Iterator[Listing]:
    rows = _contrasts(results)
    table = {
        "Question": rows["question"].map(QUESTIONS),
        "Measure": rows["measure"].map(lambda name: MEASURES[name][0]),
        "Attribute": rows["attribute"],
        "Groups": rows["group"] + " against " + rows["against"],
        "Difference": list(map(points, rows["difference"], rows["low"], rows["high"])),
        "Effect size": rows["effect_size"].round(2),
    }
    yield Listing("Differences between groups", pd.DataFrame(table))


TOPICS = {
    "groups": Topic(
        "Whether groups differ",
        ("groups", "difference"),
        {
            groups: (
                f"Differences between groups' means, with 95% intervals. At most {MAX_DRAWN} are "
                "drawn for a question."
            )
        },
        why_empty=lambda _: f"no attribute gives {NO_GROUPS}",
        not_run="the setting `groups` names no table of people's attributes",
        findings=_findings,
        listings=_listings,
        terms={"effect size": EFFECT_SIZE},
        methods=lambda _: [
            "Groups were compared by the means of their people's scores, with Welch's 95% "
            "intervals and Cohen's d. A numeric attribute with many values was cut at its "
            "median. No correction was made for the number of comparisons."
        ],
    )
}
