"""What a topic is: figures that are drawn from the same tables, with their captions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mobpred.summaries.tables import Tables

if TYPE_CHECKING:  # Matplotlib is slow to import, and is needed only for drawing
    from matplotlib.figure import Figure

FILE_TYPES = ("png", "pdf")
NOBODY_QUALIFIES = (
    "nobody qualifies for prediction: people.csv says why, and which settings would admit them"
)


def for_want_of_stops(reason: str = "nobody has enough stops") -> Callable[[Tables], str]:
    return lambda results: reason if results.has("places") else NOBODY_QUALIFIES


class Topic(NamedTuple):
    title: str  # with none, the topic is not in the report
    needs: tuple[
        str, str
    ]  # a table and a column, which must have a value for the topic to be drawn
    captions: dict[Callable[[Tables], "Figure"], str]  # a figure is named after its function
    why_empty: Callable[[Tables], str] = for_want_of_stops()
    ruled_out: Callable[[Tables], str | None] = lambda results: None
    illustrations: tuple[str, ...] = ()  # figures that show no data
    is_calibration: bool = False  # made by its own target, and synthetic whatever the study's data

    @property
    def figures(self) -> dict[str, Callable[[Tables], "Figure"]]:
        return {draw.__name__: draw for draw in self.captions}

    @property
    def files(self) -> list[str]:
        return [f"figures/{name}.{kind}" for name in self.figures for kind in FILE_TYPES]

    def obstacle(self, results: Tables) -> str | None:
        """Why the topic cannot be drawn, if it cannot."""
        table, column = self.needs
        if table not in results:
            return "its analysis is not in the setting `analyses`"
        has_values = results[table][column].notna().any()
        return self.ruled_out(results) or (None if has_values else self.why_empty(results))
