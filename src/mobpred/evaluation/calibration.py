"""Runs of sources whose truth is known, put to the estimator as a study would put them."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.processes import in_processes
from mobpred.entropy.bounds import predictability
from mobpred.entropy.fano import fano_bound
from mobpred.entropy.missing import corrected_entropy
from mobpred.entropy.rates import entropy_rate
from mobpred.evaluation.ceiling import signs_of
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode, first_visits
from mobpred.symbols.spaces import Cells, Places
from mobpred.synthetic.sources import KINDS, Drawn, draw, has_map
from mobpred.synthetic.sources.recording import CELL_M, recorded

STUDY_PATHS, PATHS = ("steps", "visits"), ("steps", "visits", "labels")
COHORT = 24
LENGTHS = {50: 8, 150: COHORT, 600: COHORT, 2000: 8, 10_000: 2}  # and the runs of a kind at each
MOST_LABEL_RUNS = 8
MISSING_SHARE, OUTAGE_STEPS = 0.3, 5


def measure_runs(
    length: int, cores: int = 1, kinds: Iterable[str] = KINDS, paths: Iterable[str] = PATHS
) -> pd.DataFrame:
    """One row for each kind, path and seed: the truth, the estimator's signs, and other methods."""

    def runs_of(kind: str) -> list[dict[str, Any]]:
        return [
            {
                "kind": kind,
                "path": path,
                "items": length,
                **dict(_measure(kind, path, length, seed)),
            }
            for path in paths
            if not (path == "visits" and has_map(kind))
            for seed in range(LENGTHS[length])[: MOST_LABEL_RUNS if path == "labels" else None]
        ]

    return pd.DataFrame(chain(*in_processes([partial(runs_of, kind) for kind in kinds], cores)))


def task_of(drawn: Drawn, path: str, seed: int) -> Task:
    """Visits are stays for an odd seed, and check-ins for an even one."""
    codes = encode(drawn.sequence)
    if path == "labels":
        return Task(codes, lambda: drawn.times)
    (times, ends, lat, lon), first = recorded(drawn, path == "visits", seed), first_visits(codes)
    task = Task(codes, lambda: times, lat=lat, lon=lon)
    if path == "steps":
        task.space = Cells(lat[first], lon[first], CELL_M)
        task.step_minutes = 60 if np.ptp(np.diff(times.asi8)) == 0 else None
    else:
        keys = codes[first].astype(np.int64)
        task.space = Places(keys, np.full(len(keys), None), lat[first], lon[first], CELL_M)
        task.are_visits, task.may_repeat, task.ends = True, False, ends if seed % 2 else None
    return task


def _measure(kind: str, path: str, length: int, seed: int) -> Iterator[tuple[str, float]]:
    drawn = draw(kind, length, seed, may_repeat=path != "visits")
    task, rng = task_of(drawn, path, seed), np.random.default_rng(seed)
    codes, bounds = task.codes, predictability(task.codes)
    yield from {
        **signs_of(task)._asdict(),
        "true_accuracy": drawn.accuracy,
        "true_entropy": drawn.entropy,
        "symbols": len(task.first_items),
        "bound_song": bounds.bound_song,
        "bound_smith": bounds.bound_smith,
        "fano_true_entropy": fano_bound(drawn.entropy, bounds.reachable),
        "smith": bounds.entropy,
        "song": entropy_rate(codes, "song"),
    }.items()
    for name, size in {"gaps": 1, "outages": OUTAGE_STEPS}.items() if path == "labels" else []:
        steps = np.flatnonzero((rng.random(len(codes)) >= MISSING_SHARE).repeat(size)[: len(codes)])
        yield f"song_with_{name}", entropy_rate(codes[steps], "song")
        yield f"song_{name}_corrected", corrected_entropy(codes[steps], steps)
