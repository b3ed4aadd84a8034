"""Models that rank the next place. Each module lists its own in `PREDICTORS`."""

from mobpred.core.registry import modules
from mobpred.predictors.protocol import Predictor

ALL_PREDICTORS: dict[str, Predictor] = {
    predictor.name: predictor
    for module in modules(__name__, "baselines", "regressions", "best").values()
    for predictor in module.PREDICTORS
}


def predictors_of(analysis: str, task: str) -> list[Predictor]:
    return [p for p in ALL_PREDICTORS.values() if p.analysis == analysis and task in p.tasks]
