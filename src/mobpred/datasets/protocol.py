"""What mobpred knows about a data set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Archive(NamedTuple):
    file_name: str
    url: str
    sha256: str | None
    size_bytes: int  # roughly, for planning before it is there
    terms: str


@dataclass(frozen=True)
class Dataset:
    """It is either downloaded as an `archive`, or invented."""

    citation: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # what `study: NAME` stands for
    preset: str = "none"  # the rules under which it is studied, unless others are asked for
    archive: Archive | None = None
    is_invented: bool = False
    paper: str = ""  # the scorecard's name for the paper that used this very data
    paper_people: tuple[str, ...] = ()
    cohort_of: Callable[[str], str] | None = None  # a split of its people, to be reported apart
    weights: Path | None = None  # for `best`, if its shared ones were fitted on these people
