"""Tables over people, made from other tables. Each module lists its own in `SUMMARIES`."""

from mobpred.core.registry import modules
from mobpred.summaries.protocol import Summary

ALL_SUMMARIES: dict[str, Summary] = {
    name: summary
    for module in modules(
        __name__,
        "answer",
        "heatmaps",
        "selection",
        "models",
        "claims",
        "comparison",
        "timing",
        "horizons",
        "measures",
    ).values()
    for name, summary in module.SUMMARIES.items()
}
