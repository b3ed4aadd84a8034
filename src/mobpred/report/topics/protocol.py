"""What a topic is: figures that are drawn from the same tables, and their section of the report."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

import pandas as pd

from mobpred.summaries.tables import Tables

if TYPE_CHECKING:  # Matplotlib is slow to import, and is needed only for drawing
    from matplotlib.figure import Figure

FILE_TYPES = ("png", "pdf")
# Beside those of the questions, these are all that a study draws with the setting `figures=main`.
MAIN_FIGURES = (
    *("next_cell", "next_place"),
    *("heatmaps", "heatmap_song", "heatmap_smith", "heatmap_difference"),
)
NOT_RUN = "its analysis is not in the setting `analyses`"
NOBODY_QUALIFIES = "nobody qualifies for prediction: the column `reason` of people.csv says why"
Paragraphs = Callable[[Tables], Iterable[str]]  # `code` goes in backticks, and "- " starts an item


def for_want_of_stops(results: Tables) -> str:
    return "nobody has enough visits" if results.has("places") else NOBODY_QUALIFIES


class Listing(NamedTuple):
    """A table to show. Its column names are the headings. Give shares as text, such as 12.3%."""

    title: str
    rows: pd.DataFrame


class Reference(NamedTuple):
    """A work to cite. `fields` are BibTeX's, with authors as "Last, First and Last, First"."""

    key: str
    label: str  # how a text names it, as in "Song et al. (2010)"
    kind: str  # BibTeX's type of entry
    fields: Mapping[str, str]


class Topic(NamedTuple):
    """The functions from `withheld` on are called only if the topic can be drawn."""

    title: str  # with none, the topic has no section in the report
    needs: tuple[str, str]  # a table and a column, which must have a value for it to be drawn
    captions: dict[Callable[[Tables], "Figure"], str]  # a figure is named after its function
    why_empty: Callable[[Tables], str] = for_want_of_stops
    not_run: str = NOT_RUN  # why its table may be missing
    ruled_out: Callable[[Tables], str | None] = lambda results: None
    illustrations: tuple[str, ...] = ()  # figures that show no data
    target: str = "study"  # the one that makes it. Those of `calibration` are always synthetic.
    # Its place in the report: "questions" follow the answer, and stand before the papers' parts.
    part: Literal["questions", "cuttone", "smith", "checks"] = "questions"
    drawn_from: Mapping[str, tuple[str, ...]] = {}  # by figure, if not from the table of `needs`
    # From the tables and a figure's name: why the report leaves it out, as empty or misleading.
    withheld: Callable[[Tables, str], str | None] = lambda results, name: None
    findings: Paragraphs = lambda results: ()
    listings: Callable[[Tables], Iterable[Listing]] = lambda results: ()
    models: Callable[[Tables], Iterable[str]] = lambda results: ()  # for the report to explain
    terms: Mapping[str, str] = {}  # its own words to explain, each with a whole sentence
    methods: Paragraphs = lambda results: ()
    references: tuple[Reference, ...] = ()

    @property
    def figures(self) -> dict[str, Callable[[Tables], "Figure"]]:
        return {draw.__name__: draw for draw in self.captions}

    def wanted(self, results: Tables) -> list[str]:
        """The figures that a run draws."""
        is_whole = self.part == "questions" or results.settings.figures == "all"
        return [name for name in self.figures if is_whole or name in MAIN_FIGURES]

    @property
    def files(self) -> list[str]:
        return [f"figures/{name}.{kind}" for name in self.figures for kind in FILE_TYPES]

    def tables_of(self, figure: str) -> tuple[str, ...]:
        return () if figure in self.illustrations else self.drawn_from.get(figure, self.needs[:1])

    def obstacle(self, results: Tables) -> str | None:
        """Why the topic cannot be drawn, if it cannot."""
        table, column = self.needs
        if table not in results:
            return self.not_run
        has_values = results[table][column].notna().any()
        return self.ruled_out(results) or (None if has_values else self.why_empty(results))
