"""The scorecard: what each paper states, beside what this study finds."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import pandas as pd
from pydantic import BeforeValidator

from mobpred.core.rows import LABEL
from mobpred.core.settings import Section, listed
from mobpred.core.tables import NUMBER, TEXT, columns
from mobpred.datasets import dataset_named
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables, correlation
from mobpred.symbols.cells import is_walkable

RULE = (
    "A value is reproduced if ours is within 1 point of it, close if within 5 points, and else not "
    "reproduced. A point is 0.01 for shares and correlations, and 1% of the published value for "
    "counts. A claim of above or below is reproduced if it is true, and else not."
)
WALKABLE_HIGH_BOUND = 0.7


class Claim(NamedTuple):
    claim: str
    published: float
    ours: float
    relation: str = "about"  # or "above" or "below"

    @property
    def verdict(self) -> str:
        if pd.isna(self.ours):
            return "not tested"
        if self.relation != "about":
            holds = (
                self.ours > self.published
                if self.relation == "above"
                else self.ours < self.published
            )
            return "reproduced" if holds else "not reproduced"
        points = 100 * abs(self.ours - self.published) / max(1, self.published)
        return "reproduced" if points <= 1 else "close" if points <= 5 else "not reproduced"


def claims(results: Tables) -> pd.DataFrame:
    settings, rows = results.settings, []
    papers = {
        "smith": ("Smith et al. 2014", _smith, "heatmaps"),
        "cuttone": ("Cuttone et al. 2018", _cuttone, "accuracy"),
    }
    for key in settings.scorecard:
        paper, stated, table = papers[key]
        is_same_data = key == dataset_named(settings.dataset).paper
        basis = "reproduction" if is_same_data else "replication on other data"
        basis = "synthetic data" if settings.synthetic else basis
        for claim in stated(results) if results.has(table) else []:
            rows.append(
                claim._asdict() | {"paper": paper, "verdict": claim.verdict, "basis": basis}
            )
    return pd.DataFrame(rows)


def _smith(results: Tables) -> Iterator[Claim]:
    cells = results["heatmaps"]
    cells = cells[cells["sampling"] == results.settings.samplings[0]].dropna(subset="order")
    cells = cells.assign(walkable=list(map(is_walkable, cells["order"], cells["minutes"])))
    cells = cells.astype({"walkable": bool})
    for bound, minutes, order, published in [
        ("song", 5, 14, 0.9305),
        ("song", 5, 13, 0.947),
        ("song", 60, 14, 0.7423),
        ("song", 60, 13, 0.7820),
        ("song", 60, 12, 0.8145),
        ("song", 60, 11, 0.8557),
        ("smith", 5, 17, 0.5733),
        ("smith", 60, 18, 0.2284),
    ]:
        cell = cells[(cells["minutes"] == minutes) & (cells["order"] == order)]
        name = "Original" if bound == "song" else "Refined"
        yield Claim(
            f"{name} bound at {minutes} min, order {order}",
            published,
            cell[f"bound_{bound}"].mean(),
        )
    walkable, full = cells["walkable"], cells["users"] == cells["people"]
    for where, chosen, published in [
        ("all cells", cells, 0.129),
        ("walkable cells", cells[walkable], 0.1769),
        ("cells with every person", cells[full], 0.0686),
        ("walkable cells with every person", cells[walkable & full], 0.104),
    ]:
        yield Claim(f"Mean difference over {where}", published, chosen["difference"].mean())
    for order, least, most in [(16, 0.10, 0.24), (17, 0.21, 0.26), (18, 0.31, 0.37)]:
        differences = cells.loc[cells["order"] == order, "difference"]
        yield Claim(f"Smallest difference at order {order}", least, differences.min())
        if order == 16:
            yield Claim(
                "Smallest difference at order 16, as the abstract has it", 0.11, differences.min()
            )
        yield Claim(f"Largest difference at order {order}", most, differences.max())
    is_high = cells.loc[walkable, "bound_smith"] > WALKABLE_HIGH_BOUND
    yield Claim("Walkable cells with a refined bound over 70%, as a share", 0.35, is_high.mean())
    yield Claim("Walkable cells with a refined bound over 70%, as a count", 14, is_high.sum())


def _cuttone(results: Tables) -> Iterator[Claim]:
    used = ["toploc", "markov", "stationary", "location", "location+weekhour", "all"]
    cell, place = (
        results.scores(task).reindex(columns=used) for task in ("next_cell", "next_place")
    )
    bounds = results["task_bounds"].groupby("task")["bound_song"].mean()
    yield Claim("Bound on next cell", 0.95, bounds.get("next_cell", math.nan))
    yield Claim("Bound on next place", 0.68, bounds.get("next_place", math.nan))
    for model, published in [("toploc", 0.4), ("markov", 0.7), ("stationary", 0.7)]:
        yield Claim(f"Next cell: {model}", published, cell[model].mean())
    yield Claim(
        "Correlation of markov and stationary",
        0.993,
        correlation(cell["markov"], cell["stationary"]),
    )
    for column, change, relation in [
        ("cell_m", "larger cells", "above"),
        ("minutes", "wider bins", "below"),
    ]:
        gains = results.sweep(column).mean().diff()
        weakest = gains.min() if relation == "above" else gains.max()
        yield Claim(f"Least change of markov from each step to {change}", 0, weakest, relation)
    for model, published in [("toploc", 0.3), ("markov", 0.4)]:
        yield Claim(f"Next place: {model}", published, place[model].mean())
    yield Claim(
        "Markov on next cell, less on next place",
        0.3,
        cell["markov"].mean() - place["markov"].mean(),
    )
    for model in ("location", "location+weekhour"):
        yield Claim(
            f"Regression on {model}, less markov",
            0,
            (place[model] - place["markov"]).mean(),
            "above",
        )
    timed = place["location+weekhour"]
    yield Claim("Regression on location+weekhour", 0.45, timed.mean(), "below")
    yield Claim(
        "Regression on all features, less location+weekhour", 0, (place["all"] - timed).mean()
    )

    places = results["places"].set_index("user")
    yield Claim("Places visited once", 0.7, places["visited_once"].mean())
    yield Claim(
        "Exploration rate: the middle of 0.20 to 0.25", 0.225, places["exploration_rate"].mean()
    )
    yield Claim("Correlation of places and accuracy", -0.478, correlation(places["places"], timed))
    weekly = results["new_places"]
    yield Claim(
        "New places a week, after the first", 4, weekly.loc[weekly["week"] > 1, "new_places"].mean()
    )
    first_year = weekly[weekly["week"] <= 52].groupby("user")["new_places"].agg(["sum", "size"])
    yield Claim("Places in a year", 200, first_year.loc[first_year["size"] == 52, "sum"].mean())
    if "exploration" in results:
        with_all = results["exploration"].query("model == 'all'")
        yield Claim("Exploration, all features: precision", 0.3, with_all["precision"].mean())
        yield Claim("Exploration, all features: recall", 0.65, with_all["recall"].mean())


class ScorecardSettings(Section):
    scorecard: Annotated[list[Literal["smith", "cuttone"]], BeforeValidator(listed)] = []


COLUMNS = columns(
    paper=LABEL,
    claim=TEXT,
    published=NUMBER,
    ours=NUMBER,
    **dict.fromkeys(["verdict", "relation", "basis"], LABEL),
)
SUMMARIES = {"claims": Summary(claims, (), COLUMNS, ScorecardSettings)}
