"""Which topics a study's tables can support."""

import pandas as pd

from mobpred.figures.catalogue import ALL_TOPICS, TOPICS, Topic
from mobpred.study.results import Results

NOBODY_QUALIFIES = (
    "nobody qualifies for prediction: people.csv says why, and which settings would admit them"
)
NO_VALUES = {
    "estimates": "nobody has 20 samples",
    "heatmaps": "nobody has bounds: the data is too short, or sparser than every time step",
    "heatmaps_achieved": "nobody has bounds to hold the predictors against",
    "radii": "location ids have no radius, or nobody has a stop",
}


def obstacle(topic: Topic, results: Results) -> str | None:
    """Why the topic cannot be drawn, if it cannot."""
    table, column = topic.needs
    if table not in results:
        return "its analysis is not in the setting `analyses`"
    if topic is TOPICS["samplings"] and len(results.settings.samplings) < 2:
        return "the setting `samplings` has only one"
    if results[table][column].notna().any():
        return None
    if table not in ("estimates", "heatmaps", "heatmaps_achieved") and not results.has("places"):
        return NOBODY_QUALIFIES
    return NO_VALUES.get(table, "nobody has enough stops")


def skipped(results: Results) -> pd.DataFrame:
    reasons = {name: obstacle(topic, results) for name, topic in TOPICS.items()}
    return pd.DataFrame([{"figures": name, "reason": why} for name, why in reasons.items() if why])


def drawable(results: Results) -> list[Topic]:
    return [topic for topic in ALL_TOPICS.values() if obstacle(topic, results) is None]
