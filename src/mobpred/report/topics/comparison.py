"""Users' own models beside ours, and what information is worth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from mobpred.evaluation.splits import column_of
from mobpred.plotting import style
from mobpred.report.topics.answer import ceiling_interval_name
from mobpred.report.topics.protocol import Listing, Topic
from mobpred.report.words import (
    counted,
    interval_text,
    joined,
    over_people,
    people_text,
    percent,
    points,
    with_interval,
)
from mobpred.summaries.answer import has_old_intervals
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLES = {
    "acc_1": "First guess is right",
    "acc_5": "Among the first 5",
    "mrr": "Mean reciprocal rank",
}
NOT_ASKED = "none of the settings `models`, `split`, `known`, `task` and `context` was given"
KNOWN = {
    "arrival": "the time of arrival at the current place",
    "departure": "the time of departure from the current place",
    "next_arrival": "the time of arrival at the next place",
}
INFORMATION = {
    "clock": "The clock",
    "departure": "The time of departure",
    "next arrival": "The time of the next arrival",
}


def model_comparison(results: Tables) -> Figure:
    rows = results["comparison"].query("cases == 'all'")
    names = _best_first(results)
    headroom = results["headroom"].set_index("model").reindex(names)
    has_ceiling = headroom["ceiling"].notna().any()
    figure, axes = style.panels(2, 2, width=3.4, height=1 + 0.24 * len(names), share_y=True)
    colours = [style.MODEL_COLOURS.get(name, style.PINK) for name in names]
    for panel, (metric, title) in zip(axes, TITLES.items(), strict=False):
        own = rows[rows["metric"] == metric].set_index("model").loc[names]
        style.dots(panel, own["pooled"], own["low"], own["high"], colours=colours)
        panel.set(title=title, xlim=(0, 1))
    style.in_percent(axes[0].xaxis, axes[1].xaxis)
    if has_ceiling:
        style.dots(
            axes[3],
            *(100 * headroom[name] for name in ("gap", "gap_low", "gap_high")),
            colours=colours,
        )
        axes[3].axvline(0, color=style.GREY, lw=0.8)
        ceiling = headroom.iloc[0]
        own = interval_text(ceiling["ceiling_low"], ceiling["ceiling_high"])
        axes[3].set_title(
            f"Points below the ceiling of {percent(ceiling['ceiling'])}\n(itself uncertain: {own})"
        )
    else:
        style.say(axes[3], "Nobody has enough cases\nfor a ceiling.")
    lines = "Lines are 95% intervals over people."
    if has_ceiling and not has_old_intervals(results):
        lines += " Those of the gaps are at 90%, and include the ceiling's error."
    style.footnote(figure, f"{_setting(results)} {lines}")
    return figure


def model_histograms(results: Tables) -> Figure:
    scores = (
        results["person_scores"]
        .query("cases == 'all'")
        .pivot(index="user", columns="model", values="acc_1")
    )
    return style.histograms(scores[_best_first(results)], "First guess is right")


def reliability(results: Tables) -> Figure:
    rows = results["reliability"].query("predictions >= 20")
    figure, (axes,) = style.panels(1, width=4.8, height=4.4)
    axes.axline((0, 0), slope=1, color=style.GREY, linestyle="--", linewidth=1)
    for marker, name in zip("osD^vP*X<>", _best_first(results), strict=False):
        own = rows[rows["model"] == name]
        axes.plot(own["confidence"], own["acc_1"], marker=marker, ms=4, lw=1, label=name)
    axes.set(
        xlabel="Probability given to the first guess",
        ylabel="First guess is right",
        xlim=(0, 1),
        ylim=(0, 1),
    )
    axes.legend(loc="upper left", fontsize=style.SMALL)
    style.in_percent(axes.xaxis, axes.yaxis)
    return figure


def information(results: Tables) -> Figure:
    rows = _gains(results)
    figure, (axes,) = style.panels(1, width=6, height=0.9 + 0.3 * len(rows))
    style.dots(axes, *(100 * rows[name] for name in ("pooled", "low", "high")))
    axes.axvline(0, color=style.GREY, lw=0.8)
    axes.set_xlabel("Gain in first guesses that are right (points)")
    return figure


def _gains(results: Tables) -> pd.DataFrame:
    rows = results["information"].query("metric == 'acc_1'")
    return rows.set_axis([INFORMATION.get(name, f"The {name}") for name in rows["information"]])


def _best_first(results: Tables) -> list[str]:
    rows = results["comparison"].query("cases == 'all' and metric == 'acc_1'")
    return rows.sort_values("pooled", ascending=False, kind="stable")["model"].tolist()


def _setting(results: Tables) -> str:
    settings, row = results.settings, results["comparison"].query("cases == 'all'").iloc[0]
    if settings.split is None:
        how = "Every step was predicted online"
    elif column := column_of(settings.split):
        how = (
            f"The column “{column}” marked the test rows, and the training rows that came before "
            "each person's first test row"
        )
    elif isinstance(settings.split, float):
        how = (
            f"The earliest {100 * settings.split:g}% of the rows were for training, and the rest "
            "were scored"
        )
    else:
        how = f"The rows before {settings.split} were for training, and the rest were scored"
    cases = f"{counted(row['predictions'], 'case')} of {people_text(row['users'])}"
    told = f" The latest time known was {KNOWN[settings.known]}." * (settings.task == "next_place")
    return f"{how}: {cases}, on the {settings.task.replace('_', ' ')}.{told}"


def _findings(results: Tables) -> Iterator[str]:
    first = _best_first(results)[0]
    score = (
        results["comparison"]
        .query("cases == 'all' and metric == 'acc_1' and model == @first")
        .iloc[0]
    )
    yield (
        f"{_setting(results)} Pooled over all cases, the highest accuracy is that of `{first}`, at "
        f"{with_interval(score['pooled'], score['low'], score['high'])}."
    )
    for row in results["headroom"].head(1).itertuples():
        yield (
            f"On these cases, the ceiling is about {percent(row.ceiling)} "
            f"{over_people(row.users)} ({ceiling_interval_name(results)}: "
            f"{interval_text(row.ceiling_low, row.ceiling_high)}), so a model can lie above the "
            "estimate."
        )
    if (results.settings.split, results.settings.known, results.settings.context) != (
        None,
        "arrival",
        [],
    ):
        yield (
            "These figures differ from the main answer, which scores every step online, from the "
            "time of arrival and with no columns of yours."
        )
    gaps = results["differences"].query("metric == 'acc_1' and against == 'best'")
    for row in gaps[gaps["model"].isin(results.settings.models)].itertuples():
        yield f"Against our model `best`, `{row.model}` differs by {points(row.pooled, row.low, row.high)}."


def _listings(results: Tables) -> Iterator[Listing]:
    names, rows = (
        _best_first(results),
        results["comparison"].astype({"cases": "str", "metric": "str"}),
    )

    def column(cases: str, metric: str, kind: str = "pooled") -> Any:
        own = rows.query("cases == @cases and metric == @metric").set_index("model").reindex(names)
        ends = ("low", "high") if kind == "pooled" else (f"{kind}_low", f"{kind}_high")
        return list(map(with_interval, own[kind], own[ends[0]], own[ends[1]]))

    table = {
        "Model": [f"`{name}`" for name in names],
        "Accuracy": column("all", "acc_1"),
        "Mean per person": column("all", "acc_1", "per_person"),
        "Among the first 5": column("all", "acc_5"),
        "On returns": column("returns", "acc_1"),
        "On first visits": column("first visits", "acc_1"),
    }
    yield Listing("Each model's scores, with 95% intervals over people", pd.DataFrame(table))


def _information_findings(results: Tables) -> Iterator[str]:
    yield (
        "This is how much more often our model's first guess is right when it is given one more thing:"
        + "".join(
            f"\n- {name}: {points(row['pooled'], row['low'], row['high'])}."
            for name, row in _gains(results).iterrows()
        )
    )


def _methods(results: Tables) -> Iterator[str]:
    names, settings = joined(f"`{name}`" for name in _best_first(results)), results.settings
    fitted = (
        " With training rows, `best` was a neural network that also drew on other people's moves."
    )
    is_fitted = settings.split is not None and settings.task == "next_place"
    yield (
        f"We compared {names} on the same cases. {_setting(results)}{fitted * is_fitted} Each case saw "
        "all of that person's earlier rows. Differences between models were taken within each person, "
        "and their 95% intervals are jackknife t intervals over people."
    )


TOPICS = {
    "comparison": Topic(
        "Models side by side",
        ("comparison", "pooled"),
        {
            model_comparison: "Each model's scores, pooled over all cases, and its distance to the ceiling. "
            "The mean reciprocal rank is 1 if the true place always comes first, and 0.5 if it "
            "always comes second.",
            model_histograms: "How each model's accuracy varies from person to person.",
            reliability: "Whether a model knows when it is right. On the dashed line, a guess that was given "
            "70% is right 70% of the time. Each dot rests on at least 20 cases.",
        },
        why_empty=lambda _: "nobody has a case to score",
        not_run=NOT_ASKED,
        drawn_from={
            "model_comparison": ("comparison", "differences", "headroom"),
            "model_histograms": ("person_scores",),
            "reliability": ("reliability",),
        },
        findings=_findings,
        listings=_listings,
        models=_best_first,
        terms={
            "case": "One occasion on which a model is asked where a person goes next.",
            "return": "A move to a place where the person has been before. Any other move is a first visit.",
            "pooled": "Counting every case alike, so that people with more data weigh more.",
        },
        methods=_methods,
    ),
    "information": Topic(
        "What information is worth",
        ("information", "pooled"),
        {
            information: (
                "What our model gains on the same cases, with 95% intervals over people. The "
                "clock is set against the bare order of places, and the later times against the "
                "arrival."
            )
        },
        why_empty=lambda _: "nobody has a case to score",
        not_run=NOT_ASKED,
        findings=_information_findings,
    ),
}
