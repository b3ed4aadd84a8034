"""Every setting, with its default. docs/settings.md explains them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from mobpred.errors import MobpredError

Sampling = Literal["observed", "released", "filled"]
Analysis = Literal["bounds", "estimates", "baselines", "regression", "best"]
Role = Literal["user", "time", "date", "lat", "lon", "location", "trajectory"]


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("not a time zone name, such as Europe/Copenhagen or UTC") from None


def _text_id(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError('ids are text: put each in quotes, as in ["007"]')
    return value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | Path) else value


def _without_repeats(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _with_prerequisites(analyses: list[str]) -> list[str]:
    """In a fixed order, and with the baselines that the other predictors are compared with."""
    wanted = {*analyses, *(["baselines"] if {"regression", "best"} & {*analyses} else [])}
    return [name for name in get_args(Analysis) if name in wanted]


Some = BeforeValidator(_listed), Field(min_length=1), AfterValidator(_without_repeats)
Minutes = Annotated[int, Field(ge=1, le=10_080)]
Metres = Annotated[int, Field(ge=1, le=1_000_000)]
Order = Annotated[int, Field(ge=0, le=29)]
UserIds = Annotated[list[Annotated[str, BeforeValidator(_text_id)]], *Some]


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


class ReadSettings(Section):
    """How files are read."""

    users: Annotated[UserIds | None, BeforeValidator(lambda v: None if v == "all" else v)] = None
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    columns: dict[Role, Annotated[str, BeforeValidator(str)]] = {}
    header: bool = True
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    time_unit: Literal["s", "ms", "us", "ns", "excel"] | None = None
    one_person: bool = False


class Settings(ReadSettings):
    """A whole study."""

    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")] = "study"
    data: Path | None = None
    dataset: Literal["demo", "geolife", "studentlife"] | None = None
    events: Annotated[list[Path], BeforeValidator(_listed)] = []
    results: Path | None = None
    synthetic: bool = False
    analyses: Annotated[list[Analysis], *Some, AfterValidator(_with_prerequisites)] = list(
        get_args(Analysis)
    )
    scorecard: Annotated[list[Literal["smith", "cuttone"]], BeforeValidator(_listed)] = []
    shards: Annotated[int, Field(ge=1, le=1024)] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    demo_people: Annotated[int, Field(ge=1, le=1_000_000)] = 8
    demo_days: Annotated[int, Field(ge=1, le=3660)] = 98

    # The grid of Smith et al. The first sampling is the one that the main figures show.
    samplings: Annotated[list[Sampling], *Some] = ["observed"]
    orders: Annotated[list[Order], *Some] = [18, 17, 16, 15, 14, 13, 12, 11, 10]
    minutes: Annotated[list[Minutes], *Some] = [5, 10, 15, 30, 45, 60]
    focus_order: Order = 16
    focus_minutes: Minutes = 15
    fixed_max_order: Order = 15

    # The preparation of Cuttone et al.
    bin_minutes: Minutes = 15
    min_coverage: Annotated[float, Field(ge=0, le=1)] = 0.9
    min_days: Annotated[float, Field(ge=0)] = 90
    cell_m: Annotated[list[Metres], *Some] = [50, 500, 5000]
    bin_multiples: Annotated[list[Annotated[int, Field(ge=2, le=1000)]], *Some] = [2, 4]
    stop_m: Metres = 50
    stop_minutes: Annotated[float, Field(ge=0, le=10_080)] = 15
    stop_gap_hours: Annotated[float, Field(gt=0, le=1e6)] = 24
    place_m: Metres = 50
    place_min_stops: Annotated[int, Field(ge=1)] = 2
    other_place_m: Annotated[list[Metres], BeforeValidator(_listed)] = [25, 100, 200]
    window_minutes: Minutes = 30
    max_regression_stops: Annotated[int, Field(ge=2)] = 3000

    @property
    def results_folder(self) -> Path:
        return (self.results or Path("results", self.name)).expanduser()

    @property
    def input_paths(self) -> list[Path]:
        return [path for path in (self.data, *self.events) if path]

    def anchored(self) -> Self:
        """With input paths that hold in any working directory."""
        events = [path.expanduser().absolute() for path in self.events]
        data = self.data and self.data.expanduser().absolute()
        return self.model_copy(update={"data": data, "events": events})

    def portable(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=PORTABLE)

    @model_validator(mode="before")
    @classmethod
    def _label_the_demo(cls, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("dataset") != "demo":
            return values
        return values | ({"dataset": None} if values.get("data") else {"synthetic": True})


# What is stored with results: no paths, and nothing that leaves the results as they are.
PORTABLE = set(Settings.model_fields) - {"data", "events", "results", "shards"}
