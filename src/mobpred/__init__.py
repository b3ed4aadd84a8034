"""How predictable is this movement? docs/tutorial.md is the place to start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mobpred.api.evaluation import Evaluation, evaluate
    from mobpred.api.forecasting import forecast
    from mobpred.api.online import online_accuracy
    from mobpred.api.reading import read, read_events
    from mobpred.api.steps import cell_sequences, healpix_sequences, place_sequences, stops, visits
    from mobpred.api.study import Study, analyse, load
    from mobpred.core.errors import MobpredError
    from mobpred.entropy.bounds import Predictability, predictability
    from mobpred.entropy.fano import fano_bound
    from mobpred.entropy.missing import corrected_entropy
    from mobpred.entropy.rates import entropy_rate, match_lengths
    from mobpred.evaluation.ceiling import BestAccuracy, best_accuracy
    from mobpred.evaluation.habits import regularity, stationarity, weekly_regularity
    from mobpred.predictors.logistic import online_logistic
    from mobpred.synthetic.cohort import demo_cohort

# Each name is imported when first used, so that `import mobpred` is instant.
_NAMES = {
    "entropy.bounds": ["Predictability", "predictability"],
    "entropy.fano": ["fano_bound"],
    "entropy.missing": ["corrected_entropy"],
    "entropy.rates": ["entropy_rate", "match_lengths"],
    "core.errors": ["MobpredError"],
    "api.reading": ["read", "read_events"],
    "api.study": ["Study", "analyse", "load"],
    "evaluation.ceiling": ["BestAccuracy", "best_accuracy"],
    "evaluation.habits": ["regularity", "stationarity", "weekly_regularity"],
    "predictors.logistic": ["online_logistic"],
    "api.evaluation": ["Evaluation", "evaluate"],
    "api.forecasting": ["forecast"],
    "api.online": ["online_accuracy"],
    "api.steps": ["cell_sequences", "healpix_sequences", "place_sequences", "stops", "visits"],
    "synthetic.cohort": ["demo_cohort"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = [
    "BestAccuracy",
    "Evaluation",
    "MobpredError",
    "Predictability",
    "Study",
    "analyse",
    "best_accuracy",
    "cell_sequences",
    "corrected_entropy",
    "demo_cohort",
    "entropy_rate",
    "evaluate",
    "fano_bound",
    "forecast",
    "healpix_sequences",
    "load",
    "match_lengths",
    "online_accuracy",
    "online_logistic",
    "place_sequences",
    "predictability",
    "read",
    "read_events",
    "regularity",
    "stationarity",
    "stops",
    "visits",
    "weekly_regularity",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mobpred' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"mobpred.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
