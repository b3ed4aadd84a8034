"""CSV and TSV, and other text with one row to a line."""

from functools import partial

from mobpred.core.settings import ReadSettings
from mobpred.io.protocol import InputFile, by_suffix
from mobpred.io.tables.csv_blocks import read_blocks
from mobpred.io.tables.csv_layout import find_layout
from mobpred.io.tables.roles import table_reader
from mobpred.io.tables.tabular import Tabular
from mobpred.io.text import Text

SUFFIXES = (".csv", ".tsv", ".txt")
recognise = by_suffix(SUFFIXES, bytes_per_fix=45, names_people=True)


def open_table(file: InputFile, settings: ReadSettings, text: Text | None = None) -> Tabular:
    text = text or Text(file.path)
    # The settings for columns describe the fixes, not the events.
    layout = find_layout(text, ReadSettings() if file.is_events else settings)
    blocks = partial(read_blocks, text, layout)
    return Tabular(f"text separated by {layout.separator!r}", layout.names, blocks)


read = table_reader(open_table)
