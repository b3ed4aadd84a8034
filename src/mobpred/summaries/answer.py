"""The answer: a trivial guess, our model and the ceiling, on the same people and sequences."""

import pandas as pd

from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.predictors.baselines import trivial_guess
from mobpred.summaries.intervals import ceiling_interval, share_intervals
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables

LEAST_SOLVED_SHARE = 0.05  # of the combinations of person, cell size and time step
OWN_INTERVAL = {"low": "own_low", "high": "own_high"}
CEILING = {"estimate": "ceiling", **OWN_INTERVAL}


def answer(results: Tables) -> pd.DataFrame:
    """Means over people, with 95% limits. A ceiling has 90% limits that include its own error."""
    found = []
    for question, scores in results.once(compared).items():
        for measure in scores.columns.difference(OWN_INTERVAL.values(), sort=False):
            interval = (
                ceiling_interval(scores[list(CEILING.values())].to_numpy())
                if measure == "ceiling"
                else share_intervals(scores[[measure]].to_numpy())[:, 0]
            )
            found.append((question, measure, len(scores), *interval))
    return pd.DataFrame(found, columns=COLUMNS.names)


def answer_of(results: Tables) -> pd.DataFrame:
    """Format 1 does not hold the table, but it holds all that it is made from."""
    rows = results["answer"] if "answer" in results else results.once(answer)
    rows = rows.astype({"question": "str", "measure": "str"})
    if has_old_intervals(results):  # of its two for a ceiling, the one with the estimator's error
        for at, question in rows.loc[rows["measure"] == "ceiling", "question"].items():
            own = results.once(compared)[question][list(OWN_INTERVAL.values())]
            rows.loc[at, ["low", "high"]] = own.mean().to_numpy()
    return rows


def has_old_intervals(results: Tables) -> bool:
    """Formats 1 and 2 hold bootstrap intervals, and for a ceiling the mean of people's own."""
    return "people" in results and ("answer" not in results or "own_low" in results["answer"])


def compared(results: Tables) -> dict[str, pd.DataFrame]:
    """By question, people × measures with no holes. They are the plainest that the study has."""
    for questions in (_on_tasks, _on_samples, _on_bounds):
        if found := {name: scores for name, scores in questions(results).items() if len(scores)}:
            return found
    return {}


def ceilings(results: Tables, task: str) -> pd.DataFrame:
    """People × their ceiling and the ends of its interval."""
    if "task_estimates" not in results:
        return pd.DataFrame(columns=list(CEILING.values()), dtype=float)
    rows = results["task_estimates"]
    return rows[rows["task"] == task].set_index("user")[list(CEILING)].rename(columns=CEILING)


def _on_tasks(results: Tables) -> dict[str, pd.DataFrame]:
    found = {}
    for task in ("next_place", "next_cell") if results.has("accuracy") else []:
        scores, limits = results.scores(task), ceilings(results, task)
        trivial = trivial_guess(task, results.settings.repeats)
        trivial = trivial if trivial in scores else "toploc"  # older folders have only that
        scores = scores.reindex(columns=[trivial, "best" if "best" in scores else "markov"])
        found[task] = (scores.join(limits) if len(limits) else scores).dropna()
    return found


def _on_samples(results: Tables) -> dict[str, pd.DataFrame]:
    """The sequences of `estimates`, which need no well-covered period."""
    if not results.has("estimates"):
        return {}
    rows = results["estimates"].set_index("user")
    scores = rows[["achieved", *CEILING]].rename(columns={"achieved": "best", **CEILING})
    scores.insert(0, "stationary", results["habits"].set_index("user")["stationarity"])
    has_step = rows["minutes"].notna()
    # The `released` clock flatters every predictor, so the same people are also scored without it.
    observed = results["achieved"].query("sampling == 'observed'")
    lagging = rows.loc[rows["sampling"] == "released", ["order", "minutes"]].reset_index()
    observed = observed.merge(lagging.astype({"minutes": int})).set_index("user")
    return {
        "next_sample": scores[has_step],
        "next_observed_sample": observed[["stationary", "best"]].dropna(),
        "next_row": scores[~has_step],
    }


def _on_bounds(results: Tables) -> dict[str, pd.DataFrame]:
    if not results.has("bounds") or not results.once(has_useful_grid):
        return {}
    rows = results.once(bounds_near_focus).set_index("user")
    return {"next_sample": rows[["stationary", "bound_smith", "bound_song"]]}


def bounds_near_focus(results: Tables) -> pd.DataFrame:
    """The solved rows of one resolution: the nearest to the focus of those that hold many people."""
    settings, solved = results.settings, results.first_sampling("bounds").query("status == 'ok'")
    order_gap = (solved["order"].fillna(settings.focus_order) - settings.focus_order).abs()
    groups = solved.groupby(["order", "minutes"], dropna=False)
    people, minutes_gap = (
        groups["user"].transform("size"),
        solved["minutes"] - settings.focus_minutes,
    )
    ranking = pd.DataFrame(
        {"few": people < people.max() / 2, "order": order_gap, "minutes": minutes_gap.abs()}
    ).assign(group=groups.ngroup())
    nearest = ranking.drop_duplicates().sort_values(list(ranking))["group"].iloc[0]
    return solved[ranking["group"] == nearest]


def has_useful_grid(results: Tables) -> bool:
    """Whether the grid of bounds says something about these people, and not about a stray few."""
    is_solved = results.first_sampling("bounds")["status"] == "ok"
    is_visits = results["people"]["visits_from"].isin(["stays", "check-ins"])
    return bool(is_solved.mean() >= LEAST_SOLVED_SHARE and not is_visits.all())


COLUMNS = columns(question=LABEL, measure=LABEL, users=COUNT, **numbers("mean", "low", "high"))
SUMMARIES = {"answer": Summary(answer, (), COLUMNS)}
