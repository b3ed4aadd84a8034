"""Draws a figure by name, labels it, and saves it."""

from importlib import import_module
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from mobpred.figures.catalogue import FORMATS, ILLUSTRATIONS, Topic
from mobpred.figures.style import GREY, RED, STYLE
from mobpred.io.atomic import whole
from mobpred.study.results import Results


def draw(topic: Topic, name: str, results: Results) -> Figure:
    with matplotlib.rc_context(STYLE):
        figure = getattr(import_module(f"mobpred.figures.{topic.module}"), name)(results)
        if topic.is_synthetic or results.settings.synthetic:
            figure.suptitle("SYNTHETIC DATA", x=0.005, ha="left", size=8, color=RED, weight="bold")
        else:
            source = "Illustration" if name in ILLUSTRATIONS else f"Data: {results.settings.name}"
            figure.suptitle(source, x=0.005, ha="left", size=8, color=GREY)
    return figure


def save_topic(topic: Topic, results: Results, folder: Path) -> None:
    for name in topic.captions:
        figure = draw(topic, name, results)
        for suffix in FORMATS:
            undated = {"CreationDate": None} if suffix == "pdf" else None
            with matplotlib.rc_context(STYLE), whole(folder / f"{name}.{suffix}") as partial:
                figure.savefig(partial, format=suffix, metadata=undated)
            figure.set_layout_engine("none")  # working out the layout is half of the time
