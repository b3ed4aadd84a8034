"""What settings are made of. Each is declared in a `Section`, beside the code that reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from mobpred.core.errors import MobpredError

Role = Literal[
    "user",
    "device",
    "time",
    "date",
    "end",
    "lat",
    "lon",
    "point",
    "point_lat_lon",
    "offset",
    "location",
    "trajectory",
    "accuracy",
    "valid",
    "outlier",
]


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("not a time zone name, such as Europe/Copenhagen or UTC") from None


def _text_id(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError('ids are text: put each in quotes, as in ["007"]')
    return value


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | Path) else value


def comma_listed(value: Any) -> Any:
    """For values that hold no commas themselves, unlike ids."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else listed(value)


def _without_repeats(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _none_as_null(value: Any) -> Any:
    return None if str(value).lower() == "none" else value


_DISTINCT = Field(min_length=1), AfterValidator(_without_repeats)
Some = BeforeValidator(comma_listed), *_DISTINCT
Minutes = Annotated[int, Field(ge=1, le=10_080)]
Metres = Annotated[int, Field(ge=1, le=1_000_000)]
SomeIds = Annotated[
    list[Annotated[str, BeforeValidator(_text_id)]], BeforeValidator(listed), *_DISTINCT
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, or name each one that is wrong."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            faults = [
                f"There is no setting `{fault['loc'][0]}`. The settings are: "
                f"{', '.join(cls.model_fields)}."
                if fault["type"] == "extra_forbidden"
                else f"Setting `{fault['loc'][0]}` cannot be {fault['input']!r}: "
                f"{fault['msg'].removeprefix('Value error, ')}."
                for fault in error.errors()
            ]
            raise MobpredError("\n".join(faults)) from None

    @classmethod
    def of(cls, settings: "Section") -> Self:
        """This section alone, so that code which is given it can read no other setting."""
        return cls.model_construct(**{name: getattr(settings, name) for name in cls.model_fields})


class ZoneSettings(Section):
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None


class SeedSettings(Section):
    seed: Annotated[int, Field(ge=0)] = 0


class ContextSettings(Section):
    context: Annotated[
        list[Annotated[str, BeforeValidator(str)]],
        BeforeValidator(listed),
        AfterValidator(_without_repeats),
    ] = []


class ReadSettings(ZoneSettings, ContextSettings):
    """How files are read."""

    users: Annotated[SomeIds | None, BeforeValidator(lambda v: None if v == "all" else v)] = None
    columns: dict[Role, Annotated[str, BeforeValidator(str)]] = {}
    header: bool = True
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    time_unit: Literal["s", "ms", "us", "ns", "excel"] | None = None
    one_person: bool = False
    max_accuracy_m: Annotated[Metres | None, BeforeValidator(_none_as_null)] = 1000
    duplicates: Literal["drop", "keep"] = "drop"
    overlaps: Literal["drop", "keep"] = "drop"
