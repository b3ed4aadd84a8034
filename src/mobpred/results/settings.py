"""All of a study's settings: its own, and those that its analyses and summaries declare."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from mobpred.analyses import ANALYSES, OPTIONAL, USUAL
from mobpred.core.settings import ReadSettings, SeedSettings, Some, comma_listed, listed
from mobpred.datasets import DATASETS
from mobpred.datasets.protocol import Dataset
from mobpred.evaluation.splits import column_of
from mobpred.results.folder import shared_folder_around
from mobpred.results.presets import PRESETS, with_presets
from mobpred.summaries import ALL_SUMMARIES

OTHER_PATHS = ("groups", "models_from")  # jobs need these, which the results do not store


def _among(choices: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return name

    return AfterValidator(check)


def _with_prerequisites(analyses: list[str]) -> list[str]:
    wanted = set(analyses)
    for name in reversed(OPTIONAL):  # each comes after those that it needs
        wanted |= {*ANALYSES[name].needs} if name in wanted else set()
    return [name for name in OPTIONAL if name in wanted]


class StudySettings(ReadSettings, SeedSettings):
    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")] = "study"
    study: Annotated[str, _among(DATASETS)] | None = None
    preset: Annotated[str, _among(PRESETS)] | None = None
    data: Path | None = None
    dataset: Annotated[str, _among(DATASETS)] | None = None
    events: Annotated[list[Path], BeforeValidator(listed)] = []
    groups: Path | None = None
    results: Path | None = None
    work: Path | None = None
    synthetic: bool = False
    figures: Literal["main", "all"] = "main"
    analyses: Annotated[
        list[Annotated[str, _among(OPTIONAL)]], *Some, AfterValidator(_with_prerequisites)
    ] = USUAL
    shards: Annotated[int, Field(ge=1, le=1024)] | None = None
    demo_people: Annotated[int, Field(ge=1, le=1_000_000)] = 8
    demo_days: Annotated[int, Field(ge=1, le=3660)] = 98

    @property
    def results_folder(self) -> Path:
        return (self.results or Path("results", self.name)).expanduser()

    @property
    def work_folder(self) -> Path:
        results = self.results_folder
        results = results if results.name not in ("", "..") else results.resolve()
        if not self.work and (shared := shared_folder_around(results)):
            inner = results.resolve().relative_to(shared).parts
            results = shared.with_name(".".join([shared.name, *inner]))
        return (self.work or results.parent / f"{results.name}.work").expanduser()

    @property
    def input_paths(self) -> list[Path]:
        return [path for path in (self.data, *self.events, self.groups) if path]

    def anchored(self) -> Self:
        """With input paths that hold in any working directory."""
        events = [path.expanduser().absolute() for path in self.events]
        data = self.data and self.data.expanduser().absolute()
        here = {
            name: path.expanduser().absolute()
            for name in OTHER_PATHS
            if (path := getattr(self, name))
        }
        return self.model_copy(update={"data": data, "events": events, **here})

    def portable(self) -> dict[str, Any]:
        """What is stored with results: no paths, and nothing that leaves the results as they are."""
        return self.model_dump(
            mode="json",
            exclude={
                "study",
                "preset",
                "data",
                "events",
                "results",
                "work",
                "shards",
                *OTHER_PATHS,
            },
        )

    def for_jobs(self) -> dict[str, Any]:
        return self.portable() | self.anchored().model_dump(mode="json", include=set(OTHER_PATHS))

    @model_validator(mode="before")
    @classmethod
    def _with_presets(cls, values: dict[str, Any]) -> dict[str, Any]:
        return _with_implied(with_presets(values))


def _with_implied(values: dict[str, Any]) -> dict[str, Any]:
    """A setting brings in the analysis that uses it, and a split by a column has that column read."""
    given = {
        name
        for name, value in values.items()
        if name in _DECLARED and value is not None and value != _DECLARED[name][1].default
    }
    asked = [name for name, each in ANALYSES.items() if given & set(each.asked_by)]
    if asked and isinstance(chosen := comma_listed(values.get("analyses", USUAL)), list):
        values = values | {"analyses": [*chosen, *(name for name in asked if name not in chosen)]}
    column = column_of(values.get("split"))
    # The papers' rules count every row, and so does a split that was published with its rows.
    preset = values.get("preset") or DATASETS.get(str(values.get("dataset")), Dataset()).preset
    is_released = comma_listed(values.get("samplings")) in (["released"], ("released",))
    if column or is_released or preset == "papers":
        values = {"duplicates": "keep", **values}
    context = listed(values.get("context") or [])
    return values | ({"context": [*context, column]} if column and column not in context else {})


SECTIONS = [
    *(each.settings for each in ANALYSES.values()),
    *(each.settings for each in ALL_SUMMARIES.values()),
]
_DECLARED: dict[str, Any] = {
    name: (declared.annotation, declared)
    for each in SECTIONS
    for name, declared in each.model_fields.items()
}
Settings = create_model("Settings", __base__=StudySettings, **_DECLARED)
