"""Takes people through analyses, a batch at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from mobpred.analyses import ANALYSES
from mobpred.analyses.prepared import Prepared
from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.processes import in_processes
from mobpred.core.settings import ReadSettings
from mobpred.core.tables import conform

MAX_BATCH_PEOPLE = 500
BATCHES_PER_CORE = 8  # people differ in cost, and no core should be left waiting
Batch = dict[tuple[str, str], pa.Table]  # by analysis and table


def needing_fit(names: Iterable[str], settings: ReadSettings) -> list[str]:
    return [name for name in names if ANALYSES[name].needs_fit(settings)]


def fit_on(name: str, people: Iterable[Person], settings: ReadSettings) -> Any:
    analysis = ANALYSES[name]
    return analysis.fit(
        (Prepared(each, settings.timezone) for each in people), analysis.settings.of(settings)
    )


def analyse_people(
    names: Sequence[str],
    people: Sequence[Person],
    settings: ReadSettings,
    cores: int = 1,
    fitted: Mapping[str, Any] | None = None,
) -> Iterator[Batch]:
    """There is always a batch, if only an empty one."""
    size = MAX_BATCH_PEOPLE
    if cores > 1:
        size = min(size, 1 + len(people) // (BATCHES_PER_CORE * cores))
    batches = [people[start : start + size] for start in range(0, len(people) or 1, size)]
    return in_processes(
        [partial(_analyse, names, batch, settings, fitted) for batch in batches], cores
    )


def _analyse(
    names: Sequence[str],
    people: Sequence[Person],
    settings: ReadSettings,
    fitted: Mapping[str, Any] | None,
) -> Batch:
    sections = {name: ANALYSES[name].settings.of(settings) for name in names}
    found: dict[tuple[str, str], list[dict[str, Any]]] = {
        (name, table): [] for name in names for table in ANALYSES[name].tables
    }
    for person in people:
        prepared = Prepared(person, settings.timezone, fitted)
        try:
            # The last first: `comparison` asks for the most places, and the others reuse its outcomes.
            for name in sorted(names, key=list(ANALYSES).index, reverse=True):
                for table, row in ANALYSES[name].rows(prepared, sections[name]):
                    found[name, table].append({"user": person.user, **row})
        except MobpredError as error:
            whose = "" if f"user {person.user} " in str(error) else f"User {person.user}: "
            raise MobpredError(f"{whose}{error}") from None
        prepared.forget()
    batch = {}
    for (name, table), rows in found.items():
        frame = ANALYSES[name].complete(table, pd.DataFrame(rows)) if rows else pd.DataFrame()
        batch[name, table] = conform(frame, ANALYSES[name].tables[table])
    return batch
