"""A whole study in the library, with the same code and tables as the workflow."""

import io
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from mobpred.analyses import ALWAYS
from mobpred.analyses.runner import analyse_batch, fit_on, in_batches, needing_fit
from mobpred.api.reading import Source, files_of, read_people
from mobpred.api.workers import Workers
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.io.attributes import read_attributes
from mobpred.pipeline.completion import complete, derived_tables, per_person_sources
from mobpred.pipeline.saving import save
from mobpred.report.drawing import Style, draw, drawable
from mobpred.report.findings import findings, in_a_notebook
from mobpred.report.page import render
from mobpred.report.topics import ALL_TOPICS
from mobpred.results.format import stored
from mobpred.results.settings import Settings
from mobpred.summaries.groups import groups
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Tables):
    """The tables of a study, by name, as in ``study["bounds"]``. docs/tables.md lists them."""

    input_paths: Sequence[Path] = ()  # which `save` keeps away from

    @property
    def figure_names(self) -> list[str]:
        """The figures that these tables can support."""

        return [name for topic in drawable(self) for name in topic.figures]

    def figure(self, name: str, style: Style | None = None) -> "Figure":
        """Draw one of `figure_names`, as a Matplotlib figure.

        `style` is a Matplotlib style: its name, its file, or a dictionary of its settings.
        """

        topic = next((topic for topic in ALL_TOPICS.values() if name in topic.figures), None)
        if topic is None:
            raise MobpredError(
                f"There is no figure {name!r}. Choose from: {', '.join(self.figure_names)}."
            )
        if reason := topic.obstacle(self):
            raise MobpredError(f"The figure {name!r} cannot be drawn: {reason}.")
        return draw(topic, name, self, style)

    def compare_groups(self, attributes: Source) -> pd.DataFrame:
        """The table `groups` for any table of people's attributes, with no need to run the study again."""

        return groups(self, read_attributes(attributes))

    def findings(self) -> list[str]:
        """The answer, in paragraphs of plain sentences."""

        return findings(self)

    def report(self) -> str:
        """The text of report.html."""

        def png_of(name: str) -> bytes:
            self.figure(name).savefig(stream := io.BytesIO(), format="png")
            return stream.getvalue()

        return render(self, png_of)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the results folder that `mobpred run` would, in place of any study that is there."""

        save(self, Path(folder).expanduser(), self.input_paths)

    def _repr_html_(self) -> str:
        return in_a_notebook(self)


def analyse(
    data: Source,
    events: Source | None = None,
    groups: Source | None = None,
    cores: int = 1,
    progress: bool | None = None,
    **settings: Any,
) -> Study:
    """Run the study on fixes, without Snakemake.

    Parameters
    ----------
    data
        Anything that `read` takes: a DataFrame, a file or a folder.
    events
        Calls, SMS and Bluetooth: anything that `read_events` takes.
    groups
        A table of people's attributes, to compare groups by: a DataFrame or a file.
    cores
        How many processes to work in. The results do not depend on it.
    progress
        Whether to show a progress bar. By default, slow work shows one in a terminal or a notebook.
    **settings
        Any of docs/settings.md, such as ``analyses=["bounds"]`` or ``min_days=14``.

    Returns
    -------
    Study

    Examples
    --------
    >>> from mobpred import demo_cohort
    >>> fixes, _ = demo_cohort(people=2, days=3)
    >>> analyse(fixes, analyses="bounds", orders=16, minutes=[15, 60])["bounds"]["minutes"].tolist()
    [15, 60, 15, 60]
    """

    chosen, notes, workers = Settings.parse(settings), Notes(), Workers(cores, progress)
    analyses, study = [ALWAYS, *chosen.analyses], Study(chosen, {})
    attributes = None if groups is None else read_attributes(groups)
    people = read_people(data, events, chosen, notes)
    fitted = {name: fit_on(name, people, chosen) for name in needing_fit(analyses, chosen)}
    work = partial(analyse_batch, analyses, settings=chosen, fitted=fitted)
    batches = workers.map(work, in_batches(people, cores))
    for table, sources in per_person_sources(analyses).items():
        parts = [batch[name, table] for name in sources for batch in batches]
        study.add(table, pa.concat_tables(parts).sort_by("user"))
    files = files_of(data, chosen) + files_of(events, chosen, is_events=True)
    complete(study, derived_tables(list(study), attributes is not None), notes, files, attributes)
    study.input_paths = [
        Path(e) for e in (data, events, groups) if isinstance(e, str | os.PathLike)
    ]
    return study


def load(folder: str | os.PathLike[str]) -> Study:
    """Open the results that `mobpred run` or the workflow wrote to `folder`."""
    return Study(*stored(Path(folder).expanduser()))
