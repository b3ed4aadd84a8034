"""The tables that are made from other tables."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # planning imports this module, and must not wait for pandas
    import pandas as pd

    from mobpred.study.results import Results


class Summary(NamedTuple):
    """It is made by the function of its name in `module`."""

    module: str
    needs: tuple[str, ...]  # the study has the summary if it has these tables
    settings: tuple[str, ...]
    may_use: tuple[str, ...] = ()


MAIN = ("dataset", "cell_m", "bin_minutes")
SUMMARIES = {
    "heatmaps": Summary("heatmaps", ("bounds",), ("seed",)),
    "heatmaps_fixed": Summary("heatmaps", ("bounds",), ("seed", "fixed_max_order")),
    "heatmaps_achieved": Summary("heatmaps", ("achieved",), ()),
    "selection": Summary(
        "comparisons", ("bounds",), ("dataset", "samplings", "focus_order", "focus_minutes")
    ),
    "models": Summary("comparisons", ("accuracy",), (*MAIN, "seed"), ("exploration",)),
    "claims": Summary(
        "claims",
        (),
        (*MAIN, "scorecard", "synthetic", "samplings"),
        ("heatmaps", "accuracy", "task_bounds", "places", "new_places", "exploration"),
    ),
}


def sources_of_summaries(tables: Iterable[str]) -> dict[str, list[str]]:
    """Each summary that those per-person tables allow, and the tables that it reads."""
    present, sources = set(tables), {}
    for name, summary in SUMMARIES.items():
        if present.issuperset(summary.needs):
            sources[name] = [
                table for table in (*summary.needs, *summary.may_use) if table in present
            ]
            present.add(name)
    return sources


def summarise(name: str, results: "Results") -> "pd.DataFrame":
    return getattr(import_module(f"mobpred.study.{SUMMARIES[name].module}"), name)(results)
