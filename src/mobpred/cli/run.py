"""`mobpred run`: the workflow behind a progress bar."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from mobpred.io.download import ARCHIVES, fetch
from mobpred.pipeline.folder import Folder
from mobpred.pipeline.home import WORKFLOW_HOME
from mobpred.pipeline.launch import launch, log_of
from mobpred.pipeline.plan import Plan
from mobpred.settings import Settings


def run_study(
    settings: Settings, out: Path, cores: int | None, profile: str | None, more: list[str]
) -> None:
    folder = Folder(out.expanduser())
    folder.check(settings.input_paths)
    if settings.data is None and settings.dataset in ARCHIVES:
        fetch(settings.dataset)  # here, where its terms and its progress can be seen
    Plan(settings)  # a missing input is refused before anything is written
    arguments = ["--profile", _profile(profile)] if profile else []
    arguments += ["--cores", str(cores or "all")] if cores or not profile else []
    columns = "Running", BarColumn(), MofNCompleteColumn(), "jobs", TimeElapsedColumn()
    errors = Console(stderr=True)
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    ) as progress:
        bar = progress.add_task("", total=None)
        launch(
            settings,
            folder,
            [*arguments, *more],
            on_wait=lambda: errors.print(
                "Another run is using this folder. Waiting for it to end."
            ),
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    _summarise(folder, settings, more)


def _profile(name: str) -> str:
    """A folder, a packaged profile, or else a name that Snakemake knows."""
    found = (path for path in (Path(name), WORKFLOW_HOME / "profiles" / name) if path.is_dir())
    return next((str(path.absolute()) for path in found), name)


def _summarise(folder: Folder, settings: Settings, more: list[str]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    log = log_of(folder).read_text(errors="replace")
    if more and "(Rule: all)" not in log:  # Snakemake was asked for something else, as in a dry run
        console.print(*log.splitlines()[-40:], sep="\n", soft_wrap=True)
        console.print(f"The whole log is {log_of(folder)}.", soft_wrap=True)
        return
    if settings.synthetic:
        console.print("SYNTHETIC DATA: these people are invented.\n", style="bold")
    console.print(folder.findings.read_text("utf-8"), width=min(console.width, 100))
    console.print(f"Report:  {folder.path / 'report.html'}", soft_wrap=True)
    console.print(f"Results: {folder.path / 'tables'}, {folder.path / 'figures'}", soft_wrap=True)
    console.print(f"Private: {folder.work} holds positions; do not share it.", soft_wrap=True)
