"""The scorecard in words."""

from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from mobpred.report.words import joined
from mobpred.summaries.claims import claims
from mobpred.summaries.tables import Tables

BASES = {
    "reproduction": "This study uses the paper's own data set.",
    "replication on other data": "This study uses other data than the paper did, so a gap can be a "
    "real difference between the people.",
    "synthetic data": "These people are invented, so the verdicts say nothing about the paper.",
}
PEAKS = " Its accuracies and bounds are mostly the peaks of histograms, and ours are means."


class Scorecard(NamedTuple):
    paper: str
    tally: str
    basis: str
    rows: list[dict[str, str]]


def scorecards(results: Tables) -> list[Scorecard]:
    """The claims are worked out afresh, as older folders hold them without their sources."""
    cards = []
    for (paper, basis), rows in results.once(claims).groupby(["paper", "basis"], sort=False):
        verdicts = (f"{n} {verdict}" for verdict, n in Counter(rows["verdict"]).most_common())
        tally = f"Of {len(rows)} claims of {paper} ({basis}): {joined(verdicts)}."
        said = BASES[basis] + PEAKS * paper.startswith("Cuttone")
        cards.append(Scorecard(paper, tally, said, list(map(_in_words, rows.to_dict("records")))))
    return cards


def _in_words(claim: dict[str, Any]) -> dict[str, str]:
    is_tested, unit = pd.notna(claim["ours"]), claim["unit"]
    relation = "" if claim["relation"] == "about" else f"{claim['relation']} "
    return {
        "Claim": claim["claim"],
        "Stated in": claim["stated_in"],
        "Paper": relation + _value(claim["published"], unit, "g"),
        "This study": _value(claim["ours"], unit, ".2f") if is_tested else "",
        "People": f"{claim['people_counted']:,}" if is_tested else "",
        "Gap": _gap(claim["gap"], unit) if is_tested else "",
        "Verdict": claim["verdict"],
    }


def _value(value: float, unit: str, digits: str) -> str:
    if unit == "correlation":
        return f"{value:.3f}"
    if unit == "count":
        return f"{round(value, 1):g}"
    return f"{100 * value:{digits}}{'%' if unit == 'share' else ' points'}"


def _gap(gap: float, unit: str) -> str:
    size = _value(abs(gap), "difference" if unit == "share" else unit, ".2f")
    return f"{size} {'higher' if gap > 0 else 'lower'}" if gap else "none"
