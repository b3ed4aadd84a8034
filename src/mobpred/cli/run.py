"""`mobpred run`: the workflow behind a progress bar."""

import textwrap
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from mobpred.datasets.download import fetch
from mobpred.pipeline.home import WORKFLOW_HOME
from mobpred.pipeline.launch import launch, log_of
from mobpred.pipeline.plan import Plan
from mobpred.results.folder import FINDINGS
from mobpred.results.settings import StudySettings


def run_study(
    settings: StudySettings, out: Path, cores: int | None, profile: str | None, more: list[str]
) -> None:
    settings = settings.model_copy(update={"results": out})
    plan = Plan(settings)  # a missing input is refused before anything is written
    if plan.downloaded in plan.awaited:
        fetch(str(settings.dataset))  # here, where its terms and its progress can be seen
    arguments = ["--profile", _profile(profile)] if profile else []
    arguments += ["--cores", str(cores or "all")] if cores or not profile else []
    columns = "Running", BarColumn(), MofNCompleteColumn(), "jobs", TimeElapsedColumn()
    errors = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    ) as progress:
        bar = progress.add_task("", total=None)
        launch(
            plan,
            [*arguments, *more],
            say=errors.print,
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    _summarise(plan, more)


def _profile(name: str) -> str:
    """A folder, a packaged profile, or else a name that Snakemake knows."""
    found = (path for path in (Path(name), WORKFLOW_HOME / "profiles" / name) if path.is_dir())
    return next((str(path.absolute()) for path in found), name)


def _summarise(plan: Plan, more: list[str]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    log, folder = log_of(plan.work).read_text(errors="replace"), plan.results.path
    if more and "(Rule: all)" not in log:  # Snakemake was asked for something else, as in a dry run
        console.print(*log.splitlines()[-40:], sep="\n", soft_wrap=True)
        console.print(f"The whole log is {log_of(plan.work)}.", soft_wrap=True)
        return
    if plan.settings.synthetic:
        console.print("SYNTHETIC DATA: these people are invented.\n", style="bold")
    for line in (folder / FINDINGS).read_text("utf-8").split("\n"):
        indent, width = "  " * line.startswith("- "), min(console.width, 100)
        wrapped = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
        console.print(wrapped, soft_wrap=True)
    for name in plan.results.files_of("study"):
        if ".new." in name:
            mine = folder / name.replace(".new.", ".")
            console.print(f"Kept:    {mine} has your edits. The new one is {name}.", soft_wrap=True)
    console.print(f"Report:  {folder / 'report.html'}", soft_wrap=True)
    console.print(f"Results: {folder / 'tables'}, {folder / 'figures'}", soft_wrap=True)
    console.print(
        f"Private: {plan.work.path} holds working files and logs. Do not share it.", soft_wrap=True
    )
