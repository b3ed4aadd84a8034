"""Any input files as one stream of tables of fixes and events."""

from collections.abc import Iterator
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import CONTEXT, is_events
from mobpred.core.settings import ReadSettings
from mobpred.io.conversions import how_to_convert
from mobpred.io.formats import FORMATS, KNOWN_SUFFIXES
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.values.arrays import as_array


def stream_tables(
    files: list[InputFile], settings: ReadSettings, notes: Notes
) -> Iterator[pa.Table]:
    """The wanted people's rows, in file order."""
    wanted = (file for file in files if file.may_hold(settings.users))
    for name, alike in groupby(wanted, lambda file: file.format):
        read = FORMATS[name].read if name else _refuse
        for table in read(list(alike), settings, notes):
            column = next(iter(settings.context), None)
            if column and CONTEXT + column not in table.column_names and not is_events(table):
                raise MobpredError(
                    f"The setting `context` names the column `{column}`, but files of the format "
                    f"{name} have only the columns user, time, lat and lon."
                )
            yield only_users(table, settings, notes)


@file_by_file
def _refuse(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    raise NotATraceError(
        f"not a kind of file that mobpred reads. {how_to_convert(file.suffix)} It reads files that "
        f"end in {KNOWN_SUFFIXES}."
    )


def only_users(table: pa.Table, settings: ReadSettings, notes: Notes) -> pa.Table:
    """The rows of the people in the setting `users`, who are noted as found."""
    if settings.users is None:
        return table
    user = as_array(table["user"])
    is_wanted = pc.is_in(user.dictionary, pa.array(settings.users))
    if not pc.all(is_wanted, min_count=0).as_py():
        table = table.filter(is_wanted.take(user.indices))
        notes.counts["unselected", "person not in the setting `users`"] += len(user) - len(table)
    if len(table) and not is_events(table):
        found = user.dictionary if len(user.dictionary) == 1 else table["user"].unique()
        notes.counts.update(("found", name) for name in found.to_pylist())
    return table
