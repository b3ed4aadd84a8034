"""Cuttone et al. without the regression: baselines, sweeps, bounds, and how people explore."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mobpred.entropy.bounds import measure, solve
from mobpred.io.people import Person
from mobpred.io.schema import DAY_US
from mobpred.prediction.baselines import baseline_accuracies, baseline_guesses
from mobpred.settings import Settings
from mobpred.study.batches import Rows
from mobpred.study.prepared import Prepared
from mobpred.study.scores import accuracy_rows
from mobpred.symbols.bins import first_in_bins
from mobpred.symbols.codes import encode, first_visits


def rows(person: Person, settings: Settings) -> Rows:
    prepared = Prepared(person, settings)
    if not prepared.qualifies:
        return
    for number, (cell_m, minutes, cells) in enumerate(_cell_sequences(prepared)):
        if len(cells) > 1:
            for model, guesses in baseline_guesses(cells).items():
                hits = guesses == cells[1:]
                yield from accuracy_rows(hits, "next_cell", model, cell_m, minutes, number == 0)
        if number == 0:
            yield "task_bounds", {"task": "next_cell", **measure(cells, "song")._asdict()}
    places = prepared.visits.place
    yield "places", _counts(places) | {"days": prepared.days}
    if len(places) > 1:
        yield "task_bounds", {"task": "next_place", **measure(places, "song")._asdict()}
        guesses_of = baseline_guesses(places)
        for model in ("toploc", "markov"):
            hits = guesses_of[model] == places[1:]
            yield from accuracy_rows(hits, "next_place", model, None, settings.bin_minutes)
    yield from _weeks(prepared)
    if person.location is None:
        for radius_m in sorted({settings.place_m, *settings.other_place_m}):
            other = (
                places if radius_m == settings.place_m else prepared.visits_within(radius_m).place
            )
            measures = measure(other, "song")._asdict()
            yield (
                "radii",
                {"place_m": radius_m, **_counts(other), **measures, **baseline_accuracies(other)},
            )


def complete(table: str, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**solve(frame), estimator="song") if "entropy" in frame else frame


def _cell_sequences(prepared: Prepared) -> Iterator[tuple[int | None, int, np.ndarray]]:
    """The main sequence, then the other cell sizes, then the coarser time bins."""
    minutes, (main_m, *other_m) = prepared.settings.bin_minutes, prepared.cell_sizes_m
    cells = prepared.cells(main_m)
    yield main_m, minutes, cells
    for size_m in other_m:
        yield size_m, minutes, prepared.cells(size_m)
    for multiple in prepared.settings.bin_multiples:
        coarser = first_in_bins(prepared.binned.time_us, multiple * minutes)
        yield main_m, multiple * minutes, encode(cells[coarser])


def _counts(places: np.ndarray) -> dict[str, Any]:
    visits = np.bincount(places)
    return {
        "stops": len(places),
        "places": len(visits),
        "visited_once": np.count_nonzero(visits == 1) / len(visits) if len(places) else np.nan,
        "exploration_rate": len(visits) / len(places) if len(places) else np.nan,
    }


def _weeks(prepared: Prepared) -> Rows:
    """New places in each whole week since the person's period began."""
    found_us = prepared.visits.arrival_us[first_visits(prepared.visits.place)]
    weeks = int(prepared.days // 7)
    counts = np.bincount((found_us - prepared.binned.time_us[0]) // (7 * DAY_US), minlength=weeks)
    for week, count in enumerate(counts[:weeks].tolist(), 1):
        yield "new_places", {"week": week, "new_places": count}
