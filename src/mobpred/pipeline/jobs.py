"""The workflow's jobs. The plan describes each one, and a rule runs it with its number of cores."""

import pickle
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from mobpred.analyses import ANALYSES
from mobpred.analyses.leaderboard import score_split
from mobpred.analyses.runner import analyse_people, fit_on
from mobpred.core.atomic import remove, whole, write_text
from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.person import Person
from mobpred.core.processes import in_processes
from mobpred.core.tables import conform
from mobpred.datasets.download import fetch
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.evaluation.calibration import measure_runs
from mobpred.evaluation.models.blame import blamed
from mobpred.evaluation.models.imports import working_in
from mobpred.io.attributes import read_attributes
from mobpred.io.people import people_in
from mobpred.io.protocol import InputFile
from mobpred.io.stream import stream_tables
from mobpred.pipeline.completion import complete, per_person_sources
from mobpred.pipeline.saving import present
from mobpred.pipeline.stores import load_tables, stored_notes, write_store
from mobpred.predictors.task import Known
from mobpred.report.drawing import drawable, import_slow_libraries, save_figures
from mobpred.report.topics import ALL_TOPICS
from mobpred.results.csv_files import append_csv, write_csv
from mobpred.results.folder import FINDINGS, ResultsFolder
from mobpred.results.format import SCHEMAS, table_sources, write_description
from mobpred.results.ledger import copy_whole
from mobpred.results.merge import merge_sorted
from mobpred.results.settings import Settings
from mobpred.summaries.calibration import calibration
from mobpred.summaries.leaderboard import with_published
from mobpred.summaries.tables import Tables
from mobpred.synthetic.cohort import write_cohort

DEMO_FILES = ("demo_events.parquet", "demo_fixes.parquet")
PUBLISHED = Path("results", "published")
PICKLING = (
    "\nPython's `pickle` must be able to save it: use functions with names in place of lambdas."
)
BENCHMARKS = {"calibration": calibration, "leaderboard": with_published}
Values = dict[str, Any]  # settings, as they are stored


@dataclass(frozen=True)
class Download:
    dataset: str

    def run(self, cores: int) -> None:
        fetch(self.dataset)


@dataclass(frozen=True)
class Simulation:
    people: int
    days: int
    seed: int
    folder: Path

    def run(self, cores: int) -> None:
        with whole(self.folder) as partial:
            events, fixes = (partial / name for name in DEMO_FILES)
            write_cohort(self.people, self.days, self.seed, fixes, events)


@dataclass(frozen=True)
class Reading:
    """Reads files that could hold anyone, in one pass, into a store that is split by shard."""

    files: list[InputFile]
    settings: Values
    shards: int
    store: Path

    def run(self, cores: int) -> None:
        notes = Notes()
        tables = stream_tables(self.files, Settings.parse(self.settings), notes)
        write_store(tables, notes, self.shards, self.store)


@dataclass(frozen=True)
class Shard:
    """Takes some of the people through each analysis whose part is not there yet."""

    number: int
    files: list[InputFile]
    stores: list[Path]
    settings: Values
    parts: dict[str, Path]  # by analysis: a folder of its tables
    notes: Path
    mark: Path  # shows Snakemake that all of these are there
    fitted: dict[str, Path]  # by analysis: what was fitted on everyone

    def run(self, cores: int) -> None:
        missing = [name for name, part in self.parts.items() if not part.exists()]
        if missing or not self.notes.exists():
            self._analyse(missing, cores)
        if not self.mark.exists():
            write_text(self.mark, "")

    def _analyse(self, missing: list[str], cores: int) -> None:
        notes, people = self.read()
        with ExitStack() as stack:
            streams = {}
            for name in missing:
                (folder := stack.enter_context(whole(self.parts[name]))).mkdir()
                for table in ANALYSES[name].tables:
                    streams[name, table] = stack.enter_context((folder / f"{table}.csv").open("wb"))
            settings = Settings.parse(self.settings)
            fitted = {
                name: _unpickled(path, settings)
                for name, path in self.fitted.items()
                if name in missing
            }
            for batch in analyse_people(missing, people, settings, cores, fitted):
                for key, rows in batch.items():
                    append_csv(rows, streams[key])
        write_text(self.notes, notes.to_json())

    def read(self) -> tuple[Notes, list[Person]]:
        """The notes are on its own files alone."""
        notes, settings = Notes(), Settings.parse(self.settings)
        own = stream_tables(self.files, settings, notes)
        return notes, people_in(chain(own, load_tables(self.stores, self.number)), notes, settings)


@dataclass(frozen=True)
class Fitting:
    """Fits an analysis on everyone, reading one shard at a time."""

    analysis: str
    shards: list[Shard]
    path: Path

    def run(self, cores: int) -> None:
        people = (person for shard in self.shards for person in shard.read()[1])
        fitted = fit_on(self.analysis, people, Settings.parse(self.shards[0].settings))
        with (
            blamed("that you gave", "to be saved after `fit`", PICKLING),
            whole(self.path) as partial,
        ):
            partial.write_bytes(pickle.dumps(fitted))


def _unpickled(path: Path, settings: Any) -> Any:
    """The file is our own, in the private working folder. It may name classes of the user's."""
    saved = path.read_bytes()
    with working_in(settings.models_from):
        return pickle.loads(saved)


@dataclass(frozen=True)
class Building:
    """Merges the shards' parts, and makes the summaries, the figures and the report."""

    shards: list[Shard]
    files: list[InputFile]
    derived: list[str]
    topics: tuple[str, ...] | None  # None for the whole study
    folder: Path

    def run(self, cores: int) -> None:
        with whole(self.folder) as folder:
            list(in_processes([lambda: self.analyse(cores)], cores, import_slow_libraries))
            study = self.make_tables(folder, cores)
            if self.topics is None:
                present(study, folder, cores)
            else:
                save_figures([ALL_TOPICS[name] for name in self.topics], study, folder, cores)

    def analyse(self, cores: int) -> None:
        for shard in self.shards:
            shard.run(cores)

    def make_tables(self, folder: Path, cores: int) -> Tables:
        first, notes = self.shards[0], Notes()
        settings = Settings.parse(first.settings)
        for store in first.stores:
            notes.add_json(stored_notes(store))
        self.analyse(cores)
        for shard in self.shards:
            notes.add_json(shard.notes.read_bytes())
        notes.require_fixes(settings.users)
        for table, analyses in per_person_sources(first.parts).items():
            parts = [
                shard.parts[name] / f"{table}.csv" for name in analyses for shard in self.shards
            ]
            merge_sorted(parts, folder / "tables" / f"{table}.csv")
        study = Tables(settings, table_sources(folder))
        attributes = settings.groups and read_attributes(settings.groups)
        for name, rows in complete(study, self.derived, notes, self.files, attributes).items():
            write_csv(rows, folder / "tables" / f"{name}.csv")
        return study


@dataclass(frozen=True)
class Combination:
    """One row of bounds.csv."""

    shard: Shard
    user: str
    grid: Values
    results: Path
    name: str

    def run(self, cores: int) -> None:
        people = [person for person in self.shard.read()[1] if person.user == self.user]
        if not people:
            raise MobpredError(f"The study has no user {self.user}.")
        (batch,) = analyse_people(["bounds"], people, Settings.parse(self.grid))
        with TemporaryDirectory() as scratch:
            write_csv(batch["bounds", "bounds"], row := Path(scratch, "row.csv"))
            ResultsFolder(self.results).add({self.name: row}, "combinations")


@dataclass(frozen=True)
class Calibrating:
    length: int
    path: Path

    def run(self, cores: int) -> None:
        write_text(self.path, measure_runs(self.length, cores=cores).to_csv(index=False))


@dataclass(frozen=True)
class SplitDownload:
    split: str

    def run(self, cores: int) -> None:
        PUBLIC_SPLITS[self.split].fetch()


@dataclass(frozen=True)
class SplitScoring:
    split: str
    known: Known
    path: Path

    def run(self, cores: int) -> None:
        write_text(self.path, score_split(self.split, self.known).to_csv(index=False))


@dataclass(frozen=True)
class BenchmarkBuilding:
    """The table and figures of a target that needs no study: `calibration` or `leaderboard`."""

    target: str
    parts: list[Path]
    folder: Path

    def run(self, cores: int) -> None:
        with whole(self.folder) as folder:
            rows = BENCHMARKS[self.target](
                pd.concat(map(pd.read_csv, self.parts), ignore_index=True)
            )
            write_csv(conform(rows, SCHEMAS[self.target]), folder / "tables" / f"{self.target}.csv")
            study = Tables(Settings.parse({}), table_sources(folder))
            save_figures(drawable(study), study, folder, cores)


@dataclass(frozen=True)
class Publishing:
    """Copies a target's files to results/published/NAME, in place of what was there."""

    results: Path
    target: str
    settings: Values

    def run(self, cores: int) -> None:
        settings = Settings.parse(self.settings)
        if settings.synthetic and self.target == "study":
            raise MobpredError(
                "Only studies of real data are published, and this one is synthetic."
            )
        folder = PUBLISHED / settings.name
        for part in ("tables", "figures"):
            remove(folder / part)
        for name in {*ResultsFolder(self.results).files_of(self.target)} - {FINDINGS}:
            copy_whole(self.results / name, folder / name)
        write_description(settings, folder)
