"""Words about the recording: where the data cannot tell, and results may measure the device."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mobpred.report.words import counted, people_text, percent
from mobpred.summaries.answer import compared
from mobpred.summaries.tables import Tables
from mobpred.symbols.sampling import JITTER
from mobpred.symbols.timeline import USUAL_STEP_MINUTES

LEAST_ACCOUNTED = 0.85
NOTABLE_INFERRED = 0.0005  # any less would be shown as 0.0%
LONG_STAY_DAYS = 14
NOTABLE_SPREAD, NOTABLE_CORRELATION, LEAST_Z = 0.1, 0.5, 2.3
SHARES = {
    "accounted": "their time that is accounted for",
    "inferred": "their time steps that were inferred",
}
RESULTS = {"best": "Our model's accuracy", "markov": "Accuracy", "ceiling": "The ceiling"}
STEPS = {"observed": "with a fix at both ends", "moved": "in which the person moved"}
IGNORED = {
    "coarse_fixes": "too coarse to show a place",
    "impossible_fixes": "in a jump that nobody could make",
}


def on_kinds_of_step(results: Tables) -> Iterator[str]:
    """The next cell without the steps that were inferred, and without those spent in one cell."""
    if not results.has("step_scores"):
        return
    scores, rows = results.once(compared)["next_cell"], results["step_scores"]
    model, name = ("best", "our model") if "best" in scores else ("markov", "the Markov chain")
    rows = rows[(rows["model"] == model) & rows["user"].isin(scores.index)]
    said = [
        f"{percent(own.mean())} of the steps {kind}"
        + (f" ({people_text(len(own))})" if len(own) < len(scores) else "")
        for steps, kind in STEPS.items()
        if len(own := rows.loc[rows["steps"] == steps, "accuracy"])
    ]
    if said:
        yield f"Taken apart, {name} gets {', and '.join(said)}."


def on_recording(results: Tables) -> Iterator[str]:
    if results.has("accuracy"):
        people = results["people"].set_index("user").query("has_prediction")
        for kind in (_on_kinds, _on_missed_visits, _on_long_stays, _on_inference):
            yield from kind(people)
        yield from _on_dependence(results, people)


def _on_kinds(people: pd.DataFrame) -> Iterator[str]:
    counts = people.query("places_from == 'positions'")["visits_from"].value_counts()
    if counts.get("fixes") and counts.get("check-ins"):
        yield (
            f"The answer mixes two kinds of data. The positions of {people_text(counts['check-ins'])} "
            f"look like check-ins, so each was taken as a visit. Those of {people_text(counts['fixes'])} "
            "look like fixes, among which stays were found. If they are all of one kind, add `--set "
            "positions=fixes` or `--set positions=check-ins`."
        )


def _on_missed_visits(people: pd.DataFrame) -> Iterator[str]:
    people = people[people["visits_from"] == "fixes"]
    effect = "A record that misses visits tends to make the next place look easier than it is."
    if len(patchy := people["accounted"][people["accounted"] < LEAST_ACCOUNTED]):
        yield (
            f"Whole visits may be missing for {people_text(len(patchy))}, because the data accounts for "
            f"only {percent(patchy.mean())} of their time{', on average' * (len(patchy) > 1)}. {effect}"
        )
        effect = ""
    waits = people[["step_minutes", "interval_minutes"]].min(axis=1)[people["accounted"].notna()]
    if slow := int((waits > JITTER * USUAL_STEP_MINUTES).sum()):
        yield (
            f"Short visits may be missing for {people_text(slow)}, whose fixes usually come over "
            f"{USUAL_STEP_MINUTES} minutes apart. {effect}"
        ).strip()


def _on_long_stays(people: pd.DataFrame) -> Iterator[str]:
    if len(days := people["longest_stay_days"][people["longest_stay_days"] >= LONG_STAY_DAYS]):
        yield (
            f"The data of {people_text(len(days))} has a single stay of over two weeks, and the longest "
            f"lasts {days.max():,.0f} days. A device that was lost or left behind looks like that, and is "
            "very easy to predict. The column `longest_stay_days` of people.csv shows whose it is."
        )


def _on_inference(people: pd.DataFrame) -> Iterator[str]:
    if (share := people["inferred"].mean()) > NOTABLE_INFERRED:
        yield (
            f"On average, {percent(share)} of a person's time steps had no fix, and were inferred from "
            "a silence in which the person seems to have stayed put."
        )
    for column, reason in IGNORED.items():
        if count := int(people[column].sum()):
            yield f"Stays were found without {counted(count, 'fix', 'fixes')} for being {reason}."


def _on_dependence(results: Tables, people: pd.DataFrame) -> Iterator[str]:
    """For each question, the strongest rank correlation, if it is strong and more than chance."""
    for question, scores in results.once(compared).items():
        found = [
            (_rank_correlation(scores[result], people[share]), result, share)
            for result in RESULTS
            for share in SHARES
            if result in scores
        ]
        correlation, result, share = max(found, key=lambda each: abs(each[0]), default=(0, "", ""))
        if abs(correlation) >= NOTABLE_CORRELATION:
            asked, way = question.replace("_", " "), "rises" if correlation > 0 else "falls"
            yield (
                f"{RESULTS[result]} for the {asked} {way} "
                f"from person to person with the share of {SHARES[share]} (the rank correlation is "
                f"{correlation:.2f}). So differences between people may come from their devices."
            )


def _rank_correlation(result: pd.Series, share: pd.Series) -> float:
    both = pd.concat([result, share], axis=1, ignore_index=True).dropna()
    if len(both) < 3 or np.ptp(both[1]) < NOTABLE_SPREAD or both[0].nunique() < 2:
        return 0
    correlation = both.rank().corr().iloc[0, 1]
    return correlation if abs(correlation) * np.sqrt(len(both) - 1) >= LEAST_Z else 0
