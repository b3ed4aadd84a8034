"""The jobs that decide which figures the tables support, and draw them."""

from pathlib import Path
from typing import Any

from mobpred.figures.catalogue import ALL_TOPICS, FORMATS, TOPICS
from mobpred.figures.support import skipped
from mobpred.settings import Settings
from mobpred.study.results import Results, write_table


def write_skipped(tables: dict[str, str], settings: dict[str, Any], path: str) -> None:
    """Also removes the figures that earlier data or settings supported, and these do not."""
    unsupported = skipped(Results(Settings.parse(settings), tables))
    for topic in unsupported.get("figures", []):
        for name in TOPICS[topic].captions:
            for suffix in FORMATS:
                (Path(path).parents[1] / "figures" / f"{name}.{suffix}").unlink(missing_ok=True)
    write_table("skipped", unsupported, path)


def draw_topic(topic: str, tables: dict[str, str], settings: dict[str, Any], folder: str) -> None:
    from mobpred.figures.draw import save_topic

    save_topic(ALL_TOPICS[topic], Results(Settings.parse(settings), tables), Path(folder))
