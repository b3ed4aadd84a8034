"""From a study's tables to its results folder. The library and the workflow both end here."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from mobpred.core.atomic import write_text
from mobpred.core.errors import MobpredError
from mobpred.core.tables import conform
from mobpred.pipeline.work import WorkFolder, check_folders, require_nothing_private
from mobpred.report.drawing import drawable, save_figures
from mobpred.report.findings import brief
from mobpred.report.methods import methods
from mobpred.report.page import render
from mobpred.results.csv_files import write_csv
from mobpred.results.folder import BIBLIOGRAPHY, FINDINGS, METHODS, ResultsFolder
from mobpred.results.format import SCHEMAS, write_description
from mobpred.summaries.tables import Tables

SAVED = "saved from the library"  # as a fingerprint, which no run takes for its own


def present(study: Tables, folder: Path, cores: int) -> None:
    """Write all that a results folder holds beside its tables."""
    save_figures(drawable(study), study, folder, cores)
    page = render(study, lambda name: (folder / "figures" / f"{name}.png").read_bytes(), True)
    write_text(folder / "report.html", page)
    write_text(folder / FINDINGS, "\n\n".join(brief(study)) + "\n")
    write_text(folder / METHODS, study.once(methods).text)
    write_text(folder / BIBLIOGRAPHY, study.once(methods).bibtex)
    write_description(study.settings, folder)


def save(study: Tables, folder: Path, inputs: Iterable[Path]) -> None:
    """Deliver a study that is in memory, under the same rules as a run."""
    results, settings = ResultsFolder(folder), study.settings.model_copy(update={"results": folder})
    check_folders(results, WorkFolder(settings.work_folder), inputs)
    require_nothing_private(results)
    for name, rows in study.items():
        if set(rows) != set(SCHEMAS[name].names):
            raise MobpredError(
                f"The columns of `{name}` were changed, so it cannot be saved. Work on a copy."
            )
    with TemporaryDirectory() as scratch:
        built = Path(scratch)
        for name, rows in study.items():
            write_csv(conform(rows, SCHEMAS[name]), built / "tables" / f"{name}.csv")
        present(study, built, cores=1)
        try:
            results.claim()
            results.deliver(built, "study", SAVED)
            results.begin(SAVED, SAVED)  # which removes the combinations of other data
        except OSError as error:
            raise MobpredError(
                f"The study cannot be saved in {folder}: {error.strerror}."
            ) from None
