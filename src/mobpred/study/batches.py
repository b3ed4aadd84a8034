"""Runs one analysis over people, a batch at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from mobpred.errors import MobpredError
from mobpred.io.people import Person
from mobpred.io.tables import conform
from mobpred.settings import Settings
from mobpred.study.analyses import ANALYSES
from mobpred.study.columns import SCHEMAS

BATCH_PEOPLE = 500
Rows = Iterator[tuple[str, dict[str, Any]]]  # a table's name, and one row of it without `user`


def analyse_people(
    name: str, people: Iterable[Person], settings: Settings
) -> Iterator[dict[str, pa.Table]]:
    """The analysis's tables for each batch. There is always a batch, if only an empty one.

    An analysis may have a function `complete`, for the columns that it works out a table at a time.
    """
    module, people = import_module(f"mobpred.study.{name}"), iter(people)
    complete = getattr(module, "complete", lambda table, frame: frame)
    while True:
        batch = list(islice(people, BATCH_PEOPLE))
        found: dict[str, list[dict[str, Any]]] = {table: [] for table in ANALYSES[name].tables}
        for person in batch:
            try:
                for table, row in module.rows(person, settings):
                    row["user"] = person.user
                    found[table].append(row)
            except MobpredError as error:
                raise MobpredError(f"User {person.user}: {error}") from None
        frames = {table: pd.DataFrame(rows) for table, rows in found.items()}
        yield {
            table: conform(complete(table, frame) if len(frame) else frame, SCHEMAS[table])
            for table, frame in frames.items()
        }
        if len(batch) < BATCH_PEOPLE:
            return
