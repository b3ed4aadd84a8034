"""Which figures a study's tables support, and drawing, labelling and saving them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mobpred.core.atomic import whole
from mobpred.core.errors import MobpredError
from mobpred.core.processes import in_processes
from mobpred.plotting.style import RED, SMALL, STYLE
from mobpred.report.topics import ALL_TOPICS
from mobpred.report.topics.protocol import FILE_TYPES, Topic
from mobpred.summaries.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each format, with the metadata that keeps the date out of it.
FORMATS: dict[str, Any] = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
Style = str | os.PathLike[str] | Mapping[str, Any]  # a Matplotlib style's name, file or settings


def drawable(results: Tables) -> list[Topic]:
    return [topic for topic in ALL_TOPICS.values() if topic.obstacle(results) is None]


def skipped(results: Tables) -> pd.DataFrame:
    reasons = {n: t.obstacle(results) for n, t in ALL_TOPICS.items() if t.target == "study"}
    return pd.DataFrame([{"figures": name, "reason": why} for name, why in reasons.items() if why])


def draw(topic: Topic, name: str, results: Tables, style: Style | None = None) -> Figure:
    from matplotlib import rc_context
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    with rc_context(look := _look(style)):
        figure = topic.figures[name](results)
        figure.look = look  # type: ignore[attr-defined]
        corner: dict[str, Any] = {"x": 0.005, "ha": "left", "size": SMALL}
        if topic.target == "leaderboard":  # it may lie in the folder of any study
            figure.suptitle("Data: public-splits", alpha=0.75, **corner)
        elif topic.target == "calibration" or results.settings.synthetic:
            figure.suptitle("SYNTHETIC DATA", color=RED, weight="bold", **corner)
        elif name in topic.illustrations:
            figure.suptitle("Illustration", alpha=0.75, **corner)
        else:
            figure.suptitle(f"Data: {results.settings.name}", alpha=0.75, **corner)
        # Laid out once: with an engine left in place, each saving would draw the figure twice.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
    return figure


def import_slow_libraries() -> None:
    """Before workers are forked, so that each need not."""
    for name in ("figure", "style", "backends.backend_agg", "backends.backend_pdf"):
        import_module(f"matplotlib.{name}")
    import_module("scipy.special")


def save_figures(
    topics: Iterable[Topic],
    results: Tables,
    folder: Path,
    cores: int,
    formats: Sequence[str] = FILE_TYPES,
    style: Style | None = None,
    every_figure: bool = False,
) -> None:
    """Into `figures` in the folder."""
    import_slow_libraries()
    if unknown := [kind for kind in formats if kind not in FORMATS]:
        raise MobpredError(f"There is no format {unknown[0]!r}. Choose from: {', '.join(FORMATS)}.")

    look = _look(style)  # a style that cannot be read is refused before any figure is replaced

    def save(topic: Topic, name: str) -> None:
        figure = draw(topic, name, results, look)
        for kind in formats:
            with whole(folder / "figures" / f"{name}.{kind}") as path:
                figure.savefig(path, format=kind, metadata=FORMATS[kind])

    names = [(t, n) for t in topics for n in (t.figures if every_figure else t.wanted(results))]
    list(in_processes([partial(save, *each) for each in names], cores))


def _look(style: Style | None) -> dict[Any, Any]:
    """Ours, and over it whatever the style sets."""
    given = dict({} if style is None else _settings_of(style))
    # Some styles size each kind of label, and leave out the size that all other text takes.
    if isinstance(size := given.get("xtick.labelsize"), int | float):
        given.setdefault("font.size", size)
    return STYLE | given


def _settings_of(style: Style) -> Mapping[Any, Any]:
    """Unlike Matplotlib's own search, this never takes a style for an address to fetch."""
    import matplotlib.style

    if isinstance(style, Mapping):
        return style
    if str(style) in matplotlib.style.library:
        return matplotlib.style.library[str(style)]
    if not (path := Path(style).expanduser()).is_file():
        raise MobpredError(
            f"There is no style {str(style)!r}. Give a .mplstyle file, or one of: "
            f"{', '.join(matplotlib.style.available)}."
        )
    try:
        return matplotlib.rc_params_from_file(path, fail_on_error=True, use_default_template=False)
    except (ValueError, KeyError) as error:
        raise MobpredError(f"{path}: not a Matplotlib style: {error}") from None
