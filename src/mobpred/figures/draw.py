"""Which figures a study's tables support, and drawing, labelling and saving them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mobpred.core.atomic import whole
from mobpred.core.processes import in_processes
from mobpred.figures import ALL_TOPICS
from mobpred.figures.protocol import FILE_TYPES, Topic
from mobpred.figures.style import GREY, RED, STYLE
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def drawable(results: Tables) -> list[Topic]:
    return [topic for topic in ALL_TOPICS.values() if topic.obstacle(results) is None]


def skipped(results: Tables) -> pd.DataFrame:
    reasons = {n: t.obstacle(results) for n, t in ALL_TOPICS.items() if not t.is_calibration}
    return pd.DataFrame([{"figures": name, "reason": why} for name, why in reasons.items() if why])


def draw(topic: Topic, name: str, results: Tables) -> Figure:
    from matplotlib import rc_context
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    with rc_context(STYLE):
        figure = topic.figures[name](results)
        if topic.is_calibration or results.settings.synthetic:
            figure.suptitle("SYNTHETIC DATA", x=0.005, ha="left", size=8, color=RED, weight="bold")
        else:
            source = (
                "Illustration" if name in topic.illustrations else f"Data: {results.settings.name}"
            )
            figure.suptitle(source, x=0.005, ha="left", size=8, color=GREY)
        # Laid out once: with an engine left in place, each saving would draw the figure twice.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
    return figure


def save_figures(topics: Iterable[Topic], results: Tables, folder: Path, cores: int) -> None:
    """Into `figures` in the folder."""
    from matplotlib import rc_context
    from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401 (once, for all cores)

    def save(topic: Topic, name: str) -> None:
        figure = draw(topic, name, results)
        for kind in FILE_TYPES:
            undated = {"CreationDate": None} if kind == "pdf" else None
            with rc_context(STYLE), whole(folder / "figures" / f"{name}.{kind}") as path:
                figure.savefig(path, format=kind, metadata=undated)

    list(in_processes([partial(save, t, name) for t in topics for name in t.figures], cores))
