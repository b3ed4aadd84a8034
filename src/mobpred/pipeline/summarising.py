"""The job that makes one summary from other tables."""

from typing import Any

from mobpred.settings import Settings
from mobpred.study.results import Results, write_table
from mobpred.study.summaries import summarise


def write_summary(name: str, tables: dict[str, str], settings: dict[str, Any], path: str) -> None:
    write_table(name, summarise(name, Results(Settings.parse(settings), tables)), path)
