"""From the command line to settings."""

from pathlib import Path
from typing import Any

import yaml

from mobpred.core.errors import MobpredError
from mobpred.results.settings import Settings, StudySettings

PLAIN_OPTIONS = ("data", "study", "timezone", "events", "date_order", "time_unit", "one_person")


def chosen_settings(options: dict[str, Any]) -> StudySettings:
    """Options override --set, which overrides --config, which overrides --study."""
    values = read_settings(Path(options["config"])) if options["config"] else {}
    for assignment in options["assignments"] or []:
        name, text = _split(assignment, "--set takes NAME=VALUE")
        is_list = "," in text and not text.startswith(("[", "{"))
        values[name] = parse_yaml(f"[{text}]" if is_list else text)
    values |= {name: options[name] for name in PLAIN_OPTIONS if options[name]}
    if options["columns"]:
        pairs = options["columns"].split(",")
        values["columns"] = dict(_split(pair, "--columns takes ROLE=NAME,...") for pair in pairs)
    if options["no_header"]:
        values["header"] = False
    if not any(values.get(name) for name in ("data", "dataset", "study")):
        raise MobpredError("Give DATA, a file or folder of traces, or try --study demo.")
    return Settings.parse(values)


def _split(assignment: str, usage: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise MobpredError(f"Cannot use `{assignment}`: {usage}.")
    return name.strip(), value.strip()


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
