"""Excel and OpenDocument workbooks. A sheet is read as CSV is, so title rows and the like are fine."""

import csv
import io
import zipfile
from dataclasses import replace

from mobpred.core.settings import ReadSettings
from mobpred.io.archives import open_zip
from mobpred.io.extras import optional
from mobpred.io.file_errors import broken_as_no_trace
from mobpred.io.formats.delimited import open_table as open_text
from mobpred.io.protocol import InputFile, by_suffix
from mobpred.io.tables.parts import stack_parts
from mobpred.io.tables.roles import table_reader
from mobpred.io.tables.tabular import Tabular
from mobpred.io.text import Text

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
recognise = by_suffix(SUFFIXES, bytes_per_fix=30, names_people=True)


def open_table(file: InputFile, settings: ReadSettings) -> Tabular:
    calamine = optional("python_calamine")
    if zipfile.is_zipfile(file.path):
        open_zip(file.path).close()  # which refuses a bomb
    with (
        broken_as_no_trace(calamine.CalamineError),
        calamine.CalamineWorkbook.from_path(file.path) as book,
    ):

        def open_sheet(name: str) -> Tabular:
            has_merges = file.suffix != ".ods"
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
            for (first, column), (last, _) in sheet.merged_cell_ranges if has_merges else []:
                if first >= top and 0 <= column - left < sheet.width:
                    for row in rows[first - top + 1 : last - top + 1]:
                        row[column - left] = rows[first - top][column - left]
            content = _as_tsv(rows)
            text = Text(name, lambda _: io.BytesIO(content))
            return replace(open_text(file, settings, text), format="spreadsheet")

        visible = calamine.SheetVisibleEnum.Visible
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        return stack_parts(shown, open_sheet, "sheet", settings)


def _as_tsv(rows: list[list[object]]) -> bytes:
    """A spreadsheet keeps every number as a float, so the id 7 comes as 7.0."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()


read = table_reader(open_table)
