"""What an analysis is."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from mobpred.analyses.prepared import Prepared
from mobpred.core.settings import Section
from mobpred.core.tables import TEXT, columns

Rows = Iterator[tuple[str, dict[str, Any]]]  # a table's name, and one row of it without `user`


@dataclass(frozen=True)
class Analysis:
    """`rows` is given the `settings` section alone, and must keep to the columns of `tables`."""

    rows: Callable[[Prepared, Any], Rows]
    settings: type[Section]
    tables: Mapping[str, pa.Schema]
    needs: tuple[str, ...] = ()  # analyses whose results its own are compared with
    uses_events: bool = False
    minutes_per_million_fixes: float = 1  # for a cluster's scheduler: several times what it takes
    # Adds the columns that are quicker to work out for many rows at once.
    complete: Callable[[str, pd.DataFrame], pd.DataFrame] = lambda table, rows: rows
    is_usual: bool = True  # it runs by default
    asked_by: tuple[str, ...] = ()  # settings that bring it in
    # Runs once on everyone, before any `rows`, which finds the result in `Prepared.fitted`.
    fit: Callable[[Iterable[Prepared], Any], Any] = lambda people, settings: None
    needs_fit: Callable[[Any], bool] = lambda settings: False
    outside: Callable[[Any], Any] = lambda settings: None  # digests of other files that it reads


def per_person(**types: pa.DataType) -> pa.Schema:
    """`user` comes first, as shards are merged by it."""
    return columns(user=TEXT, **types)
