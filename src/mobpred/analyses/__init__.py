"""What is worked out for each person. Each module has an `ANALYSIS`."""

from mobpred.analyses.protocol import Analysis
from mobpred.core.registry import modules

ANALYSES: dict[str, Analysis] = {
    name: module.ANALYSIS
    for name, module in modules(
        __name__,
        "people",
        "bounds",
        "estimates",
        "baselines",
        "regression",
        "best",
        "timing",
        "horizons",
        "measures",
        "comparison",
    ).items()
}
ALWAYS = "people"
OPTIONAL = [name for name in ANALYSES if name != ALWAYS]
USUAL = [name for name in OPTIONAL if ANALYSES[name].is_usual]
