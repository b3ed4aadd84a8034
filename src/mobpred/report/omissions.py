"""Who and what was left out. It is worked out from who is in which table."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from mobpred.analyses.people import TOO_MANY_STOPS, WITHOUT_CELLS
from mobpred.analyses.timing import MIN_PREDICTIONS
from mobpred.core.notes import UNIT_OF_KIND
from mobpred.evaluation.ceiling import MIN_SYMBOLS
from mobpred.predictors.task import TASKS
from mobpred.report.sections import not_shown
from mobpred.report.topics.heatmaps import STATUSES
from mobpred.report.topics.protocol import Listing
from mobpred.report.words import counted, in_order
from mobpred.summaries.answer import ceilings, compared
from mobpred.summaries.tables import Tables

MAX_NAMED_PEOPLE = 12
ITEMS = {"next_place": "visits", "next_cell": "time steps"}


class Lack(NamedTuple):
    result: str
    reason: str
    users: pd.Index
    remedy: str = ""


def omissions(results: Tables) -> Iterator[Listing]:
    everyone = len(results["people"])
    rows = [
        (
            lack.result,
            lack.reason,
            len(lack.users),
            _named(lack.users, everyone),
            lack.remedy or None,
        )
        for lack in results.once(lacks)
    ]
    titles = ["Result", "Why", "People", "Who", "Settings that would admit them"]
    yield Listing(
        "Who lacks which result", pd.DataFrame(rows, columns=titles).dropna(axis=1, how="all")
    )
    notes = results["notes"]
    amounts = [
        counted(n, UNIT_OF_KIND[kind])
        for kind, n in zip(notes["kind"], notes["count"], strict=True)
    ]
    yield Listing(
        "What reading the input found",
        pd.DataFrame({"What": notes["kind"], "Detail": notes["note"], "Amount": amounts}),
    )
    if results.has("bounds"):
        counts = results.first_sampling("bounds")["status"].astype("str").value_counts()
        yield Listing(
            "Each combination of person, cell size and time step on the grid of bounds",
            pd.DataFrame(
                {
                    "Status in bounds.csv": "`" + counts.index + "`",
                    "Meaning": counts.index.map(STATUSES),
                    "Combinations": counts.to_numpy(),
                }
            ),
        )
    yield Listing("Sections and figures that this page lacks", not_shown(results))


def _named(users: pd.Index, everyone: int) -> str:
    if len(users) == everyone > 1:
        return "everyone"
    more = f", and {len(users) - MAX_NAMED_PEOPLE:,} more" * (len(users) > MAX_NAMED_PEOPLE)
    return ", ".join(in_order(users)[:MAX_NAMED_PEOPLE]) + more


def lacks(results: Tables) -> list[Lack]:
    """The most basic first. What follows from an earlier lack is not listed again."""
    kinds = (_of_tasks, _of_answer, _of_comparison, _of_periods)
    return [lack for kind in kinds for lack in kind(results) if len(lack.users)]


def _of_tasks(results: Tables) -> Iterator[Lack]:
    if "accuracy" not in results:
        return
    people = results["people"].set_index("user")
    out, rest = people[~people["has_prediction"]], people[people["has_prediction"]]
    for (reason, remedy), own in out.fillna({"remedy": ""}).groupby(["reason", "remedy"]):
        yield Lack("Next place and next cell", reason, own.index, remedy)
    if rest.empty:
        return
    few = f"under {results.settings.min_items} visits"
    yield Lack("Next place", few, rest.index.difference(results.scores("next_place").index))
    kinds = rest["visits_from"].astype("str").drop(results.scores("next_cell").index)
    for reason, own in kinds.groupby(kinds.map(WITHOUT_CELLS).fillna("no regular fixes")):
        yield Lack("Next cell", reason, own.index)
    if "regression" in results.settings.analyses and len(
        long := rest[rest["reason"] == TOO_MANY_STOPS]
    ):
        remedy = max(long["remedy"], key=lambda text: int(text.partition("=")[2]))
        yield Lack("The regressions", "too many visits", long.index, remedy)


def _of_answer(results: Tables) -> Iterator[Lack]:
    questions = results.once(compared)
    for task in (task for task in ITEMS if task in questions and "task_estimates" in results):
        result = "Ceiling and answer" if "ceiling" in questions[task] else "Ceiling"
        users = results.scores(task).index.difference(ceilings(results, task).index)
        yield Lack(
            f"{result} for the {_in_words(task)}", f"under {MIN_SYMBOLS} {ITEMS[task]}", users
        )
    if questions and not questions.keys() & TASKS:
        users = pd.Index(results["people"]["user"])
        for scores in questions.values():
            users = users.difference(scores.index)
        why = "too few samples" if results.has("estimates") else "no bounds at its resolution"
        yield Lack("The answer", why, users)


def _of_comparison(results: Tables) -> Iterator[Lack]:
    if "person_scores" not in results:
        return
    scored, with_ceiling = (
        pd.Index(results[n]["user"].unique()) for n in ("person_scores", "person_ceilings")
    )
    cases = "cases" if results.settings.split is None else "cases among the test rows"
    users = pd.Index(results["people"]["user"]).difference(scored)
    yield Lack("Models side by side", f"no {cases}", users)
    if len(with_ceiling):
        why = f"under {MIN_SYMBOLS - 1} {cases}, so no ceiling"
        yield Lack("Models side by side", why, scored.difference(with_ceiling))


def _of_periods(results: Tables) -> Iterator[Lack]:
    if "person_periods" not in results or not results.has("accuracy"):
        return
    rows, why = results["person_periods"], f"under {MIN_PREDICTIONS} guesses in one period"
    for periods in results.settings.periods[::-1]:
        pair = "weekends and weekdays" if periods == "weekend" else f"before and after {periods}"
        for task in ITEMS:
            users = rows.loc[(rows["task"] == task) & (rows["periods"] == periods), "user"]
            lacking = results.scores(task).index.difference(users)
            yield Lack(f"{_in_words(task).capitalize()}, {pair}", why, lacking)


def _in_words(task: str) -> str:
    return task.replace("_", " ")
