"""What a reader must know before quoting the answer: who and what it leaves out, and assumes."""

from collections.abc import Iterator

import pandas as pd

from mobpred.datasets import dataset_named
from mobpred.evaluation.ceiling import MIN_SYMBOLS
from mobpred.report.headline import sequences_of
from mobpred.report.omissions import ITEMS
from mobpred.report.recording import on_recording
from mobpred.report.words import counted, people_text
from mobpred.summaries.answer import compared
from mobpred.summaries.tables import Tables

MAX_NAMED_FILES = 5
GEOLIFE_PEOPLE = 182


def cautions(results: Tables) -> list[str]:
    """One short paragraph each."""
    kinds = (
        _on_version,
        _on_clock,
        _on_choice,
        _on_flattery,
        _on_people,
        _on_ceilings,
        _on_gaps,
        _on_input,
    )
    return [text for kind in kinds for text in kind(results)]


def is_from_first_version(results: Tables) -> bool:
    """Version 0.1 did not count first visits."""
    tables = [name for name in ("estimates", "task_estimates") if results.has(name)]
    return any(results[name]["first_visits"].isna().all() for name in tables)


def _on_version(results: Tables) -> Iterator[str]:
    if is_from_first_version(results):
        yield "Version 0.1 made these ceilings, and they could be far off. Run the study again."


def _on_clock(results: Tables) -> Iterator[str]:
    questions = results.once(compared)
    if "next_sample" in questions and results.settings.samplings[0] == "released":
        remedy = (
            "The figures for observed samples are free of that."
            if "next_observed_sample" in questions
            else "The setting `samplings=observed` avoids that."
        )
        yield (
            "This study takes its samples as Smith et al.'s code does (`released` sampling). After a "
            "gap in the data that code's clock falls behind, and takes fixes that are seconds apart for "
            "a whole step apart. That can make people look "
            f"far more predictable than they are. {remedy}"
        )


def _on_choice(results: Tables) -> Iterator[str]:
    wanted, dataset = results.settings.users, dataset_named(results.settings.dataset)
    if wanted and dataset.paper == "smith" and set(wanted) == set(dataset.paper_people):
        yield (
            f"The study covers only the {len(wanted)} people whom Smith et al. chose from Geolife's "
            f"{GEOLIFE_PEOPLE}."
        )
    elif wanted:
        yield f"The study covers only the setting `users`, which names {people_text(len(wanted))}."


def _on_flattery(results: Tables) -> Iterator[str]:
    settings, questions = results.settings, results.once(compared)
    dataset = dataset_named(settings.dataset)
    users = {user for scores in questions.values() if "best" in scores for user in scores.index}
    if dataset.cohort_of and (seen := [*map(dataset.cohort_of, users)].count("even")):
        yield (
            f"Our model was designed on the people of this data set who have even numbers, and {seen} "
            "of those are in the answer. Its design may suit them better than it would suit others."
        )
    has_ids = results["people"]["places_from"].eq("ids").all()
    if settings.places == "whole_period" and "next_place" in questions and not has_ids:
        yield (
            "The places look ahead. As in Cuttone et al., they come from each person's whole trace, so "
            "a later stop can join two earlier places."
        )


def _on_people(results: Tables) -> Iterator[str]:
    people, questions = results["people"], results.once(compared)
    if "accuracy" in results:
        yield from _on_prediction(results, people)
    if questions and not questions.keys() & ITEMS.keys():
        answered = sum(len(sequences_of(results, q)) for q in questions if "observed" not in q)
        lack = "too few samples" if results.has("estimates") else "no bounds at that resolution"
        if answered < len(people):
            yield f"The answer leaves out {_share(len(people) - answered, people)}, for having {lack}."


def _on_prediction(results: Tables, people: pd.DataFrame) -> Iterator[str]:
    out = people[~people["has_prediction"]]
    if len(out):
        reasons = out["reason"].value_counts()
        which = "The reason" if len(reasons) == 1 else "The most common reason"
        said = f"Next-place and next-cell prediction leave out {_share(len(out), people)}"
        if len(out) == len(people) and results.once(compared):
            said = (
                "The answer uses the sequences of Smith et al., because the questions of Cuttone et "
                "al. need more data than anyone here has"
            )
        yield f"{said}. {which} is: {reasons.index[0]}.{_remedy(out['remedy'])}"
    for task, need in [
        ("next_place", f"at least {results.settings.min_items} visits"),
        (
            "next_cell",
            "a location at regular time steps, which stays, check-ins and sparse fixes do not give",
        ),
    ]:
        if lacking := len(people) - len(out) - len(results.scores(task)):
            whom = f"{lacking:,} of the others" if len(out) else _share(lacking, people)
            yield f"{task.replace('_', '-').capitalize()} prediction leaves out {whom}. It needs {need}."


def _remedy(remedies: pd.Series) -> str:
    if remedies.nunique() > 1:  # version 0.1 gave each person a remedy of their own
        return " The column `remedy` of people.csv gives the settings that would admit each."
    if not remedies.count():
        return ""
    admitted = "them" if remedies.notna().all() else f"{remedies.count():,} of them"
    return f" Adding `--set {remedies.dropna().iloc[0]}` would admit {admitted}."


def _share(count: int, people: pd.DataFrame) -> str:
    if len(people) == 1:
        return "this person"
    return "everyone" if count == len(people) else f"{count:,} of the {people_text(len(people))}"


def _on_ceilings(results: Tables) -> Iterator[str]:
    if results.once(compared) and not {"best", "estimates"} & set(results.settings.analyses):
        yield "Our model and the ceiling were not run. They need `best` in the setting `analyses`."
    for task, scores in results.once(compared).items():
        if task not in ITEMS or "task_estimates" not in results:
            continue
        name, need = task.replace("_", " "), f"{MIN_SYMBOLS} {ITEMS[task]} that a ceiling needs"
        if "ceiling" not in scores:
            yield f"The {name} has no ceiling, because nobody has the {need}."
        elif lacking := len(results.scores(task)) - len(scores):
            more = counted(lacking, "more person", "more people")
            yield f"The answer for the {name} leaves out {more}, for want of the {need}."


def _on_gaps(results: Tables) -> Iterator[str]:
    questions = results.once(compared)
    is_on_grid = "next_sample" in questions and not results.has("estimates")
    has_steps = bool(questions.keys() & {"next_cell", "next_sample"})
    if is_on_grid or (has_steps and results.settings.silences == "ignore"):
        yield "A step across a gap in the data is scored like any other, though more time has passed."
    yield from on_recording(results)


def _on_input(results: Tables) -> Iterator[str]:
    rows = results["notes"].astype({"kind": "str"})
    notes = dict(list(rows.groupby("kind")))
    if (dropped := notes.get("dropped")) is not None:
        which = "The reason" if len(dropped) == 1 else "The most common reason"
        yield (
            f"Reading dropped {counted(dropped['count'].sum(), 'row')} of locations. {which} is: "
            f"{dropped['note'][dropped['count'].idxmax()]}."
        )
    if (absent := notes.get("absent")) is not None:
        yield f"The input has no fixes for {people_text(len(absent))} in the setting `users`."
    if (skipped := notes.get("skipped")) is not None:
        names = ", ".join(note.partition(": ")[0] for note in skipped["note"][:MAX_NAMED_FILES])
        more = ", and more" * (len(skipped) > MAX_NAMED_FILES)
        yield f"Reading skipped {counted(len(skipped), 'file')} ({names}{more}). notes.csv says why."
    if results.settings.timezone is None:
        is_in_utc = (results["people"]["timezone"] == "UTC").any()
        if rows["code"].eq("utc_assumed").any():
            yield (
                "Times with no offset were taken to be in UTC. If they are local times, give their "
                "zone with `--timezone`."
            )
        elif (
            is_in_utc
            and not results.has_positions
            and (results.has("accuracy") or results.has("estimates"))
        ):
            yield "Hours and weekdays were taken in UTC. Give the local zone with `--timezone`."
