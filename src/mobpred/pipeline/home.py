"""Where the workflow's own files are, and the studies that come with it."""

from pathlib import Path
from typing import Any

import yaml

from mobpred.errors import MobpredError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the workflow inside the package. In a checkout it is at the top.
WORKFLOW_HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent.parent


def packaged_study(name: str) -> dict[str, Any]:
    return read_settings(WORKFLOW_HOME / "config" / f"{name}.yaml")


def read_settings(path: Path) -> dict[str, Any]:
    try:
        values = parse_yaml(path.read_bytes()) or {}
    except OSError as error:
        raise MobpredError(f"{path}: {error.strerror}.") from None
    except MobpredError as error:
        raise MobpredError(f"{path}: {error}") from None
    if not isinstance(values, dict):
        raise MobpredError(f"{path}: settings are written as `name: value`, one to a line.")
    return {name: value for name, value in values.items() if value not in ("", "null", "~")}


def parse_yaml(text: str | bytes) -> Any:
    """Every value stays text, so that the id 007 is not read as the number 7."""
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise MobpredError(f"not valid YAML: {error}") from None
