"""From the command line to settings."""

from pathlib import Path
from typing import Any

from mobpred.errors import MobpredError
from mobpred.pipeline.home import packaged_study, parse_yaml, read_settings
from mobpred.settings import Settings

PLAIN_OPTIONS = ("data", "timezone", "events", "date_order", "time_unit", "one_person")


def chosen_settings(options: dict[str, Any]) -> Settings:
    """Options override --set, which overrides --config, which overrides --study."""
    values = packaged_study(options["study"]) if options["study"] else {}
    if options["config"]:
        values |= read_settings(Path(options["config"]))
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
    if not values.get("data") and not values.get("dataset"):
        raise MobpredError("Give DATA, a file or folder of traces, or try --study demo.")
    return Settings.parse(values)


def _split(assignment: str, usage: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise MobpredError(f"Cannot use `{assignment}`: {usage}.")
    return name.strip(), value.strip()
