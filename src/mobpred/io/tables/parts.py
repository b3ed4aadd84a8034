"""A workbook's sheets, or a GIS file's layers, as one table."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.columns import match_roles


def stack_parts(
    names: list[str], open_part: Callable[[str], Tabular], word: str, settings: ReadSettings
) -> Tabular:
    """The parts that have times. Several get a column named `word`, as each may be a person."""
    parts, faults = {}, []
    for name in names:
        try:
            parts[name] = open_part(name)
        except NotATraceError as fault:
            faults.append(fault)
    if not parts:
        raise faults[0] if faults else NotATraceError("the file is empty.")
    timed = {name: part for name, part in parts.items() if _is_trace(part, settings)}
    first, *others = (timed or parts).values()
    if len(timed) < 2:
        return first
    if any(other.names != first.names for other in others):
        raise MobpredError(
            f"its {word}s {', '.join(timed)} have different columns. Save the one that you want as "
            "a file of its own."
        )
    last = len(first.names)

    def named(block: Block, name: str) -> pa.Table:
        rows = block()
        return rows.append_column(str(last), repeated(name, len(rows)))

    def blocks(wanted: Mapping[int, str]) -> Iterator[Block]:
        own = {at: role for at, role in wanted.items() if at != last}
        for name, part in timed.items():
            yield from (partial(named, block, name) for block in part.blocks(own))

    return Tabular(first.format, [*first.names, word], blocks)


def _is_trace(part: Tabular, settings: ReadSettings) -> bool:
    roles = match_roles(part.names, settings.columns).keys()
    return bool(roles & {"time", "date"} and roles & {"lat", "point", "location", "kind"})
