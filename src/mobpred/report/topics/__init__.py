"""The report's topics: figures and words, made from tables alone. Each module lists its `TOPICS`."""

from mobpred.core.registry import modules
from mobpred.report.topics.protocol import Topic

ALL_TOPICS: dict[str, Topic] = {
    name: topic
    for module in modules(
        __name__,
        "answer",
        "comparison",
        "horizons",
        "groups",
        "timing",
        "measures",
        "estimates",
        "heatmaps",
        "bounds",
        "prediction",
        "places",
        "models",
        "calibration",
        "leaderboard",
    ).values()
    for name, topic in module.TOPICS.items()
}
