"""A table of people's attributes, such as their age or their group in a trial."""

import io
import os
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.extras import optional
from mobpred.io.file_errors import broken_as_no_trace, reading
from mobpred.io.formats import excel, parquet
from mobpred.io.tables.csv_layout import find_layout
from mobpred.io.text import Text
from mobpred.io.values.columns import match_roles, row_id_column
from mobpred.io.values.context import as_text_labels, numbers_or_labels
from mobpred.io.values.labels import parse_labels

MAX_BYTES = 200_000_000


def read_attributes(source: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """By person: columns of numbers or text. The ids are in a column such as `user`, or else the first."""
    if isinstance(source, pd.DataFrame):
        with reading("The table of groups", "", Notes(), may_skip=False):
            return _by_person(source.reset_index() if any(source.index.names) else source)
    path = Path(source).expanduser()
    with reading(str(path), "", Notes(), may_skip=False):
        if path.stat().st_size > MAX_BYTES:
            raise MobpredError(f"a table of groups may have {MAX_BYTES // 10**6} MB at most.")
        with broken_as_no_trace(pd.errors.ParserError):
            return _by_person(_read(path))


def _read(path: Path) -> pd.DataFrame:
    if path.suffix.lower() in parquet.SUFFIXES:
        return pd.read_parquet(path)
    if path.suffix.lower() in excel.SUFFIXES:
        with broken_as_no_trace(optional("python_calamine").CalamineError):
            return pd.read_excel(path, dtype="str", na_filter=False, engine="calamine")
    layout = find_layout(text := Text(str(path)), ReadSettings())
    lines = b"".join(text.blocks()).splitlines(keepends=True)
    # A title may stand above the header. The layout's first row is no guide, as ours have no times.
    is_header = (all(name.encode() in line for name in layout.names) for line in lines)
    first = next((at for at, found in enumerate(is_header) if found), 0)
    as_text = {"dtype": "str", "na_filter": False, "index_col": False, "skipinitialspace": True}
    return pd.read_csv(io.BytesIO(b"".join(lines[first:])), sep=layout.separator, **as_text)


def _by_person(table: pd.DataFrame) -> pd.DataFrame:
    names = [str(name).strip() for name in table.columns]
    at = match_roles(names, {}).get("user", row_id_column(names, {}) or 0)
    if len(names) < 2:
        raise MobpredError("it needs a column of people's ids, and a column for each attribute.")
    ids = table.iloc[:, at]
    users = (
        parse_labels(pa.array(ids.astype("str") if ids.dtype == object else ids))
        .to_pandas()
        .astype("str")
    )
    columns = {
        name: numbers_or_labels(
            as_text_labels(pa.array(table.iloc[:, each].astype("str")))
        ).to_pandas()
        for each, name in enumerate(names)
        if each != at
    }
    found = pd.DataFrame(columns).set_axis(pd.Index(users, name="user")).dropna(axis=1, how="all")
    is_repeat = found.reset_index(allow_duplicates=True).duplicated().to_numpy()
    found = found[found.index.notna() & ~is_repeat]
    if len(twice := found.index[found.index.duplicated()]):
        raise MobpredError(f"`{twice[0]}` has two rows that differ. Give one row for each person.")
    return found
