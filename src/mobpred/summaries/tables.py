"""A study's tables by name, with the settings that made them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from mobpred.core.tables import as_frame
from mobpred.symbols.cells import healpix_area_text

Made = TypeVar("Made")


class Tables(Mapping[str, pd.DataFrame]):
    def __init__(
        self, settings: Any, sources: Mapping[str, Callable[[], pa.Table | pd.DataFrame]]
    ) -> None:
        """Each table is fetched from its source when it is first used."""
        self.settings, self._sources = settings, dict(sources)
        self._frames: dict[str, pd.DataFrame] = {}
        self._made: dict[Callable[..., Any], Any] = {}
        self._scores: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            rows = self._sources[name]()
            self._frames[name] = rows if isinstance(rows, pd.DataFrame) else as_frame(rows)
        return self._frames[name]

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._sources))

    def __len__(self) -> int:
        return len(self._sources)

    def __repr__(self) -> str:
        return f"<{self.settings.name}: {', '.join(self)}>"

    def add(self, name: str, table: pa.Table) -> None:
        self._sources[name] = lambda: table
        self._frames.pop(name, None)
        self._made.clear()
        self._scores.clear()

    def has(self, name: str) -> bool:
        return name in self and len(self[name]) > 0

    def once(self, make: Callable[["Tables"], Made]) -> Made:
        """`make(self)`, which is worked out only the first time."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]

    @property
    def has_positions(self) -> bool:
        return not self["notes"]["code"].eq("location_ids").any()

    def first_sampling(self, name: str) -> pd.DataFrame:
        """A table's rows for the sampling that the main figures show."""
        return self[name][self[name]["sampling"] == self.settings.samplings[0]]

    def of_movers(self, name: str) -> pd.DataFrame:
        """A table's rows for the people with enough visits. One stop at home is no exploration."""
        places = self["places"]
        movers = places.loc[places["stops"] >= self.settings.min_items, "user"]
        return self[name][self[name]["user"].isin(movers)]

    def scores(self, task: str) -> pd.DataFrame:
        """People × models: accuracy at the main cell size and time step, or F1 for exploration."""
        if task not in self._scores:
            if task == "exploration":
                rows, value = self["exploration"], "f1"
            else:
                rows, value = self._at_main_step(self._at_main_size(task)), "accuracy"
            rows = rows.astype({"model": "str"})
            self._scores[task] = rows.pivot(index="user", columns="model", values=value)
        return self._scores[task].copy()

    def sweep(self, column: str) -> pd.DataFrame:
        """People × values of `cell_m` or `minutes`: next-cell Markov, with the other at its main value.

        Steps are compared over the people who start from the usual one.
        """
        if column == "cell_m":
            rows = self._at_main_step(self["accuracy"].query("task == 'next_cell'"))
        else:
            rows = self._at_main_size("next_cell")
            rows = rows[
                rows.groupby("user")["minutes"].transform("min") == self.usual_step_minutes()
            ]
        return rows.query("model == 'markov'").pivot(
            index="user", columns=column, values="accuracy"
        )

    def steps_minutes(self) -> pd.Series:
        """Each person's main time step for the next cell. It may be chosen from their data."""
        return self._at_main_size("next_cell").groupby("user")["minutes"].min()

    def usual_step_minutes(self) -> float:
        return self.steps_minutes().mode().min()

    def _at_main_size(self, task: str) -> pd.DataFrame:
        rows = self["accuracy"]
        is_main = rows["cell_m"].isna() | (rows["cell_m"] == self.settings.cell_m[0])
        return rows[(rows["task"] == task) & is_main]

    @staticmethod
    def _at_main_step(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["minutes"] == rows.groupby("user")["minutes"].transform("min")]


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
