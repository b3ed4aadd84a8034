"""The libraries that only some formats need."""

from importlib import import_module
from types import ModuleType

from mobpred.core.errors import MobpredError


def optional(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise MobpredError(
            f"reading it needs {module}, which comes with the extra `formats`: "
            'pip install "mobility-predictability[formats]"'
        ) from None
