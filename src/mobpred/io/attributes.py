"""A table of people's attributes, such as their age or their group in a trial."""

import os
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.file_errors import reading
from mobpred.io.formats import delimited, excel, parquet
from mobpred.io.protocol import InputFile
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.tabular import Tabular
from mobpred.io.values.arrays import Column
from mobpred.io.values.columns import match_roles, require_header, row_id_column
from mobpred.io.values.context import as_text_labels, numbers_or_labels
from mobpred.io.values.labels import parse_labels

MAX_BYTES = 200_000_000


def read_attributes(source: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """By person: columns of numbers or text. The ids are in a column such as `user`, or else the first."""
    is_frame = isinstance(source, pd.DataFrame)
    path = "The table of groups" if is_frame else str(Path(source).expanduser())
    with reading(path, "", Notes(), may_skip=False):
        if is_frame:
            return _by_person(open_frame(source))
        if Path(path).stat().st_size > MAX_BYTES:
            raise MobpredError(f"a table of groups may have {MAX_BYTES // 10**6} MB at most.")
        file = InputFile(path, path, "")
        kind = next((each for each in (parquet, excel) if file.suffix in each.SUFFIXES), delimited)
        return _by_person(kind.open_table(file, ReadSettings()))


def _values(column: Column) -> pd.Series:
    """Among numbers NA is a gap. Among words it is a word, such as North America."""
    values = numbers_or_labels(as_text_labels(column)).to_pandas()
    is_word = pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), "NA").fill_null(False)
    return (
        values if values.dtype.kind == "f" else values.astype("str").mask(is_word.to_numpy(), "NA")
    )


def _by_person(table: Tabular) -> pd.DataFrame:
    require_header(names := [name.strip() for name in table.names], {})
    at = match_roles(names, {}).get("user", row_id_column(names, {}) or 0)
    blocks = [block() for block in table.blocks(dict.fromkeys(range(len(names)), "attribute"))]
    if len(names) < 2 or not blocks:
        raise MobpredError("it needs a column of people's ids, and a column for each attribute.")
    rows = pa.concat_tables(blocks)
    users = parse_labels(rows[str(at)]).to_pandas().astype("str")
    columns = {name: _values(rows[str(each)]) for each, name in enumerate(names) if each != at}
    found = pd.DataFrame(columns).set_axis(pd.Index(users, name="user")).dropna(axis=1, how="all")
    is_repeat = found.reset_index(allow_duplicates=True).duplicated().to_numpy()
    found = found[found.index.notna() & ~is_repeat]
    if len(twice := found.index[found.index.duplicated()]):
        raise MobpredError(f"`{twice[0]}` has two rows that differ. Give one row for each person.")
    return found
