"""`mobpred draw`: a study's figures again, in any format and style."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from mobpred.api.study import load
from mobpred.core.errors import MobpredError
from mobpred.report.drawing import drawable, save_figures
from mobpred.results.folder import DESCRIPTION, REDRAWN, ResultsFolder
from mobpred.results.ledger import copy_whole


def draw_study(results: Path, out: Path, formats: str, style: str | None) -> None:
    study, kinds = load(results), [kind.strip().lower() for kind in formats.split(",")]
    folder, is_in_place = ResultsFolder(out), out.resolve() == results.resolve()
    if not is_in_place and (out / DESCRIPTION).exists():
        raise MobpredError(
            f"{out} holds another study, with its own figures. Choose another folder."
        )
    cores = os.cpu_count() or 1
    with TemporaryDirectory() as drawn:
        save_figures(drawable(study), study, Path(drawn), cores, kinds, style, every_figure=True)
        files = {f"figures/{path.name}": path for path in Path(drawn).glob("figures/*")}
        if is_in_place and not folder.has_record:  # a published copy, or one from version 0.1
            for name, path in files.items():
                copy_whole(path, out / name)
        else:
            folder.add(files, REDRAWN)
    print(f"{len(study.figure_names)} figures are in {out / 'figures'}")
