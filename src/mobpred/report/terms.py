"""Terms and model names, each explained in the first section of the report that uses it."""

import re
from collections.abc import Iterable, Mapping

from mobpred.predictors import ALL_PREDICTORS
from mobpred.report.words import joined

TERMS = {
    "place": "A spot where a person spends time, such as a home or a shop. Visits that lie close "
    "together, or that have the same location id, are at one place.",
    "fix": "One record of where a person was at one time.",
    "visit": "One spell at a place. In a GPS trace it is a time in which the fixes stay close together. A "
    "row that records a stay or a check-in is a visit as it stands.",
    "stay": "A time that a person spends in one spot, with a start and an end. The tables call it a stop.",
    "check-in": "A record that someone was at a place at one moment, and not when they came or left.",
    "location id": "A name or number that stands for a location, such as a venue or a phone mast.",
    "silence": "A wait between two fixes that is clearly longer than the device's usual one.",
    "cell": "The map is cut into equal tiles, called cells. Where the data has location ids and no "
    "positions, each id counts as a cell.",
    "time step": "The time between one look at a person's location and the next.",
    "online": "An online prediction is made from what came before it. The model then sees what "
    "really happened, learns from that, and predicts again.",
    "accuracy": "The share of predictions in which the model's first guess is right.",
    "percentage point": "A difference between shares: 55% is five points above 50%.",
    "split": "A division of the rows into training rows, which models learn from, and test rows.",
    "Markov chain": "A model that guesses whatever has most often followed the current location.",
    "our model": "The model that the tables and figures call `best`. It weighs many kinds of "
    "evidence from a person's past, such as habits at this hour. The name does not promise that it wins.",
    "ceiling": "Our estimate of the accuracy of a predictor that already knew the person's habits. "
    "It is too low if they follow a pattern that our models cannot see.",
    "exploration": "A visit to a place where the person has not been before, as far as the data shows.",
    "logistic regression": "A statistical model that learns how strongly each given fact, or "
    "feature, points to each outcome.",
    "F1 score": "A score from 0 to 1 for foreseeing an event. It is high only if most events are "
    "foreseen (recall) and most alarms are true (precision).",
    "entropy": "How surprising the next location is on average, given the earlier ones, in bits. At 0 "
    "bits it is certain, and each further bit is like doubling the number of equally likely choices. "
    "It has to be estimated, by the formula of Song et al. (`song`) or of Smith et al. (`smith`).",
    "Fano bound": "The highest accuracy that is compatible with a sequence's entropy (how random it "
    "is) and its number of locations. The entropy is only estimated, so a predictor can beat the bound.",
    "original bound": "The Fano bound of Song et al., which lets any of the N locations that the "
    "person visited come next.",
    "refined bound": "The Fano bound of Smith et al., which counts only Nᵣ locations: the most that "
    "ever followed any one location. It is never above the original bound.",
    "resolution": "A cell size together with a time step. These cells come from HEALPix, a grid of "
    "equal areas on the globe. Each rise in its order, shown in brackets, quarters the area.",
    "walkable": "A resolution is walkable if someone at 5 km/h crosses a cell within one time step.",
    "converged": "An entropy estimate has converged if it rests on at least 500 samples, and stayed "
    "within 10% of its final value while the second half of them came in.",
    "observed sampling": "A sample, the location at one time step, is kept only if a fix lies within "
    "half a step of it. Nothing is invented.",
    "filled sampling": "Every time step within a trip gets a sample from the nearest fix, even in a gap.",
    "released sampling": "The way in which Smith et al.'s published code takes samples. After a gap "
    "its clock falls behind, and takes fixes that are seconds apart for a whole step apart.",
}
FEATURES = {
    "location": "the current place",
    "hour": "the hour of the day",
    "weekhour": "the hour of the week",
    "weekday": "the day of the week",
    "weekend": "whether it is the weekend",
    "explore_before": "whether the previous place was new",
    "explore_now": "whether the current place is new",
    "home": "whether the person is at home, their most visited place so far",
    "d_from_home": "the distance from home",
    "sms_received": "the number of SMS received shortly before arriving",
    "sms_sent": "the number of SMS sent shortly before arriving",
    "calls_received": "the number of calls received shortly before arriving",
    "calls_sent": "the number of calls made shortly before arriving",
    "bt_entropy": "how varied the Bluetooth devices seen shortly before arriving were",
    "bt_unique": "the number of Bluetooth devices seen shortly before arriving",
}
MAX_NAMED_FEATURES = 3


class Glossary:
    """Remembers what the page has explained so far."""

    def __init__(self) -> None:
        self._explained: dict[str, str] = {}

    def explain(
        self, texts: Iterable[str], models: Iterable[str] = (), own: Mapping[str, str] = {}
    ) -> tuple[dict[str, str], list[str]]:
        """The terms that are new here, with their meanings, and those that were explained above."""
        used = _terms_in(texts) | {**own, **{f"`{name}`": model_text(name) for name in models}}
        new = {term: said for term, said in used.items() if term not in self._explained}
        while further := _terms_in(new.values()).keys() - new.keys() - self._explained.keys():
            new |= {term: TERMS[term] for term in sorted(further)}  # explanations use terms too
        self._explained |= new
        return new, [term for term in used if term not in new]


def _terms_in(texts: Iterable[str]) -> dict[str, str]:
    text = " ".join(texts)
    return {
        term: said for term, said in TERMS.items() if re.search(rf"\b{term}(e?s)?\b", text, re.I)
    }


def glossary_page() -> str:
    """docs/glossary.md, which `python -m mobpred.report.terms` prints."""
    entries = (f"- **{term[0].upper()}{term[1:]}.** {said}\n" for term, said in TERMS.items())
    return f"# Glossary\n\nThe report explains its terms in the same words.\n\n{''.join(entries)}"


def model_text(name: str) -> str:
    if name == "random":
        return "Guesses at random that the next place is new, as often as that has been so."
    if name not in ALL_PREDICTORS:
        return "A model of the user's own, from the setting `models`."
    predictor = ALL_PREDICTORS[name]
    if predictor.analysis != "regression":
        kind = "Our own: " if name == "best" else "Guesses "
        return f"{kind}{predictor.description}."
    if len(predictor.features) > MAX_NAMED_FEATURES:
        return f"A logistic regression on all {len(predictor.features)} features together."
    return f"A logistic regression on {joined(FEATURES.get(each, each) for each in predictor.features)}."


if __name__ == "__main__":
    print(glossary_page(), end="")
