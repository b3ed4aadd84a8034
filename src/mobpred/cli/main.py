"""The commands. Their work is imported only once they run, which keeps --help instant."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from mobpred.cli import options
from mobpred.core.errors import MobpredError
from mobpred.core.processes import collect_garbage_rarely

app = typer.Typer(
    help="How predictable is this movement?",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # those would print local variables, and so positions
)


class StudyCommand(TyperCommand):
    """Takes `--set a=1 b=2` as two options, and keeps what follows `--` for Snakemake."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["snakemake"] = args[end + 1 :]
        own: list[str] = []
        for word in args[:end]:
            is_another = own[-2:-1] == ["--set"] and re.match(r"\w+=", word)
            own += ["--set", word] if is_another else [word]
        return super().parse_args(ctx, own)


@app.command(cls=StudyCommand)
def run(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The folder for the results.", show_default=False)],
    data: options.Data = None,
    study: options.Study = None,
    timezone: options.Timezone = None,
    events: options.Events = None,
    cores: Annotated[int | None, typer.Option(min=1, help="Cores to use.  [default: all]")] = None,
    profile: Annotated[
        str | None, typer.Option(help="slurm, cluster-generic, or any Snakemake profile.")
    ] = None,
    columns: options.Columns = None,
    no_header: options.NoHeader = False,
    date_order: options.DateOrder = None,
    time_unit: options.TimeUnit = None,
    one_person: options.OnePerson = False,
    config: options.Config = None,
    assignments: options.Set = None,
) -> None:
    """Run the study: tables, figures and a report. Arguments after -- go to Snakemake."""
    with _plain_errors():
        from mobpred.cli.choices import chosen_settings
        from mobpred.cli.run import run_study

        settings = chosen_settings(context.params)
        run_study(settings, out, cores, profile, context.meta["snakemake"])


@app.command(cls=StudyCommand)
def inspect(
    context: typer.Context,
    data: options.Data = None,
    study: options.Study = None,
    timezone: options.Timezone = None,
    events: options.Events = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="List everyone, not the first 50.")
    ] = False,
    page: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Also write a private page that shows each person's visits."
        ),
    ] = None,
    columns: options.Columns = None,
    no_header: options.NoHeader = False,
    date_order: options.DateOrder = None,
    time_unit: options.TimeUnit = None,
    one_person: options.OnePerson = False,
    config: options.Config = None,
    assignments: options.Set = None,
) -> None:
    """Show what was read, assumed and dropped, and who qualifies for what."""
    with _plain_errors():
        from mobpred.cli.choices import chosen_settings
        from mobpred.cli.inspect import inspect_data

        inspect_data(chosen_settings(context.params), everyone, page and page.expanduser())


@app.command()
def draw(
    results: Annotated[Path, typer.Argument(help="A results folder. Only its tables are read.")],
    formats: Annotated[
        str, typer.Option("--format", metavar="png,pdf,svg", help="One format, or several.")
    ] = "png,pdf",
    style: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="A Matplotlib style, for its fonts and colours."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Draw into this folder's `figures`, and leave the results as they are."),
    ] = None,
) -> None:
    """Draw a study's figures again, from its tables alone."""
    with _plain_errors():
        from mobpred.cli.draw import draw_study

        draw_study(results.expanduser(), (out or results).expanduser(), formats, style)


@contextmanager
def _plain_errors() -> Iterator[None]:
    collect_garbage_rarely()
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly when a pager closes
    except (MobpredError, OSError, MemoryError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command will carry on.")
