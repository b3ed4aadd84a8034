"""The answer, in plain sentences made from the results."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from mobpred.summaries.tables import Tables, resolution_text

MAX_NAMED_FILES = 5
MUCH_INFERRED = 0.5


def findings(results: Tables) -> list[str]:
    """Paragraphs, the most important first."""
    estimates = (partial(_estimate, has_step=has_step) for has_step in (True, False))
    parts: tuple[Callable[[Tables], Iterator[str]], ...] = (
        *estimates,
        _prediction,
        _exploration,
        _bounds,
        _scorecard,
        _left_out,
    )
    return [text for part in parts if (text := " ".join(part(results)))]


def people_text(count: int) -> str:
    return f"{count:,} {'person' if count == 1 else 'people'}"


def _estimate(results: Tables, has_step: bool) -> Iterator[str]:
    """People with a time step and people with visits answer different questions, and stand apart."""
    if not results.has("estimates"):
        return
    is_own = results["estimates"]["minutes"].notna() == has_step
    if not is_own.any():
        return
    rows = results["estimates"][is_own]
    mean = rows[["estimate", "low", "high", "achieved", "first_visits"]].mean()
    yield (
        f"The best possible predictor would name the next location about {mean['estimate']:.0%} "
        f"of the time (likely {mean['low']:.0%} to {mean['high']:.0%}), and a real one achieved "
        f"{mean['achieved']:.0%}."
    )
    yield f"({resolution_text(rows)}; mean of {people_text(len(rows))}.)"
    if not has_step:
        yield "Here every row counts, even if it repeats the location before it."
    yield f"Always guessing “no move” gets {results['habits']['stationarity'][is_own].mean():.0%}."
    if pd.isna(mean["first_visits"]):
        yield "Version 0.1 made this estimate, and could be far off. Run the study again to renew it."
        return
    yield (
        f"{mean['first_visits']:.0%} of steps are first visits, which no model of a person's own past "
        "can name. The first figure is an estimate, not a bound, for a predictor that knows the "
        "history and the current time."
    )


def _prediction(results: Tables) -> Iterator[str]:
    if not results.has("accuracy"):
        return
    steps = sorted(set(results.steps_minutes()))
    later = f"{steps[0]} minutes later" if len(steps) == 1 else "one time step later"
    questions = {
        "next_cell": f"Where someone is {later}",
        "next_place": "Which place they go to next",
    }
    for task, question in questions.items():
        if len(scores := results.scores(task)):
            means = scores.mean()
            better = f", and {means['best']:.1%} by the best model" if "best" in means else ""
            yield (
                f"{question} is predicted {means['markov']:.1%} of the time by a Markov chain{better} "
                f"({people_text(len(scores))})."
            )
    if len(steps) > 1:
        yield f"The step follows each person's data, and is from {steps[0]} to {steps[-1]} minutes."
    if results.has("task_estimates"):
        rows = results["task_estimates"].query("task == 'next_place'")
        if len(rows):
            yield (
                f"For the next place, the best possible is about {rows['estimate'].mean():.0%} (likely "
                f"{rows['low'].mean():.0%} to {rows['high'].mean():.0%}; {people_text(len(rows))})."
            )
    if (inferred := results["people"]["inferred"].mean()) > 0:
        yield (
            f"On average, {inferred:.1%} of a person's time steps were inferred from a silence that "
            "ended near where it began."
        )


def _exploration(results: Tables) -> Iterator[str]:
    if not results.has("places"):
        return
    places = results["places"][results["places"]["stops"] >= results.settings.min_items]
    if places.empty:
        return
    yield (
        f"{places['exploration_rate'].mean():.0%} of stops are at a new place, which no model of past "
        f"places can name, and {places['visited_once'].mean():.0%} of places are visited only once."
    )
    if results.has("exploration") and "best" in (scores := results.scores("exploration")):
        yield f"The best model foresees these explorations with an F1 of {scores['best'].mean():.2f}."


def _bounds(results: Tables) -> Iterator[str]:
    if not results.has("bounds"):
        return
    sampling, bounds = results.settings.samplings[0], results["bounds"]
    cells = results["heatmaps"].query("sampling == @sampling and users > 0")
    is_solved = (bounds["sampling"] == sampling) & (bounds["status"] == "ok")
    if cells.empty:
        yield "Nobody has both Fano bounds. The column `status` in bounds.csv says why."
        return
    yield (
        f"Across cell sizes and time steps ({sampling} sampling, smith estimator), the original Fano "
        f"bound is {_span(cells['bound_song'])} and the refined one {_span(cells['bound_smith'])}."
    )
    yield (
        f"Of {is_solved.sum():,} solvable combinations of person, size and step, a simple predictor "
        f"beats a bound in {(is_solved & bounds['contradicted']).sum():,}, and the entropy estimate has "
        f"not converged in {(is_solved & ~bounds['converged']).sum():,}."
    )
    if results["people"]["inferred"].mean() > MUCH_INFERRED:
        yield "These bounds leave out the silences, and so most stays. They can be far too low."
    if results.has("achieved"):
        achieved = results["achieved"].query("sampling == @sampling and status == 'ok'")
        yield f"With the best model too, a bound is beaten in {achieved['contradicted'].sum():,}."
    chosen = results["selection"]
    if chosen["in_paper"].notna().any():
        ours, theirs = chosen["chosen"], chosen["in_paper"].astype(bool)
        yield (
            f"The rule for convergence chooses {ours.sum()} of {people_text(len(chosen))}, "
            f"{(ours & theirs).sum()} of them among the {theirs.sum()} that the paper chose."
        )


def _span(shares: pd.Series) -> str:
    low, high = f"{shares.min():.0%}", f"{shares.max():.0%}"
    return low if low == high else f"{low} to {high}"


def _scorecard(results: Tables) -> Iterator[str]:
    if results.has("claims"):
        for (paper, basis), claims in results["claims"].groupby(["paper", "basis"], sort=False):
            verdicts = ", ".join(
                f"{n} {verdict}" for verdict, n in Counter(claims["verdict"]).most_common()
            )
            yield f"Of {len(claims)} claims of {paper} ({basis}): {verdicts}."


def _left_out(results: Tables) -> Iterator[str]:
    people, notes = results["people"], results["notes"]
    out = people[~people["has_prediction"]]
    if len(out) and "accuracy" in results:
        yield (
            f"Next-cell and next-place prediction leave out {len(out):,} of {people_text(len(people))}. "
            f"The most common reason is: {out['reason'].mode()[0]}."
        )
        if len(remedies := out["remedy"].value_counts()):
            yield f"Setting {remedies.index[0]} would admit {remedies.iloc[0]:,} of them."
    for kind, what in [
        ("dropped", "Rows dropped"),
        ("absent", "Users not found"),
    ]:
        if count := notes.loc[notes["kind"] == kind, "count"].sum():
            yield f"{what}: {count:,} (see notes.csv)."
    if len(skipped := notes.loc[notes["kind"] == "skipped", "note"]):
        names = ", ".join(note.partition(": ")[0] for note in skipped[:MAX_NAMED_FILES])
        more = ", and more" * (len(skipped) > MAX_NAMED_FILES)
        yield f"Files skipped: {len(skipped):,} ({names}{more}; notes.csv says why)."
    for note in notes.loc[notes["note"].str.startswith("times with no offset"), "note"]:
        yield f"{note[0].upper()}{note[1:]}."
