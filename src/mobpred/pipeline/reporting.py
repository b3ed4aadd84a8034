"""The jobs that write the report, and publish a study."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mobpred.errors import MobpredError
from mobpred.io.atomic import whole, write_text
from mobpred.report.findings import findings as find
from mobpred.report.page import render
from mobpred.settings import Settings
from mobpred.study.results import Results, write_description

PUBLISHED = Path("results", "published")


def write_report(
    tables: Iterable[str], settings: dict[str, Any], page: str, description: str, findings: str
) -> None:
    results = Results(Settings.parse(settings), {Path(path).stem: path for path in tables})
    figures = Path(page).with_name("figures")
    write_description(results.settings, description)
    write_text(findings, "\n\n".join(find(results)) + "\n")
    write_text(page, render(results, lambda name: (figures / f"{name}.png").read_bytes()))


def publish(files: Iterable[str], settings: dict[str, Any], is_calibration: bool) -> None:
    """Copy tables, figures and report to results/published/NAME, in place of what was there."""
    study = Settings.parse(settings)
    if study.synthetic and not is_calibration:
        raise MobpredError("Only studies of real data are published, and this one is synthetic.")
    folder = PUBLISHED / study.name
    for part in ("tables", "figures"):
        shutil.rmtree(folder / part, ignore_errors=True)
    for file in map(Path, files):
        part = {".csv": "tables", ".html": ""}.get(file.suffix, "figures")
        with whole(folder / part / file.name) as partial:
            shutil.copyfile(file, partial)
    write_description(study, folder / "tables" / "study.json")
