"""Users' own models beside ours, and what information is worth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mobpred.evaluation.splits import column_of
from mobpred.plotting import style
from mobpred.report.topics.protocol import Listing, Topic
from mobpred.report.words import (
    counted,
    interval_text,
    joined,
    over_people,
    people_text,
    percent,
    points,
    verdict,
    with_interval,
)
from mobpred.summaries.chance import holm, p_of
from mobpred.summaries.intervals import mean_interval
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = {
    "Accuracy": ("all", "acc_1"),
    "Among the first 5": ("all", "acc_5"),
    "On returns": ("returns", "acc_1"),
    "On first visits": ("first visits", "acc_1"),
}
MAX_SAID = 2  # on the first screen
NOT_ASKED = "no setting asks for it, such as `models`, `split`, `horizon` or `context`"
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
    scores, ceiling, note = _scores(results), _ceiling(results), _setting(results)
    figure, (axes,) = style.panels(1, height=1.4 + 0.28 * scores.shape[1])
    means = scores.apply(lambda own: pd.Series(mean_interval(own))).clip(0, 1)
    colours = list(map(style.colour_of, scores))
    style.dots(axes, *(row for _, row in means.iterrows()), colours=colours, letters=20)
    if ceiling is not None:
        ends = results["headroom"][["ceiling_low", "ceiling_high"]].iloc[0]
        axes.axvspan(*ends, color=style.BLUE, alpha=0.15, lw=0)
        axes.axvline(ceiling, color=style.BLUE)
        note += f" The ceiling, in blue, is {percent(ceiling)}, and may be {interval_text(*ends)}."
    axes.set(
        title=f"Means over the same {people_text(len(scores))}" * (len(scores) > 1),
        xlabel="First guess is right",
    )
    style.in_percent(axes.xaxis)
    style.footnote(figure, note)
    return figure


def model_histograms(results: Tables) -> Figure:
    return style.histograms(_scores(results), "First guess is right")


def reliability(results: Tables) -> Figure:
    rows = results["reliability"].query("predictions >= 20")
    figure, (axes,) = style.panels(1, height=4)
    axes.axline((0, 0), slope=1, color=style.GREY, linestyle="--", linewidth=1)
    for marker, name in zip("osD^vP*X<>", _best_first(results), strict=False):
        own = rows[rows["model"] == name]
        axes.plot(
            own["confidence"],
            own["acc_1"],
            marker=marker,
            ms=4,
            lw=1,
            label=name,
            color=style.colour_of(name),
        )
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
    figure, (axes,) = style.panels(1, height=0.9 + 0.3 * len(rows))
    style.dots(
        axes,
        *(100 * rows[name] for name in ("pooled", "low", "high")),
        colours=style.colour_of("best"),
        letters=18,
    )
    axes.axvline(0, color=style.GREY, lw=0.8)
    axes.set_xlabel("Gain in accuracy (points)")
    return figure


def _gains(results: Tables) -> pd.DataFrame:
    rows = results["information"].query("metric == 'acc_1'")
    return rows.set_axis([INFORMATION.get(name, f"The {name}") for name in rows["information"]])


def _scores(results: Tables, cases: str = "all", metric: str = "acc_1") -> pd.DataFrame:
    """People × models, the best first. As in the answer, they are the people who have a ceiling."""
    rows, ceilings = results["person_scores"], results["person_ceilings"]
    rows = rows[rows["user"].isin(ceilings["user"])] if len(ceilings) else rows
    means = rows[rows["cases"] == "all"].groupby("model", sort=False)["acc_1"].mean()
    scores = rows[rows["cases"] == cases].pivot(index="user", columns="model", values=metric)
    return scores.reindex(columns=means.sort_values(ascending=False, kind="stable").index)


def _ceiling(results: Tables) -> float | None:
    return results["headroom"]["ceiling"].iloc[0] if results.has("headroom") else None


def _best_first(results: Tables) -> list[str]:
    return _scores(results).columns.tolist()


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
    return f"{how}: {cases}, on {_question(results)}.{'' if settings.horizon else told}"


def _question(results: Tables) -> str:
    settings = results.settings
    if settings.horizon is None:
        return f"the {settings.task.replace('_', ' ')}"
    when = (
        "from the training rows alone"
        if settings.horizon == "split"
        else f"{settings.horizon} ahead"
    )
    return f"the {settings.task.removeprefix('next_')}, guessed {when}"


def _findings(results: Tables) -> Iterator[str]:
    settings, scores = results.settings, _scores(results)
    own = [name for name in scores if name in settings.models and name != "best"]
    own = own or [next(name for name in scores if name != "best")]
    gaps = [mean_interval(scores[name] - scores["best"]) for name in own]
    chances = holm([p_of(gap.mean, gap.high, len(scores)) for gap in gaps])
    said = [_against_ours(results, name, p, len(own)) for name, p in zip(own, chances, strict=True)]
    yield " ".join(said[:MAX_SAID])
    yield from said[MAX_SAID:]
    yield "\n- ".join(
        [
            "Within each person, the difference from our model is:",
            *(f"`{name}`: {points(*gap)}." for name, gap in zip(own, gaps, strict=True)),
        ]
    )
    left_out = results["person_scores"]["user"].nunique() - len(scores)
    yield (
        _setting(results)
        + (
            f" The means here leave out {people_text(left_out)} with too few cases for a ceiling."
            * (left_out > 0)
        )
        + " `comparison.csv` has more scores, over everyone and pooled over all cases."
    )
    if _ceiling(results) is not None:
        yield "The ceiling is an estimate, so a model can lie above it."
    if settings.split or settings.horizon or settings.context or settings.known != "arrival":
        yield (
            "These figures differ from the main answer, which scores every step online, one step "
            "ahead, from the time of arrival and with no columns of yours."
        )


def _against_ours(results: Tables, name: str, p: float, comparisons: int) -> str:
    scores, ceiling, settings = _scores(results), _ceiling(results), results.settings
    theirs, ours = scores[name].mean(), scores["best"].mean()
    way = "better" if theirs > ours else "worse"
    how = "does as well as" if percent(theirs) == percent(ours) else f"does {way} than"
    text = (
        f"`{name}` {how} our model on {_question(results)}"
        f"{', on the test rows' * (settings.split is not None)}: {percent(theirs)} against "
        f"{percent(ours)}, {over_people(len(scores))}. {verdict(p, comparisons, 'The difference')}"
    )
    if ceiling is None:
        return text
    gap = 100 * (round(ceiling, 3) - round(theirs, 3))
    side = "above" if gap < 0 else "below"
    return f"{text} `{name}` is {abs(gap):.1f} points {side} their ceiling of {percent(ceiling)}."


def _listings(results: Tables) -> Iterator[Listing]:
    table = {"Model": [f"`{name}`" for name in _best_first(results)]}
    for title, kind in COLUMNS.items():
        means = (mean_interval(own.dropna()) for _, own in _scores(results, *kind).items())
        table[title] = [with_interval(*np.clip(mean, 0, 1)) for mean in means]
    yield Listing("Means over people, with their 95% intervals", pd.DataFrame(table))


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
    is_fitted = bool(settings.split and settings.task == "next_place" and not settings.horizon)
    seen = "that were known when it was guessed" if settings.horizon else "before it"
    yield (
        f"We compared {names} on the same cases. {_setting(results)}{fitted * is_fitted} Each case saw "
        f"all of that person's rows {seen}. Differences between models were taken within each person, "
        "and their 95% intervals are t intervals over people. Verdicts allowed for the number of "
        "models, by Holm's method."
    )


TOPICS = {
    "comparison": Topic(
        "Models side by side",
        ("comparison", "pooled"),
        {
            model_comparison: "Each model's mean accuracy. With several people, a line gives its 95% "
            "interval. Two lines can overlap although one model is better for nearly everyone.",
            model_histograms: "How each model's accuracy varies from person to person.",
            reliability: "Whether a model knows when it is right. On the dashed line, a guess that was given "
            "70% is right 70% of the time. Each dot rests on at least 20 cases.",
        },
        why_empty=lambda _: "nobody has a case to score",
        not_run=NOT_ASKED,
        drawn_from={
            "model_comparison": ("person_scores", "headroom", "comparison", "differences"),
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
