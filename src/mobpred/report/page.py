"""report.html: one page that needs no network."""

import base64
import hashlib
import platform
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import pandas as pd

from mobpred.datasets import DATASETS
from mobpred.figures.draw import drawable
from mobpred.report.findings import findings, people_text
from mobpred.summaries.claims import RULE
from mobpred.summaries.tables import Tables

TRAINED_ON = "studentlife"  # by the `best` model
MAX_ROWS = 50  # of any list of people or files
PACKAGES = (
    "mobility-predictability",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "hpgeom",
    "scikit-learn",
    "matplotlib",
)


def render(results: Tables, png_of: Callable[[str], bytes]) -> str:
    """`png_of` gives a figure's bytes from its name."""
    import jinja2

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"number": _number, "people": people_text}
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    people, inputs = results["people"], results["inputs"]
    left_out = people[people["reason"].notna()] if "accuracy" in results else people[:0]
    return template.render(
        settings=results.settings,
        listed_settings=results.settings.portable(),
        findings=findings(results),
        topics=drawable(results),
        image=lambda name: base64.b64encode(png_of(name)).decode(),
        claims=_records(results["claims"], len(results["claims"])),
        rule=RULE,
        citations=[
            each.citation
            for name, each in DATASETS.items()
            if name in (results.settings.dataset, TRAINED_ON) and each.citation
        ],
        people=len(people),
        reasons=left_out["reason"].value_counts().items(),
        left_out=_records(left_out),
        statuses=results["bounds"]["status"].value_counts().items() if "bounds" in results else [],
        notes=_records(results["notes"]),
        skipped=_records(results["skipped"]),
        inputs=_records(inputs),
        input_count=len(inputs),
        checksum=hashlib.sha256("".join(inputs["sha256"]).encode()).hexdigest(),
        versions={"Python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        max_rows=MAX_ROWS,
    )


def _records(table: pd.DataFrame, most: int = MAX_ROWS) -> list[dict[str, Any]]:
    return table.head(most).astype(object).fillna("").to_dict("records")


def _number(value: Any) -> str:
    return "" if value == "" else f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
