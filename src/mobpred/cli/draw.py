"""`mobpred draw`: a study's figures again, in any format and style."""

import os
from pathlib import Path

from mobpred.api.study import load
from mobpred.report.drawing import drawable, save_figures
from mobpred.results.folder import ResultsFolder


def draw_study(results: Path, out: Path, formats: str, style: str | None) -> None:
    study, kinds = load(results), [kind.strip().lower() for kind in formats.split(",")]
    save_figures(drawable(study), study, out, os.cpu_count() or 1, kinds, style)
    names = study.figure_names
    ResultsFolder(out).add_redrawn([f"figures/{name}.{kind}" for name in names for kind in kinds])
    print(f"{len(names)} figures are in {out / 'figures'}")
