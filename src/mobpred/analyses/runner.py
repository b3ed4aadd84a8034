"""Takes people through analyses, a batch at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.analyses import ANALYSES
from mobpred.analyses.prepared import Prepared
from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.processes import in_processes
from mobpred.core.settings import ReadSettings
from mobpred.core.tables import conform
from mobpred.symbols.grid import GridSettings

MAX_BATCH_PEOPLE = 500
PERSON_ROWS, LEAST_BATCH_ROWS = 500, 10_000  # what any person costs, and what is worth a batch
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
    """With a core to spare, the analyses of the grid go apart: they share little with the rest."""
    batches, parts = in_batches(people, cores), [names]
    on_grid = [name for name in names if issubclass(ANALYSES[name].settings, GridSettings)]
    if len(batches) < cores and 0 < len(on_grid) < len(names):
        parts = [on_grid, [name for name in names if name not in on_grid]]
    work = partial(analyse_batch, settings=settings, fitted=fitted)
    return in_processes([partial(work, *each) for each in product(parts, batches)], cores)


def in_batches(people: Sequence[Person], cores: int) -> list[Sequence[Person]]:
    """They get smaller, so that no core is left waiting at the end. There is always one."""
    costs = np.cumsum([0, *(len(person.time_us) + PERSON_ROWS for person in people)])
    cuts = [0]
    while cuts[-1] < len(people) or len(cuts) == 1:
        share = max((costs[-1] - costs[cuts[-1]]) / (4 * cores), LEAST_BATCH_ROWS)
        end = int(np.searchsorted(costs, costs[cuts[-1]] + share, "right")) - 1
        cuts.append(min(max(end, cuts[-1] + 1), cuts[-1] + MAX_BATCH_PEOPLE))
    return [people[start:end] for start, end in pairwise(cuts)]


def analyse_batch(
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
