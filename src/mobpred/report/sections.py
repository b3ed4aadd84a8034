"""The topics that the report shows, in its order, and those that it leaves out."""

from typing import NamedTuple

import pandas as pd

from mobpred.report.topics import ALL_TOPICS
from mobpred.report.topics.protocol import Topic
from mobpred.summaries.tables import Tables

NOT_DRAWN = "the setting `figures` leaves it out, and `mobpred draw` makes it"


class Part(NamedTuple):
    title: str
    short_title: str
    introduction: str


PARTS = {
    "questions": Part("Further questions", "", ""),
    "cuttone": Part(
        "Predicting places and cells, after Cuttone et al.",
        "Predictors",
        "Cuttone et al. (2018) asked how well simple models predict where people go, and what holds "
        "them back. This part repeats their figures on this study's data. Every prediction is online.",
    ),
    "smith": Part(
        "Limits on prediction, after Smith et al.",
        "Bounds",
        "Smith et al. (2014) asked how well any predictor could do, given how random a person's "
        "movement looks. They turned its entropy into a Fano bound, at many resolutions. This part "
        "repeats their figures on this study's data. Its cells and people need not be those of the "
        "answer at the top of the page.",
    ),
    "checks": Part(
        "Checking the bounds",
        "Checks",
        "Neither paper has these figures. They show how far a Fano bound can be trusted.",
    ),
}

# For the list of contents, which must fit on a phone. Any other topic goes by its title.
SHORT_TITLES = {
    "comparison": "Models",
    "information": "Extra clues",
    "groups": "Groups",
    "trends": "Correlations",
    "periods": "Periods",
    "horizons": "Looking ahead",
    "week": "Time of week",
    "measures": "Measures",
    "prediction": "Next place",
    "cells": "Next cell",
    "learning": "Learning",
    "places": "Exploration",
    "radii": "Sizes of place",
    "models": "Features",
    "heatmaps": "Heatmaps",
    "bounds": "Entropy",
    "estimates": "Ceiling",
    "achieved": "Achieved",
    "samplings": "Samplings",
}


class Section(NamedTuple):
    name: str
    topic: Topic
    captions: dict[str, str]  # of the figures that are shown, by name
    findings: list[str]


def sections(results: Tables) -> list[Section]:
    found = []
    for name, topic in _titled().items():
        if topic.obstacle(results) is None:
            captions = {
                draw.__name__: caption
                for draw, caption in topic.captions.items()
                if not topic.withheld(results, draw.__name__)
            }
            if captions or not topic.captions:
                drawn = {each: captions[each] for each in topic.wanted(results) if each in captions}
                findings = list(topic.findings(results))
                found += [Section(name, topic, drawn, findings)] * bool(drawn or findings)
    return sorted(found, key=lambda section: list(PARTS).index(section.topic.part))


def not_shown(results: Tables) -> pd.DataFrame:
    """The sections and figures that the report lacks, gathered by reason."""
    shown, lacking = {each.name: each for each in results.once(sections)}, []
    for name, topic in _titled().items():
        if name in shown:
            withheld = [figure for figure in topic.figures if figure not in shown[name].captions]
            lacking += [
                (f"`{each}`", topic.withheld(results, each) or NOT_DRAWN) for each in withheld
            ]
        else:
            reason = topic.obstacle(results) or topic.withheld(results, next(iter(topic.figures)))
            lacking.append((topic.title, reason or NOT_DRAWN))
    rows = pd.DataFrame(lacking, columns=["Not shown", "Reason"])
    return rows.groupby("Reason", sort=False).agg("; ".join).reset_index()[list(rows)]


def _titled() -> dict[str, Topic]:
    return {name: t for name, t in ALL_TOPICS.items() if t.title and t.target == "study"}
