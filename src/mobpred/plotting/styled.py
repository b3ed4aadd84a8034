"""A figure that keeps its style. Import it only for drawing, as Matplotlib is slow to import."""

from collections.abc import Mapping
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure


class StyledFigure(Figure):
    """Matplotlib looks up some colours, fonts and ticks only when a figure is shown or saved."""

    look: Mapping[Any, Any] = {}

    def draw(self, renderer: Any) -> None:
        with rc_context(dict(self.look)):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(dict(self.look)):
            super().savefig(*arguments, **options)
