"""A whole study in one process, with the same code and tables as the workflow."""

import io
import os
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from mobpred.errors import MobpredError
from mobpred.io.files import find_event_files, find_inputs
from mobpred.io.read import Source, read_people
from mobpred.io.schema import Notes
from mobpred.settings import Settings
from mobpred.study.analyses import sources_of_tables
from mobpred.study.batches import analyse_people
from mobpred.study.inputs import checksums, notes_table
from mobpred.study.results import Results, stored
from mobpred.study.summaries import sources_of_summaries, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Results):
    """The tables of a study, by name, as in ``study["bounds"]``. docs/tables.md lists them."""

    @property
    def figure_names(self) -> list[str]:
        """The figures that these tables can support."""
        from mobpred.figures.support import drawable

        return [name for topic in drawable(self) for name in topic.captions]

    def figure(self, name: str) -> "Figure":
        """Draw one of `figure_names`, as a Matplotlib figure."""
        from mobpred.figures.catalogue import ALL_TOPICS
        from mobpred.figures.draw import draw
        from mobpred.figures.support import obstacle

        topic = next((topic for topic in ALL_TOPICS.values() if name in topic.captions), None)
        if topic is None:
            raise MobpredError(
                f"There is no figure {name!r}. Choose from: {', '.join(self.figure_names)}."
            )
        if reason := obstacle(topic, self):
            raise MobpredError(f"The figure {name!r} cannot be drawn: {reason}.")
        return draw(topic, name, self)

    def findings(self) -> list[str]:
        """The answer, in paragraphs of plain sentences."""
        from mobpred.report.findings import findings

        return findings(self)

    def report(self) -> str:
        """The text of report.html."""
        from mobpred.report.page import render

        def png_of(name: str) -> bytes:
            self.figure(name).savefig(stream := io.BytesIO(), format="png", dpi=150)
            return stream.getvalue()

        return render(self, png_of)


def analyse(data: Source, events: Source | None = None, **settings: Any) -> Study:
    """Run the study on fixes, without Snakemake.

    Parameters
    ----------
    data
        Anything that `read` takes: a DataFrame, a file or a folder.
    events
        Calls, SMS and Bluetooth: anything that `read_events` takes.
    **settings
        Any of docs/settings.md, such as ``analyses=["bounds"]`` or ``min_days=14``.

    Returns
    -------
    Study
    """
    from mobpred.figures.support import skipped

    study = Study(Settings.parse(settings))
    chosen, notes = study.settings, Notes()
    people = list(read_people(data, [] if events is None else [events], chosen, notes))
    parts = defaultdict(list)
    for analysis in ["people", *chosen.analyses]:
        for tables in analyse_people(analysis, people, chosen):
            for name, table in tables.items():
                parts[name].append(table)
    for name, tables_of_name in parts.items():
        study.add(name, pa.concat_tables(tables_of_name).sort_by("user").to_pandas())
    for name in sources_of_summaries(sources_of_tables(list(chosen.analyses))):
        study.add(name, summarise(name, study))
    files = [] if isinstance(data, pd.DataFrame) else find_inputs(Path(data), chosen.one_person)
    files += (
        []
        if events is None or isinstance(events, pd.DataFrame)
        else find_event_files([Path(events)])
    )
    study.add("inputs", checksums(file for file in files if file.may_hold(chosen.users)))
    study.add("notes", notes_table(notes, chosen.users))
    study.add("skipped", skipped(study))
    return study


def load(folder: str | os.PathLike[str]) -> Study:
    """Open the results that `mobpred run` or the workflow wrote to `folder`."""
    return Study(*stored(Path(folder).expanduser()))
