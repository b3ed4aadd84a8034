"""The answer in a few lines, as the report opens with it and as the terminal prints it."""

from typing import Any

import pandas as pd

from mobpred.evaluation.ceiling import MIN_SYMBOLS
from mobpred.report.recording import on_kinds_of_step
from mobpred.report.topics.heatmaps import grid_is_useless
from mobpred.report.words import interval_text, people_text, percent
from mobpred.summaries.answer import answer_of, bounds_near_focus, has_old_intervals
from mobpred.summaries.tables import Tables
from mobpred.symbols.cells import healpix_area_text

FEW_PEOPLE = 10
SAID_OF = {
    "toploc": "Always guessing their most visited place so far is right {} of the time",
    "toploc_other": "Always guessing their most visited other place so far is right {} of the time",
    "stationary": "Always guessing “no move” is right {} of the time",
    "markov": "Guessing what most often came next (a Markov chain) is right {} of the time",
    "best": "Our model, which learns their habits, is right {} of the time",
    "ceiling": "The ceiling, what the best possible predictor would get, is about {}",
    "bound_smith": "The refined bound of Smith et al. puts the limit at {}",
    "bound_song": "The original bound of Song et al. puts it at {}",
}


def headline(results: Tables) -> list[str]:
    """A paragraph for each question, with a line for each measure."""
    paragraphs = []
    for question, rows in answer_of(results).groupby("question", sort=False):
        people = rows["users"].max()
        whose = "For 1 person" if people == 1 else f"Means over the same {people_text(people)}"
        lines = [_line(row) for row in rows.to_dict("records")]
        lines += on_kinds_of_step(results) if question == "next_cell" else []
        paragraphs.append("\n- ".join([f"{_asked(results, str(question))} {whose}:", *lines]))
    return paragraphs or [f"This study gives no answer, because {_why_no_answer(results)}."]


def how_to_read(results: Tables) -> list[str]:
    """What the intervals are, and what a limit is worth."""
    rows, sentences = answer_of(results), []
    over_people = rows[rows["low"].notna() & rows["measure"].ne("ceiling")]
    if len(over_people):
        sentences.append(
            "Brackets hold 95% intervals: how far a mean could move with another sample of such people."
        )
        if has_old_intervals(results) and over_people["users"].min() < FEW_PEOPLE:
            sentences.append(f"With under {FEW_PEOPLE} people they tend to be too narrow.")
    if rows["measure"].eq("ceiling").any():
        sentences.append(
            "The ceiling is an estimate from each person's own past, and no guarantee. Its brackets hold "
            + (
                "a person's own 90% interval, on average."
                if has_old_intervals(results)
                else "a 90% interval that includes the error of our estimator, which more people do not cure."
            )
        )
    if rows["measure"].eq("bound_smith").any():
        sentences.append(
            "A bound is a limit on accuracy that is worked out from how random a sequence looks. It "
            "is often far above what a predictor reaches, and is at times beaten."
        )
    return [" ".join(sentences)] if sentences else []


def _line(row: dict[str, Any]) -> str:
    text = SAID_OF[row["measure"]].format(percent(row["mean"]))
    if pd.notna(row["low"]):
        level = "90% interval: " if row["measure"] == "ceiling" else ""
        text += f" ({level}{interval_text(row['low'], row['high'])})"
    return f"{text}."


def _asked(results: Tables, question: str) -> str:
    if question == "next_place":
        if results.settings.repeats == "keep":
            return (
                "Next place: where will a person's next visit be, be it the same place or another?"
            )
        return "Next place: when a person moves on, which place do they go to?"
    if question == "next_cell":
        size = f"in which {results.settings.cell_m[0]:,} m square of the map"
        where = size if results.has_positions else "at which location id"
        return f"Next cell: {where} will a person be {_later(results.steps_minutes())}?"
    if question == "next_observed_sample":
        return "The same question, with only the samples that were really observed."
    rows = sequences_of(results, question)
    order = rows["order"].iloc[0]
    where = (
        "at which location id"
        if pd.isna(order)
        else f"in which cell of the map, of {healpix_area_text(int(order))},"
    )
    if question == "next_row":
        return f"Next recorded location: {where} will a person's next row be, repeats included?"
    is_released = rows["sampling"].eq("released").any()
    clock = ", by the lagging clock of Smith et al.'s code" if is_released else ""
    return f"Next location: {where} will a person be {_later(rows['minutes'])}{clock}?"


def sequences_of(results: Tables, question: str) -> pd.DataFrame:
    """For a question other than the two tasks: each person's sampling, order and step."""
    if not results.has("estimates"):
        return results.once(bounds_near_focus)
    rows = results["estimates"]
    return rows[rows["minutes"].isna() == (question == "next_row")]


def _later(minutes: pd.Series) -> str:
    least, most = int(minutes.min()), int(minutes.max())
    if least == most:
        return f"{least:,} minute{'s' * (least != 1)} later"
    return f"one time step later ({least:,} to {most:,} minutes, as their data allows)"


def _why_no_answer(results: Tables) -> str:
    if "accuracy" in results:
        return "nobody qualifies for prediction"
    if "estimates" in results:
        return f"nobody has the {MIN_SYMBOLS} samples that a ceiling needs"
    if "bounds" in results:
        advice = "To predict visits, add `best` to the setting `analyses`"
        return f"{grid_is_useless(results)}. {advice}"
    return "the setting `analyses` has no analysis that predicts"
