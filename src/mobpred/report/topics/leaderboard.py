"""Our models beside published results, on public splits."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.plotting import style
from mobpred.predictors import ALL_PREDICTORS
from mobpred.report.topics.protocol import Topic
from mobpred.summaries.leaderboard import GAINS, WINNER
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KNOWNS = {
    "arrival": ("Told the arrival here", style.SKY, "o"),
    "departure": ("Told the departure", style.ORANGE, "s"),
    "next_arrival": ("Told the next arrival", style.BLUE, "D"),
}
SHOWN_REGRESSION = "location+weekhour"
CAVEATS = (
    "Lines are 95% intervals over people. The published methods saw only a window of each person's "
    "history, and ours see all of it. In the LLM-Mob splits one id stands for every place not seen in "
    "training, and counts as a hit, as it does in the published figures. GNPR-SID's figures are "
    "second-hand, and its lower one had no times at all. leaderboard.csv has all the models."
)
MEASURE_NAMES = {
    "geobleu": ("GEO-BLEU", "Higher than the winner's", 1),
    "dtw_km": ("Dynamic time warping", "Kilometres nearer than the winner", -1),
    "acc_1": ("The exact cell", "Points above the winner", 100),
}
HUMOB_CAVEATS = (
    f"Right of the line is better than {WINNER}. Lines are 95% intervals, paired over 100 people a "
    "city. This is the winner's validation set, and not the contest's hidden test set. Both rivals "
    "were trained on thousands more people. Every model is told the targets' days and half hours."
)


def leaderboard(results: Tables) -> Figure:
    rows = results["leaderboard"].astype({"model": "str"})
    ours = [
        name
        for name, each in ALL_PREDICTORS.items()
        if (not each.features or name == SHOWN_REGRESSION) and name in set(rows["model"])
    ]
    names = [*reversed(ours), "published"]
    rows["at"] = (
        rows["model"]
        .mask(rows["published"], "published")
        .map({name: at for at, name in enumerate(names)})
    )
    splits = {name: split for name, split in PUBLIC_SPLITS.items() if not split.rivals}
    figure, axes = style.panels(len(splits), width=3, height=4.3, share_y=True)
    for panel, (name, split) in zip(axes, splits.items(), strict=True):
        own = rows[(rows["split"] == name) & rows["at"].notna()]
        for shift, (known, (label, colour, marker)) in enumerate(KNOWNS.items(), -1):
            dots = own[own["known"] == known]
            at = dots["at"] + 0.27 * shift
            panel.hlines(at, dots["low"], dots["high"], color=colour, lw=1)
            panel.scatter(dots["acc_1"], at, s=14, color=colour, marker=marker, label=label)
            for dot, y in zip(dots.itertuples(), at, strict=True):
                if dot.published or dot.model == "best":
                    end = np.nanmax([dot.acc_1, dot.high]) + 0.02
                    panel.text(end, y, f"{100 * dot.acc_1:.1f}", va="center", size="x-small")
        panel.axhline(len(ours) - 0.5, color=style.GREY, lw=0.6)
        panel.set(
            title=f"{split.title}\n{own['predictions'].max():,} cases",
            xlabel="First guess is right",
            xlim=(0, 0.88),
        )
        style.in_percent(panel.xaxis)
    axes[0].set_yticks(range(len(names)), [*names[:-1], "Published by the\nsplit's authors"])
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    axes[-1].legend(loc="center right", fontsize=style.SMALL, handletextpad=0, borderaxespad=0)
    style.footnote(figure, CAVEATS)
    return figure


def humob(results: Tables) -> Figure:
    rows = results["leaderboard"].dropna(subset="geobleu").astype({"model": "str", "aim": "str"})
    rows["name"] = (rows["model"] + ", for " + rows["aim"]).fillna(rows["model"])
    figure, axes = style.panels(len(GAINS), width=3, height=3.4, share_y=True)
    names = list(rows.loc[rows["model"] != WINNER, "name"].unique())
    for panel, (measure, (gain, low, high)) in zip(axes, GAINS.items(), strict=True):
        title, label, unit = MEASURE_NAMES[measure]
        for shift, (split, own) in enumerate(rows.groupby("split"), -1):
            dots, (_, colour, marker) = own.set_index("name").loc[names], [*KNOWNS.values()][shift]
            at, city = np.arange(len(names)) + 0.22 * shift, PUBLIC_SPLITS[str(split)].title
            panel.hlines(at, unit * dots[low], unit * dots[high], color=colour, lw=1)
            panel.scatter(unit * dots[gain], at, s=14, color=colour, marker=marker, label=city)
        panel.axvline(0, color=style.GREY, lw=0.8)
        panel.set(title=title, xlabel=label)
        panel.locator_params("x", nbins=5)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.5, -0.5)
    axes[0].legend(loc="lower right", fontsize=style.SMALL, handletextpad=0, frameon=True)
    style.footnote(figure, HUMOB_CAVEATS)
    return figure


TOPICS = {
    "leaderboard": Topic(
        "Leaderboard",
        ("leaderboard", "acc_1"),
        {leaderboard: "Our models beside published results, on three public splits."},
        target="leaderboard",
    ),
    "humob": Topic(
        "HuMob",
        ("leaderboard", "geobleu"),
        {humob: "Forecasts of 15 days, against the winner of the HuMob 2024 challenge."},
        why_empty=lambda _: "this leaderboard has no HuMob cities",
        target="leaderboard",
    ),
}
