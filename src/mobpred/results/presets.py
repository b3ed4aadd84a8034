"""Presets: names that stand for several settings. A setting that is given overrides its preset."""

from typing import Any

from mobpred.datasets import DATASETS
from mobpred.datasets.protocol import Dataset

PRESETS: dict[str, dict[str, Any]] = {
    "none": {},
    # The rules of Smith et al. and Cuttone et al., for dense data that was logged all the time.
    "papers": {
        "bin_minutes": 15,
        "min_coverage": 0.9,
        "min_days": 90,
        "min_items": 2,
        "silences": "ignore",
        "noise_m": 0,
        "stop_gap_hours": 24,
        "places": "whole_period",
        "max_accuracy_m": None,
        "figures": "all",
    },
}


def with_presets(values: dict[str, Any]) -> dict[str, Any]:
    """`study` stands for a data set and its settings, and a data set has a preset of its own."""
    if (study := str(values.get("study"))) in DATASETS:
        values = {"name": study, "dataset": study, **DATASETS[study].settings, **values}
    dataset = DATASETS.get(str(values.get("dataset")), Dataset())
    if "place_min_stops" in values:  # only DBSCAN has a use for it
        values = {"places": "whole_period", **values}
    values = PRESETS.get(str(values.get("preset") or dataset.preset), {}) | values
    if values.get("dataset") or values.get("scorecard"):
        values = {"figures": "all"} | values
    if not dataset.is_invented:
        return values
    return values | ({"dataset": None} if values.get("data") else {"synthetic": True})
