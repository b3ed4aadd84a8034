"""When people are predictable: in the week, and in periods."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mobpred.analyses.timing import MIN_PREDICTIONS, SLOT_HOURS
from mobpred.plotting import style
from mobpred.report.topics.answer import MEASURES, QUESTIONS
from mobpred.report.topics.protocol import Listing, Topic
from mobpred.report.words import EFFECT_SIZE, over_people, percent, points, verdict
from mobpred.summaries.chance import LEVEL, holm, p_of
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FULL_COLOUR_POINTS = 25
LEAST_SHOWN = 0.0005  # any less would be shown as 0.0 points


def week(results: Tables) -> Figure:
    tasks = _common_slots(results)
    figure, axes = style.panels(1, len(tasks), width=5.6, height=2.6)
    hours = range(0, 24, SLOT_HOURS)
    for panel, (task, rows) in zip(axes, tasks.items(), strict=True):
        gaps = 100 * rows.pivot(index="weekday", columns="hour", values="difference").reindex(
            range(7), columns=hours
        )
        mesh = panel.pcolormesh(
            gaps, cmap="RdBu", vmin=-FULL_COLOUR_POINTS, vmax=FULL_COLOUR_POINTS
        )
        for row in rows.itertuples():
            look: dict[str, Any] = {
                "color": "white"
                if abs(100 * row.difference) > 0.65 * FULL_COLOUR_POINTS
                else "black",
                "weight": "bold" if row.low > 0 or row.high < 0 else "normal",
            }
            at = row.hour / SLOT_HOURS + 0.5, row.weekday + 0.5
            panel.text(
                *at,
                f"{row.accuracy:.0%}",
                ha="center",
                va="center",
                size=style.SMALL,
                in_layout=False,
                **look,
            )
        panel.set_xticks(range(len(hours) + 1), map(str, [*hours, 24]))
        panel.set_yticks(np.arange(7) + 0.5, [day[:3] for day in DAYS])
        panel.set(title=QUESTIONS[task], xlabel=f"Hour, in {_zone(results)}", ylim=(7, 0))
        panel.tick_params(axis="y", length=0)
        figure.colorbar(mesh, label="Points above the usual", extend="both")
    return figure


def periods(results: Tables) -> Figure:
    rows = _named_periods(results)
    pairs = list(rows.groupby("compared", sort=False))
    figure, axes = style.panels(1, len(pairs), height=0.8 + 0.32 * len(rows) / len(pairs))
    for panel, (compared, own) in zip(axes, pairs, strict=True):
        own.index = own["task"] + ", " + own["label"].str.lower()
        colours = list(map(style.colour_of, own["model"]))
        style.dots(
            panel, *(100 * own[name] for name in ("difference", "low", "high")), colours=colours
        )
        panel.axvline(0, color=style.GREY, lw=0.8)
        panel.set_title(compared, loc="right")
    axes[-1].set_xlabel("Difference (points),\nwith learning taken out")
    return figure


def _zone(results: Tables) -> str:
    zones = results["people"].query("has_prediction")["timezone"].unique()
    return f"the time zone {zones[0]}" if len(zones) == 1 else "each person's own time zone"


def _common_slots(results: Tables) -> dict[str, pd.DataFrame]:
    """By task, the slots that at least half of the people have steps in."""
    people = results["person_week"].groupby("task")["user"].nunique()
    rows = results["week"].astype({"task": "str"})
    rows = rows[rows["users"] >= rows["task"].map(people).astype(float) / 2]
    return {task: own for task in QUESTIONS if len(own := rows[rows["task"] == task])}


def _named_periods(results: Tables) -> pd.DataFrame:
    """The dates first. Only our model gets a verdict, so only it has a `p`."""
    rows = results["periods"].astype(dict.fromkeys(["task", "periods", "model"], "str"))
    rows = rows.sort_values(["periods", "task", "model"], ascending=[True, False, True])
    compared = ("From " + rows["periods"] + " on, against before").mask(
        rows["periods"] == "weekend", "Weekends, against weekdays"
    )
    p = p_of(rows["difference"], rows["high"], rows["users"])
    return rows.assign(
        task=rows["task"].map(QUESTIONS),
        label=rows["model"].map(lambda name: MEASURES[name][0]),
        compared=compared,
        p=holm(np.where(rows["model"] == "best", p, np.nan)),
    )


def _week_findings(results: Tables) -> Iterator[str]:
    for task, rows in _common_slots(results).items():
        low = rows.loc[rows["difference"].idxmin()]
        if low["difference"] > -LEAST_SHOWN:
            yield f"On the {task.replace('_', ' ')}, no time of the week is below the usual accuracy."
            continue
        yield (
            f"Our model does worst on the {task.replace('_', ' ')} on {DAYS[low['weekday']]}s "
            f"from {low['hour']}:00 to {low['hour'] + SLOT_HOURS}:00, in {_zone(results)}. It is then right "
            f"{percent(low['accuracy'])} of the time {over_people(low['users'])}. Against their "
            f"usual accuracy, and with learning taken out, that is "
            f"{points(*low[['difference', 'low', 'high']])}."
        )
    yield (
        "The worst of so many slots is partly worst by chance, so trust a stretch of low slots "
        "more than a single one. With only a few weeks of data, a low slot can also be a weekly "
        "habit that the model has not yet learned."
    )


def _period_findings(results: Tables) -> Iterator[str]:
    """The short answer, on the user's dates if there are any, and then the details."""
    rows, dates = _named_periods(results).query("model == 'best'"), results.settings.periods[1:]
    lines = [_in_short(rows[rows["periods"] == each], each) for each in dates or ["weekend"]]
    yield " ".join(
        [*lines, *["These differences have the model's learning taken out."] * bool(len(rows))]
    )
    for row in rows.itertuples():
        later, earlier = _sides(row.periods)
        yield (
            f"On the {row.task.lower()}, our model is right {percent(row.accuracy)} of the time "
            f"{later} and {percent(row.accuracy_against)} {earlier}, {over_people(row.users)}. Its "
            f"learning over time would by itself give a difference of {points(row.learning)}. With "
            f"that taken out, the difference is {points(row.difference, row.low, row.high)}. "
            f"{verdict(row.p, rows['p'].count())}"
        )
    if dates and "weekend" not in set(rows["periods"]):
        yield _in_short(rows[:0], "weekend")
    yield f"Days begin at midnight in {_zone(results)}."


def _sides(periods: str) -> tuple[str, str]:
    return (
        ("at weekends", "on weekdays") if periods == "weekend" else (f"from {periods} on", "before")
    )


def _in_short(rows: pd.DataFrame, periods: str) -> str:
    later, earlier = _sides(periods)
    if rows.empty:
        return f"Nobody has {MIN_PREDICTIONS} guesses {later} as well as {earlier}."
    changes = []
    for row in rows.itertuples():
        way = "easier" if row.difference > 0 else "harder"
        said = (
            f"is clearly {way} to predict than {earlier}"
            if row.p < LEVEL
            else "shows no clear difference"
        )
        changes.append(f"the {row.task.lower()} {said} ({points(row.difference)})")
    return f"{later.capitalize()}, {', and '.join(changes)}."


def _period_listings(results: Tables) -> Iterator[Listing]:
    rows = _named_periods(results)
    table = {
        "Question": rows["task"],
        "Predictor": rows["label"],
        "Periods": rows["compared"],
        "People": rows["users"],
        "Difference, with learning taken out": list(
            map(points, rows["difference"], rows["low"], rows["high"])
        ),
        "Effect size": rows["effect_size"].round(2),
    }
    yield Listing("Differences between periods, within each person", pd.DataFrame(table))


def _period_methods(results: Tables) -> Iterator[str]:
    kinds = set(results["periods"]["periods"])
    controls = [
        " For weekends, a smooth learning curve was fitted to each person's hits and subtracted."
        * ("weekend" in kinds),
        " For a date, we subtracted the mean difference between the same positions in six "
        "rotations of the person's sequence." * bool(kinds - {"weekend"}),
    ]
    yield (
        "To compare periods, every step was predicted from the person's whole earlier history and assigned "
        "to the local time of the predicted item. Differences were taken within each person, with 95% t "
        f"intervals over people, and corrected for the model's learning.{''.join(controls)} "
        "Verdicts on our model allowed for the number of comparisons, by Holm's method."
    )


TOPICS = {
    "periods": Topic(
        "Whether periods differ",
        ("periods", "difference"),
        {
            periods: (
                "Differences within each person, with learning taken out. Left of the line, weekends, "
                "or the days from a date on, are harder to predict. With several people, a line "
                "gives the 95% interval."
            )
        },
        why_empty=lambda _: f"nobody has {MIN_PREDICTIONS} predictions in each of two periods",
        findings=_period_findings,
        listings=_period_listings,
        terms={"effect size": EFFECT_SIZE},
        methods=_period_methods,
    ),
    "week": Topic(
        "When in the week",
        ("week", "accuracy"),
        {
            week: "Our model's accuracy by weekday and hour. Red is below people's own usual accuracy, and "
            "bold marks a difference whose 95% interval excludes zero. A slot is blank if under "
            "half of the people have steps in it."
        },
        ruled_out=lambda results: (
            None
            if _common_slots(results) or not results.has("week")
            else "no time of the week has steps from half of the people"
        ),
        findings=_week_findings,
    ),
}
