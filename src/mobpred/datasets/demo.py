"""Invented people, through the same rules as real ones."""

from mobpred.datasets.protocol import Dataset

DATASET = Dataset(
    settings={"samplings": ["observed", "released", "filled"], "scorecard": ["smith", "cuttone"]},
    is_invented=True,
)
