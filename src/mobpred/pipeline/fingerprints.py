"""Fingerprints of all that a result depends on. They are part of its working file's name."""

import hashlib
import json
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from mobpred.pipeline.home import pins

PACKAGE = Path(__file__).resolve().parents[1]
# A package imports only from those before it, which a test checks.
LAYERS = (
    "core",
    "io",
    "symbols",
    "entropy",
    "synthetic",
    "datasets",
    "predictors",
    "evaluation",
    "analyses",
    "summaries",
    "results",
    "plotting",
    "report",
    "pipeline",
    "api",
    "cli",
)


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def code_up_to(layer: str) -> str:
    """All the code that a job in that layer can run, with the pipeline's own, which calls it."""
    layers = [*LAYERS[: LAYERS.index(layer) + 1], "pipeline"]
    return fingerprint(_dependencies(), *map(_files_of, layers))


@cache
def _files_of(layer: str) -> dict[str, str]:
    """Builds count too, so an edit to Cython counts again once it is compiled."""
    return {
        str(path.relative_to(PACKAGE)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (PACKAGE / layer).rglob("*")
        if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(".")
    }


@cache
def _dependencies() -> list[str]:
    """The installed versions, and the pins that jobs get under conda."""
    needed = [line for line in requires("mobility-predictability") or [] if "extra ==" not in line]
    return [*(version(re.split(r"[^\w.-]", line)[0]) for line in needed), *pins()]
