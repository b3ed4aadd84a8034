"""Excel and OpenDocument workbooks. A sheet is read as CSV is, so title rows and the like are fine."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.archives import open_zip
from mobpred.io.extras import optional
from mobpred.io.file_errors import broken_as_no_trace
from mobpred.io.formats.delimited import open_text
from mobpred.io.protocol import InputFile, by_suffix, file_by_file
from mobpred.io.tables.parts import stack_parts
from mobpred.io.tables.roles import read_table
from mobpred.io.tables.tabular import Tabular
from mobpred.io.text import Text

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
recognise = by_suffix(SUFFIXES, bytes_per_fix=30, names_people=True)


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    calamine = optional("python_calamine")
    if zipfile.is_zipfile(file.path):
        open_zip(file.path).close()  # which refuses a bomb
    with (
        broken_as_no_trace(calamine.CalamineError),
        calamine.CalamineWorkbook.from_path(file.path) as book,
    ):

        def open_sheet(name: str) -> Tabular:
            content = _as_tsv(book.get_sheet_by_name(name, load_merged_cells=False).to_python())
            text = Text(name, lambda _: io.BytesIO(content))
            return replace(open_text(text, file, settings), format="spreadsheet")

        table = stack_parts(book.sheet_names, open_sheet, "sheet", settings)
    return read_table(table, file, settings, notes)


def _as_tsv(rows: list[list[object]]) -> bytes:
    """A spreadsheet keeps every number as a float, so the id 7 comes as 7.0."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()
