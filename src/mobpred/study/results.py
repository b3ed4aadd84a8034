"""A study's tables, in memory or in a folder, with the settings that made them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from mobpred.errors import MobpredError
from mobpred.io.atomic import write_text
from mobpred.io.tables import conform, read_csv, to_frame, write_csv
from mobpred.settings import Settings
from mobpred.study.columns import SCHEMAS
from mobpred.symbols.cells import healpix_area_text

FORMAT = 1  # of a results folder. Raise it, and migrate here, when a stored table changes.


class Results(Mapping[str, pd.DataFrame]):
    """Tables by name. Those in `files` are read when first used."""

    def __init__(self, settings: Settings, files: Mapping[str, str | Path] | None = None) -> None:
        self.settings = settings
        self._files = dict(files or {})
        self._frames: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            self._frames[name] = to_frame(read_csv(self._files[name], SCHEMAS[name]))
        return self._frames[name]

    def __contains__(self, name: object) -> bool:
        return name in self._frames or name in self._files

    def __iter__(self) -> Iterator[str]:
        return (name for name in SCHEMAS if name in self)

    def __len__(self) -> int:
        return len(self._frames.keys() | self._files.keys())

    def __repr__(self) -> str:
        return f"<{self.settings.name}: {', '.join(self)}>"

    def add(self, name: str, frame: pd.DataFrame) -> None:
        """Keep a table exactly as it would come back from a file."""
        self._frames[name] = to_frame(conform(frame, SCHEMAS[name]))

    def has(self, name: str) -> bool:
        return name in self and len(self[name]) > 0

    def scores(self, task: str) -> pd.DataFrame:
        """People × models: accuracy at the main cell size and bin width, or F1 for exploration."""
        if task == "exploration":
            rows, value = self["exploration"], "f1"
        else:
            rows, value = self["accuracy"], "accuracy"
            is_main_size = rows["cell_m"].isna() | (rows["cell_m"] == self.settings.cell_m[0])
            is_main_width = rows["minutes"] == self.settings.bin_minutes
            rows = rows[(rows["task"] == task) & is_main_size & is_main_width]
        return rows.astype({"model": "str"}).pivot(index="user", columns="model", values=value)

    def sweep(self, column: str) -> pd.DataFrame:
        """People × values of `cell_m` or `minutes`: next-cell Markov, with the other at its main value."""
        rows = self["accuracy"].query("task == 'next_cell' and model == 'markov'")
        if column == "cell_m":
            rows = rows[rows["minutes"] == self.settings.bin_minutes]
        else:
            rows = rows[rows["cell_m"].isna() | (rows["cell_m"] == self.settings.cell_m[0])]
        return rows.pivot(index="user", columns=column, values="accuracy")


def correlation(first: pd.Series, second: pd.Series) -> float:
    """Pearson's r over the people who have both, and NaN if that says nothing."""
    both = pd.concat([first, second], axis=1, ignore_index=True).dropna()
    return both[0].corr(both[1]) if len(both) > 2 and both.nunique().min() > 1 else float("nan")


def resolution_text(rows: pd.DataFrame) -> str:
    """The usual cell size, step and sampling of per-person rows, in words."""
    if rows.empty:
        return "No sequences"
    counts = rows[["sampling", "order", "minutes"]].value_counts(dropna=False)
    sampling, order, minutes = counts.index[0]
    space = "Location ids" if pd.isna(order) else f"Cells of {healpix_area_text(int(order))}"
    time = (
        "as recorded" if pd.isna(minutes) else f"every {minutes:.0f} minutes ({sampling} sampling)"
    )
    others = len(rows) - counts.iloc[0]
    return f"{space}, {time}" + (
        f"; {others:,} of {len(rows):,} people at another step" if others else ""
    )


def write_table(name: str, frame: pd.DataFrame, path: str | Path) -> None:
    write_csv(conform(frame, SCHEMAS[name]), path)


def write_description(settings: Settings, path: str | Path) -> None:
    """study.json: what a folder of tables needs in order to be drawn again."""
    described = {"format": FORMAT, "settings": settings.portable()}
    write_text(path, json.dumps(described, indent=1, ensure_ascii=False) + "\n")


def stored(folder: Path) -> tuple[Settings, dict[str, Path]]:
    """The settings and table files of a results folder."""
    path = folder / "tables" / "study.json"
    try:
        described = json.loads(path.read_text(encoding="utf-8"))
        version, settings = described["format"], described["settings"]
    except (OSError, ValueError, KeyError, TypeError):
        raise MobpredError(
            f"{folder} is not a folder of results: {path} is missing or broken."
        ) from None
    if version != FORMAT:
        raise MobpredError(f"{folder} has format {version}. Upgrade mobpred to open it.")
    files = {name: folder / "tables" / f"{name}.csv" for name in SCHEMAS}
    return Settings.parse(settings), {name: file for name, file in files.items() if file.exists()}
