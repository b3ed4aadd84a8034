"""The per-person analyses. Each is the module of that name, with a function `rows`."""

from typing import NamedTuple

GRID = ("samplings", "orders", "minutes", "focus_order", "focus_minutes")
PERIOD = ("bin_minutes", "min_coverage", "min_days", "cell_m")
PLACES = (*PERIOD, "stop_m", "stop_minutes", "stop_gap_hours", "place_m", "place_min_stops")


class Analysis(NamedTuple):
    tables: tuple[str, ...]
    settings: tuple[str, ...]  # all that it reads: the workflow passes it no others
    uses_events: bool = False


ANALYSES = {
    "people": Analysis(
        ("people",), (*PLACES, "minutes", "timezone", "max_regression_stops"), uses_events=True
    ),
    "bounds": Analysis(("bounds", "convergence"), GRID),
    "estimates": Analysis(
        ("achieved", "estimates", "habits"), (*GRID, "timezone", "seed", "dataset")
    ),
    "baselines": Analysis(
        ("accuracy", "learning", "task_bounds", "places", "radii", "new_places"),
        (*PLACES, "bin_multiples", "other_place_m"),
    ),
    "regression": Analysis(
        ("accuracy", "learning", "exploration"),
        (*PLACES, "timezone", "window_minutes", "max_regression_stops", "seed"),
        uses_events=True,
    ),
    "best": Analysis(
        ("accuracy", "learning", "exploration", "task_estimates"), (*PLACES, "timezone", "dataset")
    ),
}


def sources_of_tables(chosen: list[str]) -> dict[str, list[str]]:
    """Each per-person table of a study, and the analyses that give it rows."""
    sources: dict[str, list[str]] = {}
    for name in ["people", *chosen]:
        for table in ANALYSES[name].tables:
            sources.setdefault(table, []).append(name)
    return sources
