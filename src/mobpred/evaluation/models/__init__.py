"""Models of three kinds behind one protocol: built in, scikit-learn's, and users' own objects."""

from collections.abc import Iterable, Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from mobpred.core.errors import MobpredError
from mobpred.evaluation.models.blame import blamed
from mobpred.evaluation.models.classifier import Classifier
from mobpred.evaluation.models.imports import IMPORT_PATH, imported
from mobpred.evaluation.models.plugged import Plugged
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.protocol import Model


def usual_models(horizon: object) -> tuple[str, ...]:
    if horizon:
        return "stationary", "usual", "best"
    return "toploc", "recent", "markov", "markov2", "best"


def as_models(given: Any, folder: Path, best: Model) -> dict[str, Model]:
    """One model, a list of them, or a dict that names them. The user's code runs in `folder`."""
    if isinstance(given, Mapping):
        named = {str(name): model for name, model in given.items()}
    else:
        named = {}
        is_one = (
            isinstance(given, str) or hasattr(given, "predict") or not isinstance(given, Iterable)
        )
        for model in [given] if is_one else given:
            name = base = _name_of(model)
            while name in named:
                name = f"{base} {1 + sum(each.split()[0] == base for each in named)}"
            named[name] = model
    if not named:
        raise MobpredError("Give at least one model.")
    built_in = {**ALL_PREDICTORS, "best": best}
    return {name: _as_model(name, model, folder, built_in) for name, model in named.items()}


def known_name(name: str) -> str:
    if name not in ALL_PREDICTORS and not IMPORT_PATH.fullmatch(name):
        raise MobpredError(
            f"There is no model {name!r}. Give an import path, such as my_models:Nearest, or choose "
            f"from {', '.join(ALL_PREDICTORS)}"
        )
    return name


def _name_of(model: Any) -> str:
    if isinstance(model, str):
        return model
    return model.__name__ if isinstance(model, type) else type(model).__name__


def _as_model(name: str, model: Any, folder: Path, built_in: Mapping[str, Model]) -> Model:
    if isinstance(model, str):
        if known_name(model) in built_in:
            return built_in[model]
        model = imported(model, folder)
    if isinstance(model, type):
        with chdir(folder), blamed(name, "to start with no arguments"):
            model = model()
    if hasattr(model, "__sklearn_tags__"):
        from sklearn.base import is_classifier, is_regressor  # slow to import

        if is_classifier(model):
            return Classifier(name, model)
        if is_regressor(model):
            raise MobpredError(f"The model {name} is a regressor. Places need a classifier.")
    if not callable(getattr(model, "predict", None)):
        raise MobpredError(f"The model {name} has no method `predict(history)`.")
    return Plugged(name, model, folder)
