"""Whether groups of people differ, and how predictability runs with a number."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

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
from mobpred.summaries.chance import LEVEL
from mobpred.summaries.groups import MAX_GROUPS, MIN_PEOPLE, main_measure
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DRAWN, MAX_PLOTTED, MAX_SAID, MAX_IN_SHORT = 24, 6, 6, 2
NOTABLE_CORRECTION = 0.01
NO_GROUPS = f"from two to {MAX_GROUPS} groups, with at least {MIN_PEOPLE} people on each side"
NO_TABLE = "the setting `groups` names no table of people's attributes"
CORRELATION = ["correlation", "correlation_low", "correlation_high"]


def groups(results: Tables) -> Figure:
    rows = _main(results).groupby("question").head(MAX_DRAWN).sort_index()
    kinds = list(rows.groupby(["is_number", "question"], sort=False))
    heights = [2.2 + len(own) for _, own in kinds]
    figure, axes = style.panels(1, len(kinds), height=0.36 * sum(heights) / len(kinds))
    axes[0].get_gridspec().set_height_ratios([len(own) for _, own in kinds])  # type: ignore[union-attr]
    for panel, ((is_number, question), own) in zip(axes, kinds, strict=True):
        ends = own[CORRELATION] if is_number else 100 * own[["difference", "low", "high"]]
        ends.index = own["attribute"] if is_number else own["attribute"] + ": " + _pair(own)
        measure = own["measure"].iloc[0]
        style.dots(panel, *(ends[name] for name in ends), colours=MEASURES[measure][1], letters=22)
        panel.axvline(0, color=style.GREY, lw=0.8)
        panel.set_title(f"{QUESTIONS[question]}: {MEASURES[measure][0].lower()}", loc="right")
        panel.set_xlabel("Rank correlation" if is_number else "Difference (points)")
    return figure


def trends(results: Tables) -> Figure:
    plotted = _main(results).merge(results["trends"][["question", "attribute"]].drop_duplicates())
    bands = results["trends"].groupby(["question", "attribute"])
    figure, axes = style.panels(1, len(plotted := plotted[:MAX_PLOTTED]), height=1.9)
    for panel, row in zip(axes, plotted.itertuples(), strict=True):
        own, (label, colour) = bands.get_group((row.question, row.attribute)), MEASURES[row.measure]
        has_values = own["value"].notna().all() and own["value"].is_unique
        at = own["value"] if has_values else own["band"]
        panel.vlines(at, own["low"], own["high"], color=style.ink(), lw=1)
        panel.plot(at, own["mean"], "o-", ms=4, color=colour)
        panel.set_xlabel(
            row.attribute + " (bands, from low to high)" * (not has_values), parse_math=False
        )
        r = "" if pd.isna(row.correlation) else f", rank correlation {row.correlation:+.2f}"
        panel.set(title=QUESTIONS[row.question] + r, ylabel=label)
        panel.locator_params("x", integer=not has_values)
        style.in_percent(panel.yaxis)
    return figure


def _contrasts(results: Tables) -> pd.DataFrame:
    rows = results["groups"].dropna(subset="group").astype({"question": "str", "measure": "str"})
    return rows.assign(is_number=rows["correlation"].notna())


def _main(results: Tables) -> pd.DataFrame:
    """Those that get a verdict, the least like chance first."""
    rows = _contrasts(results)
    main = rows.groupby("question")["measure"].transform(lambda each: main_measure(each.unique()))
    low, high = (rows[f"correlation_{end}"].fillna(rows[end]) for end in ("low", "high"))
    doubt = (high - low) / (high + low).abs()  # Holm's method ties many at 1
    return rows.assign(doubt=doubt)[rows["measure"] == main].sort_values(
        ["p_holm", "doubt"], kind="stable"
    )


def _pair(rows: pd.DataFrame) -> pd.Series:
    return rows["group"] + " against " + rows["against"]


def _is_older(results: Tables) -> bool:
    return bool(results["groups"]["p_holm"].isna().all() and results["groups"]["low"].notna().any())


def _findings(results: Tables) -> Iterator[str]:
    rows = _main(results)
    if _is_older(results):
        yield (
            "An earlier version compared these groups. It allowed neither for people's amounts of "
            "data nor for the number of comparisons, so run the study again for verdicts."
        )
        yield from map(_in_words, rows[:MAX_SAID].itertuples())
    else:
        yield _in_short(rows)
        for row in rows[:MAX_SAID].itertuples():
            judged = verdict(row.p_holm, rows["p_holm"].count()) if pd.notna(row.difference) else ""
            yield f"{_in_words(row)} {_estimate(row)} {judged}".strip()
        yield (
            "Where people's amounts of data vary, the differences and correlations allow for that, "
            "while the groups' means are as they stand. An interval is for its comparison alone. "
            "Among many, some exclude zero by chance, so go by the verdicts."
        )
    if unknown := results["groups"]["users_unknown"].max():
        yield f"A comparison leaves out those who lack its attribute: up to {people_text(unknown)}."
    if unused := set(results["groups"]["attribute"]) - set(rows["attribute"]):
        yield (
            f"Not compared: {joined(f'`{name}`' for name in sorted(unused))}. An attribute needs "
            f"{NO_GROUPS}."
        )


def _in_short(rows: pd.DataFrame) -> str:
    found, count = rows[rows["p_holm"] < LEVEL], rows["p_holm"].count()
    if not count:
        return f"{_fairly(next(rows.itertuples()))} The data cannot tell that from chance."
    if found.empty:
        names = rows.sort_index()["attribute"].unique()
        by = (
            joined(f"`{name}`" for name in names)
            if len(names) <= MAX_SAID
            else f"all {len(names)} attributes"
        )
        first = rows.sort_index().sort_values("is_number", kind="stable")  # groups before numbers
        return f"Every difference by {by} could be chance. {_fairly(next(first.itertuples()))}"
    said = " ".join(map(_fairly, found[:MAX_IN_SHORT].itertuples()))
    verb = "shows" if len(found) == 1 else "show"
    tally = f"Of {counted(count, 'comparison')}, {len(found):,} {verb}"
    return f"{said} {tally} more than chance would usually give."


def _fairly(row: Any) -> str:
    """With the corrected difference too, if the groups' means alone would mislead."""
    is_plain = (
        row.is_number or abs(row.mean - row.mean_against - row.difference) < NOTABLE_CORRECTION
    )
    return _in_words(row) if is_plain else f"{_in_words(row)} {_estimate(row)}"


def _in_words(row: Any) -> str:
    lead = f"On the {QUESTIONS[row.question].lower()}, {MEASURES[row.measure][0].lower()}"
    if row.is_number:
        way = "better" if row.correlation > 0 else "worse"
        trend = f"does {way} as `{row.attribute}` rises"
        trend = trend if row.p_holm < LEVEL else f"shows no clear trend with `{row.attribute}`"
        whose = people_text(int(row.users + row.users_against))
        return f"{lead} {trend} (rank correlation {row.correlation:+.2f}, {whose})."
    return (
        f"{lead} gets {percent(row.mean)} where `{row.attribute}` is “{row.group}” "
        f"({people_text(int(row.users))}), and {percent(row.mean_against)} for “{row.against}” "
        f"({int(row.users_against):,})."
    )


def _estimate(row: Any) -> str:
    if row.is_number:
        return f"Its 95% interval is {row.correlation_low:+.2f} to {row.correlation_high:+.2f}."
    if pd.isna(row.difference):
        return "Each group has its own amount of data, so the two cannot be told apart."
    return f"With equal data, the difference is {points(row.difference, row.low, row.high)}."


def _listings(results: Tables) -> Iterator[Listing]:
    rows = _contrasts(results)
    table = pd.DataFrame(
        {
            "Question": rows["question"].map(QUESTIONS),
            "Measure": rows["measure"].map(lambda name: MEASURES[name][0]),
            "Attribute": rows["attribute"],
        }
    )
    differences = {
        "Groups": _pair(rows),
        "Difference": list(map(points, rows["difference"], rows["low"], rows["high"])),
        "Effect size": rows["effect_size"].round(2),
    }
    is_told = ~rows["is_number"] & rows["difference"].notna()
    yield Listing("Differences between groups", table.assign(**differences)[is_told])
    ends = ["{:+.2f} ({:+.2f} to {:+.2f})".format(*each) for each in rows[CORRELATION].to_numpy()]
    correlations = table.assign(**{"Rank correlation, with its 95% interval": ends})
    yield Listing("Correlations with numbers", correlations[rows["is_number"]])


def _methods(results: Tables) -> Iterator[str]:
    if _is_older(results):
        yield (
            "Groups were compared by the means of their people's scores, with Welch's 95% "
            "intervals and Cohen's d. A numeric attribute with many values was cut at its "
            "median. No correction was made for the number of comparisons."
        )
        return
    numbers = " A numeric attribute was related to the scores by Spearman's correlation."
    yield (
        "Groups were compared by a regression of their people's scores, with 95% intervals from "
        f"the larger of the usual and the robust (HC2) standard error."
        f"{numbers * bool(_contrasts(results)['is_number'].any())} Where the days of data "
        "varied among people by over 10%, their logarithm was held fixed. Verdicts allowed for the "
        "number of comparisons, by Holm's method."
    )


TOPICS = {
    "groups": Topic(
        "Whether groups differ",
        ("groups", "mean"),
        {
            groups: f"Each comparison, with its 95% interval. At most {MAX_DRAWN} are drawn for a question."
        },
        why_empty=lambda _: f"no attribute gives {NO_GROUPS}",
        not_run=NO_TABLE,
        findings=_findings,
        listings=_listings,
        terms={
            "effect size": EFFECT_SIZE,
            "rank correlation": "How far two numbers put people in the same order: 1 is the same "
            "order, 0 no relation, and −1 the reverse.",
        },
        methods=_methods,
    ),
    "trends": Topic(
        "Predictability against numbers",
        ("trends", "mean"),
        {
            trends: "People are put in bands by the number, so that nobody's own value is shown. A dot "
            "is a band's mean as it stands, and a line its 95% interval. The clearest relations come "
            f"first, and at most {MAX_PLOTTED} are drawn."
        },
        why_empty=lambda _: "no attribute is a number with many values",
        not_run="the study has no table of people's attributes, or an earlier version made it",
    ),
}
