"""Formats, data sets, predictors, analyses, summaries and figures are each one module, by name."""

from importlib import import_module
from types import ModuleType


def modules(package: str, *names: str) -> dict[str, ModuleType]:
    return {name: import_module(f"{package}.{name}") for name in names}
