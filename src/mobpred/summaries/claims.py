"""The scorecard: what each paper states, beside what this study finds."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from mobpred.core.rows import LABEL
from mobpred.core.settings import Section, listed
from mobpred.core.tables import COUNT, NUMBER, TEXT, columns
from mobpred.datasets import dataset_named
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables, correlation
from mobpred.symbols.cells import healpix_area_text, is_walkable

RULE = (
    "A value is reproduced if ours is within 1 point of it, close if it is within 5 points, and "
    "otherwise not reproduced. A point is one percentage point of a share, 0.01 of a correlation, or "
    "1% of a published count. A claim of “above” or “below” is reproduced if it is true here. A "
    "claim is not tested if this study lacks the results that it needs."
)
WALKABLE_HIGH_BOUND = 0.7
SMITH_GRID = list(product(range(10, 19), (5, 10, 15, 30, 45, 60)))  # orders and minutes
IS_WALKABLE = np.array([is_walkable(*cell) for cell in SMITH_GRID])
SMITH_RESULTS = "Section VI-C"


class Claim(NamedTuple):
    claim: str
    published: float
    ours: float
    relation: str = "about"  # or "above" or "below"
    stated_in: str = ""
    people_counted: int = 0
    unit: str = "share"  # or "difference" of two shares, "correlation" or "count"

    @property
    def gap(self) -> float:
        return self.ours - self.published

    @property
    def verdict(self) -> str:
        if pd.isna(self.ours):
            return "not tested"
        if self.relation != "about":
            holds = self.gap > 0 if self.relation == "above" else self.gap < 0
            return "reproduced" if holds else "not reproduced"
        points = 100 * abs(self.gap) / max(1, self.published)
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
            row = {"paper": paper, "gap": claim.gap, "verdict": claim.verdict, "basis": basis}
            untested = {"people_counted": 0} if pd.isna(claim.ours) else {}
            rows.append(claim._asdict() | row | untested)
    return pd.DataFrame(rows, columns=COLUMNS.names)


def _smith(results: Tables) -> Iterator[Claim]:
    cells = results.first_sampling("heatmaps").dropna(subset="order").astype({"order": int})
    cells = cells.set_index(["order", "minutes"]).reindex(SMITH_GRID)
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
        name, area = "original" if bound == "song" else "refined", healpix_area_text(order)
        text = f"The mean {name} bound, with cells of {area} and a step of {minutes} minutes"
        claim = _over_cells(text, published, cells.loc[[(order, minutes)], :], f"bound_{bound}")
        if order == 17:
            text += " (the paper gives this figure for cells of 618 m² too)"
            claim = claim._replace(claim=text, stated_in="Section VII")
        yield claim
    yield from _smith_differences(cells)
    walkable = cells[IS_WALKABLE]
    bounds = walkable["bound_smith"]
    walkable = walkable.assign(is_high=(bounds > WALKABLE_HIGH_BOUND).where(bounds.notna()))
    text = "of the 37 walkable resolutions at which the refined bound is over 70%"
    text += " (the paper disagrees with itself: it says both 35% and 14, and 35% of 37 is 13)"
    yield _over_cells(f"The share {text}", 0.35, walkable, "is_high")
    yield _over_cells(f"The number {text}", 14, walkable, "is_high", "sum")._replace(unit="count")


def _smith_differences(cells: pd.DataFrame) -> Iterator[Claim]:
    text = "How far the refined bound lies below the original one"
    # A missing resolution stays in, so that a part of the grid is never taken for the whole.
    is_full = (cells["users"] == cells["people"]) | cells["difference"].isna()
    for where, chosen, published in [
        ("all 54 resolutions", cells, 0.129),
        ("the 37 walkable resolutions", cells[IS_WALKABLE], 0.1769),
        ("the resolutions at which everyone has bounds", cells[is_full], 0.0686),
        (
            "the walkable resolutions at which everyone has bounds",
            cells[is_full & IS_WALKABLE],
            0.104,
        ),
    ]:
        yield _over_cells(f"{text}, on average over {where}", published, chosen, "difference")
    for order, how, published, stated_in in [
        (16, "min", 0.10, SMITH_RESULTS),
        (16, "min", 0.11, "Abstract"),
        (16, "max", 0.24, SMITH_RESULTS),
        (17, "min", 0.21, SMITH_RESULTS),
        (17, "max", 0.26, SMITH_RESULTS),
        (18, "min", 0.31, SMITH_RESULTS),
        (18, "max", 0.37, SMITH_RESULTS),
    ]:
        end, area = "least" if how == "min" else "most", healpix_area_text(order)
        where = f"with cells of {area}, at the time step where that is {end}"
        if (order, how) == (16, "min"):
            where += " (the paper disagrees with itself: it says both 10 and 11 points)"
        claim = _over_cells(f"{text} {where}", published, cells.loc[[order]], "difference", how)
        yield claim._replace(stated_in=stated_in)


def _over_cells(
    text: str, published: float, cells: pd.DataFrame, column: str, how: str = "mean"
) -> Claim:
    """It rests on the people of its thinnest resolution, or of the one that gives its value."""
    values = cells[column].astype(float)
    unit = "difference" if column == "difference" else "share"
    if values.empty or values.hasnans:
        return Claim(text, published, float("nan"), "about", SMITH_RESULTS, 0, unit)
    ours = values.agg(how)
    people = cells.loc[values == ours, "users"] if how in ("min", "max") else cells["users"]
    return Claim(text, published, ours, "about", SMITH_RESULTS, int(people.min()), unit)


def _cuttone(results: Tables) -> Iterator[Claim]:
    used = ["toploc", "markov", "stationary", "location", "location+weekhour", "all"]
    cell, place = (
        results.scores(task).reindex(columns=used) for task in ("next_cell", "next_place")
    )
    bounds = results["task_bounds"]
    for task, published, section in [("next_cell", 0.95, 3.2), ("next_place", 0.68, 3.3)]:
        text = f"The Fano bound on predicting the {task.replace('_', ' ')}"
        own = bounds.loc[bounds["task"] == task, "bound_song"]
        yield _mean(text, published, own, f"Section {section}, Fig. 1")
    yield from _cuttone_cells(results, cell)
    yield from _cuttone_places(cell, place)
    yield from _cuttone_exploration(results, place["location+weekhour"])


def _cuttone_cells(results: Tables, cell: pd.DataFrame) -> Iterator[Claim]:
    for model, guess, published, panel in [
        ("toploc", "always guessing the most visited cell", 0.4, "A"),
        ("markov", "a Markov chain", 0.7, "B"),
        ("stationary", "always guessing “no move”", 0.7, "C"),
    ]:
        text = f"The next-cell accuracy of {guess}"
        yield _mean(text, published, cell[model], f"Section 3.2, Fig. 2 {panel}")
    text = (
        "The correlation, over people, of the next-cell accuracies of a Markov chain and “no move”"
    )
    yield _correlation(text, 0.993, cell["markov"], cell["stationary"], "Section 3.2")
    for column, change, relation, figure in [
        ("cell_m", "rises with each larger cell size (its smallest rise)", "above", 3),
        ("minutes", "falls with each longer time step (its smallest fall)", "below", 4),
    ]:
        scores = results.sweep(column).dropna()
        gains = scores.mean().diff()
        weakest = gains.min() if relation == "above" else gains.max()
        text = f"A Markov chain's next-cell accuracy {change}"
        stated_in = f"Section 3.2, Fig. {figure}"
        yield Claim(text, 0, weakest, relation, stated_in, len(scores), "difference")


def _cuttone_places(cell: pd.DataFrame, place: pd.DataFrame) -> Iterator[Claim]:
    text, markov, timed = "The next-place accuracy of", place["markov"], place["location+weekhour"]
    guess = "always guessing the most visited place"
    yield _mean(f"{text} {guess}", 0.3, place["toploc"], "Section 3.3, Fig. 5 A")
    yield _mean(f"{text} a Markov chain", 0.4, markov, "Section 3.3, Fig. 5 B")
    yield _mean(
        "How much more accurate a Markov chain is on the next cell than on the next place",
        0.3,
        cell["markov"] - markov,
        "Sections 3.2 and 3.3, which give 0.7 and 0.4",
        unit="difference",
    )
    stated_in, with_time = "Section 3.4, Fig. 5 C", "the current place and the hour of the week"
    for scores, features in [(place["location"], "the current place"), (timed, with_time)]:
        gain = f"How much a regression on {features} gains over a Markov chain, on the next place"
        yield _mean(gain, 0, scores - markov, stated_in, "above", "difference")
    yield _mean(f"{text} a regression on {with_time}", 0.45, timed, stated_in, "below")
    gain = f"How much a regression on all 15 features gains over one on {with_time}"
    yield _mean(gain, 0, place["all"] - timed, stated_in, unit="difference")


def _cuttone_exploration(results: Tables, accuracy: pd.Series) -> Iterator[Claim]:
    places = results.of_movers("places").set_index("user")
    text = "The share of a person's places that they visit only once"
    yield _mean(text, 0.7, places["visited_once"], "Section 3.5, Fig. 6 A")
    text = "The share of a person's visits that are to a new place (the middle of 20 to 25%)"
    yield _mean(text, 0.225, places["exploration_rate"], "Section 3.5, Fig. 6 B")
    text = (
        "The correlation, over people, of their number of places and the next-place accuracy of a "
        "regression on the current place and the hour of the week"
    )
    yield _correlation(text, -0.478, places["places"], accuracy, "Section 3.5")
    weekly = results.of_movers("new_places")
    later = weekly[weekly["week"] > 1]
    text = "The number of new places that a person finds in a week, after the first week"
    found, people = later["new_places"].mean(), later["user"].nunique()
    yield Claim(text, 4, found, "about", "Section 3.5, Fig. 6 C", people, "count")
    first_year = weekly[weekly["week"] <= 52].groupby("user")["new_places"].agg(["sum", "size"])
    text = "The number of places that a person visits in a year"
    in_year = first_year.loc[first_year["size"] == 52, "sum"]
    yield _mean(text, 200, in_year, "Section 3.5, Fig. 6 D", unit="count")
    if "exploration" in results:
        with_all, model = (
            results["exploration"].query("model == 'all'"),
            "a regression on all features",
        )
        text = f"The share of the new places announced by {model} that really are new (precision)"
        yield _mean(text, 0.3, with_all["precision"], "Section 3.6")
        text = f"The share of visits to a new place that {model} foresees (recall)"
        yield _mean(text, 0.65, with_all["recall"], "Section 3.6")


def _mean(
    text: str,
    published: float,
    values: pd.Series,
    stated_in: str,
    relation: str = "about",
    unit: str = "share",
) -> Claim:
    return Claim(text, published, values.mean(), relation, stated_in, values.count(), unit)


def _correlation(
    text: str, published: float, first: pd.Series, second: pd.Series, stated_in: str
) -> Claim:
    ours, people = correlation(first, second), (first + second).count()
    return Claim(text, published, ours, "about", stated_in, people, "correlation")


class ScorecardSettings(Section):
    scorecard: Annotated[list[Literal["smith", "cuttone"]], BeforeValidator(listed)] = []


COLUMNS = columns(
    paper=LABEL,
    claim=TEXT,
    published=NUMBER,
    ours=NUMBER,
    **dict.fromkeys(["verdict", "relation", "basis", "stated_in", "unit"], LABEL),
    people_counted=COUNT,
    gap=NUMBER,
)
SUMMARIES = {"claims": Summary(claims, (), COLUMNS, ScorecardSettings)}
