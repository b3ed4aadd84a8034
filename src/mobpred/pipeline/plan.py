"""The plan of a study: each job, and the files that it reads and makes.

A working file's name holds the fingerprint of all that it depends on: input files, settings and
code. So a file that exists is current, whatever Snakemake remembers.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mobpred.analyses import ALWAYS, ANALYSES
from mobpred.analyses.runner import needing_fit
from mobpred.core.errors import MobpredError
from mobpred.core.settings import ReadSettings
from mobpred.datasets import dataset_named
from mobpred.datasets.download import archive_of, kept_at
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.evaluation.calibration import LENGTHS
from mobpred.io.attributes import read_attributes
from mobpred.io.finding import find_event_files, find_inputs, recognise_files
from mobpred.pipeline import jobs
from mobpred.pipeline.completion import derived_tables, per_person_sources
from mobpred.pipeline.fingerprints import code_up_to, fingerprint
from mobpred.pipeline.sharding import Stamped, million_fixes, shard_count, share_out, stamp
from mobpred.pipeline.stores import shard_of
from mobpred.pipeline.work import WorkFolder, check_folders, require_nothing_private
from mobpred.report.topics import ALL_TOPICS
from mobpred.results.folder import DESCRIPTION, ResultsFolder
from mobpred.results.settings import Settings, StudySettings
from mobpred.summaries import ALL_SUMMARIES
from mobpred.summaries.inputs import RECORDS

# For a cluster's scheduler: several times what docs/performance.md measures.
BASE_MINUTES, READING_MINUTES_PER_MILLION_FIXES = 10, 0.5
BASE_MB, MB_PER_MILLION_FIXES, MB_PER_MB_READ = 800, 200, 5
FITTING_MB, FITTING_MINUTES_PER_MILLION_FIXES = 1500, 10
DEMO_BYTES_PER_DAY = 288 * 12
HEATMAP_TOPICS = ("heatmaps", "single_heatmaps")
DERIVED = {"heatmaps": ["heatmaps", "notes"], "survey": ["notes"]}  # for parts of a study


class Plan:
    def __init__(self, settings: StudySettings) -> None:
        self.settings = settings
        self.results, self.work = (
            ResultsFolder(settings.results_folder),
            WorkFolder(settings.work_folder),
        )
        check_folders(self.results, self.work, settings.input_paths)
        self.demo = (
            self.work.path
            / "demo"
            / self._fingerprint("synthetic", "demo_people", "demo_days", "seed")
        )
        self.downloaded = self.work.path / "stores" / "downloaded"
        self.awaited: list[Path] = []  # what other rules must make before the input can be read
        self.files = self._traces() + [stamp(file) for file in find_event_files(settings.events)]
        count = settings.shards or shard_count(self.files)
        own, self.batches = share_out(self.files, count, settings)
        self.shard_count, self._own = count, defaultdict(list, own)
        has_pooled_fixes = any(batch.startswith("fixes") for batch in self.batches)
        self.shards = list(range(count)) if has_pooled_fixes else sorted(own)
        self.analyses = {
            "study": [ALWAYS, *settings.analyses],
            "heatmaps": ["bounds"],
            "survey": [ALWAYS],
        }
        per_person = per_person_sources(self.analyses["study"])
        self.tables = [*per_person, *derived_tables(per_person, has_groups=bool(settings.groups))]
        self._reading = self._fingerprint("io", *ReadSettings.model_fields)
        self._stores = {
            batch: self.work.path
            / "stores"
            / f"{batch}.{fingerprint(self._reading, count, files)}.zip"
            for batch, files in self.batches.items()
        }
        everything = fingerprint(self._reading, self.files)
        self._analysing = {
            name: fingerprint(
                self._fingerprint("analyses", *ANALYSES[name].settings.model_fields),
                ANALYSES[name].outside(settings),
            )
            for name in {*chain(*self.analyses.values())}
        }
        self._fitted = {
            name: self.work.path
            / "fitted"
            / f"{name}.{fingerprint(everything, self._analysing[name])}.pickle"
            for name in needing_fit(self.analyses["study"], settings)
        }
        groups = settings.groups and read_attributes(settings.groups).to_csv()
        study = fingerprint(
            everything, settings.portable(), self._analysing, groups, code_up_to("report")
        )
        self.shard = cache(self._shard)
        self.fingerprints = {
            "study": study,
            "heatmaps": study,
            "survey": study,
            "combinations": fingerprint(everything, code_up_to("analyses")),
            **dict.fromkeys(jobs.BENCHMARKS, code_up_to("report")),
        }

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Plan":
        """With no data, the demo. Its settings never reach another study."""
        is_demo = not any(config.get(name) for name in ("data", "dataset", "study"))
        settings = Settings.parse({"study": "demo", **config} if is_demo else config)
        if set("{}") & set(f"{settings.results_folder}{settings.work_folder}"):
            raise MobpredError(
                "Snakemake takes { and } in `results` and `work` for wildcards. Use `mobpred run`."
            )
        return cls(settings)

    def claim(self) -> None:
        """Take both folders, unless that would lose a file of the user's or share a private one."""
        require_nothing_private(self.results)
        self.results.claim()
        figures = (name for topic in ALL_TOPICS.values() for name in topic.files)
        tables = (f"tables/{name}.csv" for name in (*self.tables, *jobs.BENCHMARKS))
        self.results.require_free([DESCRIPTION, "report.html", *tables, *figures])
        self.work.claim()

    def begin(self) -> None:
        """Claim both folders, and clear them of all that is not part of this plan."""
        self.claim()
        self.results.begin(self.fingerprints["study"], self.fingerprints["combinations"])
        wanted = {self.demo, *self._stores.values(), *map(self.build, self.fingerprints)}
        wanted |= {
            *map(self.calibration_part, LENGTHS),
            *self.leaderboard_parts(),
            *self._fitted.values(),
        }
        for target, shard in product(("study", "heatmaps"), self.shards):
            job = self.shard(target, shard)
            wanted |= {job.mark, job.notes, *job.parts.values()}
        self.work.keep_only(wanted)

    def if_outdated(self, target: str) -> list[Path]:
        """An input for a rule that writes to the results folder."""
        is_current = self.results.holds(target, self.fingerprints[target])
        return [] if is_current or not self.results.marker.exists() else [self.work.outdated_mark()]

    def stores(self) -> list[Path]:
        return list(self._stores.values())

    def reading(self, batch: str) -> jobs.Reading:
        files = [each.file for each in self.batches[batch]]
        return jobs.Reading(files, self.settings.portable(), self.shard_count, self._stores[batch])

    def _shard(self, target: str, shard: int) -> jobs.Shard:
        parts = self.work.path / "parts"
        inputs = {
            uses_events: self._shard_input(shard, uses_events) for uses_events in (False, True)
        }

        def part(name: str) -> Path:
            own = self._analysing[name], name in self._fitted and self._fitted[name].name
            return parts / f"{name}.{shard}.{fingerprint(inputs[ANALYSES[name].uses_events], own)}"

        own_parts = {name: part(name) for name in self.analyses[target]}
        mark = fingerprint(inputs[True], [path.name for path in own_parts.values()])
        return jobs.Shard(
            number=shard,
            files=[each.file for each in self._own[shard]],
            stores=self.stores(),
            settings=self.settings.for_jobs(),
            parts=own_parts,
            notes=parts / f"notes.{shard}.{inputs[True]}.json",
            mark=self.work.path / "shards" / f"{target}.{shard}.{mark}",
            fitted=self.fitted(target),
        )

    def fitted(self, target: str) -> dict[str, Path]:
        return {name: path for name, path in self._fitted.items() if name in self.analyses[target]}

    def fitting(self, analysis: str) -> jobs.Fitting:
        return jobs.Fitting(
            analysis, [self.shard("study", shard) for shard in self.shards], self._fitted[analysis]
        )

    @property
    def is_one_job(self) -> bool:
        """With one shard there is nothing to wait for, so the job that builds the results runs it."""
        return len(self.shards) == 1

    def build_inputs(self, target: str) -> list[Path]:
        marks = [] if self.is_one_job else [self.shard(target, shard).mark for shard in self.shards]
        return [*self.awaited, *self.stores(), *self.fitted(target).values(), *marks]

    def build(self, target: str) -> Path:
        return self.work.path / "builds" / f"{target}.{self.fingerprints[target]}"

    def building(self, target: str) -> jobs.Building:
        is_whole = target == "study"
        return jobs.Building(
            shards=[self.shard(target, shard) for shard in self.shards],
            files=[each.file for each in self.files],
            derived=[
                name
                for name in self.tables
                if name in (*ALL_SUMMARIES, "groups", "trends", *RECORDS)
            ]
            if is_whole
            else DERIVED[target],
            topics=None if is_whole else HEATMAP_TOPICS,
            folder=self.build(target),
        )

    def combination(self, user: str, sampling: str, order: str, minutes: str) -> jobs.Combination:
        """`user` is percent-encoded, as it is part of a path."""
        shard = self.shard("heatmaps", shard_of(unquote(user), self.shard_count))
        name = f"combinations/{user}/{sampling}-order{order}-{minutes}min.csv"
        grid = {"samplings": sampling, "orders": order, "minutes": minutes}
        return jobs.Combination(shard, unquote(user), grid, self.results.path, name)

    def calibration_part(self, length: int | str) -> Path:
        return self.work.path / "calibration" / f"{length}.{self.fingerprints['calibration']}.csv"

    def leaderboard_part(self, split: str, known: str) -> Path:
        return (
            self.work.path
            / "leaderboard"
            / f"{split}.{known}.{self.fingerprints['leaderboard']}.csv"
        )

    def leaderboard_parts(self) -> list[Path]:
        return [
            self.leaderboard_part(name, known)
            for name, split in PUBLIC_SPLITS.items()
            for known in split.knowns
        ]

    def fitting_needs(self) -> dict[str, int]:
        needs = _needs(self.files, million_fixes(self.files), FITTING_MINUTES_PER_MILLION_FIXES)
        return needs | {"mem_mb": needs["mem_mb"] + FITTING_MB}

    def reading_needs(self, batch: str) -> dict[str, int]:
        return _needs(self.batches[batch], 0, 0)

    def shard_needs(self, target: str, shard: int) -> dict[str, int]:
        pooled = million_fixes(chain(*self.batches.values())) / self.shard_count
        pace = sum(ANALYSES[name].minutes_per_million_fixes for name in self.analyses[target])
        return _needs(self._own[shard], pooled + million_fixes(self._own[shard]), pace)

    def _fingerprint(self, layer: str, *settings: str) -> str:
        return fingerprint(
            code_up_to(layer), self.settings.model_dump(mode="json", include=set(settings))
        )

    def _shard_input(self, shard: int, with_events: bool) -> str:
        own = [each for each in self._own[shard] if with_events or not each.file.is_events]
        stores = [
            path.name for path in self.stores() if with_events or path.name.startswith("fixes")
        ]
        return fingerprint(self._reading, own, stores)

    def _traces(self) -> list[Stamped]:
        settings, dataset = self.settings, dataset_named(self.settings.dataset)
        if settings.data is None and dataset.is_invented:
            self.awaited = [self.demo]
            events, fixes = recognise_files(
                [(str(self.demo / name), name) for name in jobs.DEMO_FILES]
            )
            size = DEMO_BYTES_PER_DAY * settings.demo_days * settings.demo_people
            return [Stamped(fixes, size), Stamped(events._replace(is_events=True), 0)]
        data = settings.data or kept_at(str(settings.dataset))
        if settings.data is None and not (data.exists() and data.stat().st_mtime):
            # It is ours to download, and is planned alike before and after.
            self.awaited = [] if data.exists() else [self.downloaded]
            (file,) = recognise_files([(str(data), data.name)])
            return [Stamped(file, archive_of(str(settings.dataset)).size_bytes)]
        files = [
            file for file in find_inputs(data, settings.one_person) if file.may_hold(settings.users)
        ]
        if not files:
            raise MobpredError(
                f"{data} has no files of any of `users`: {', '.join(settings.users or [])}."
            )
        return [stamp(file) for file in files]


def _needs(read: list[Stamped], millions_held: float, minutes_per_million: float) -> dict[str, int]:
    """Memory in MB and time in minutes. At worst, a whole file is in memory while it is read."""
    largest_mb = max((each.unpacked_bytes for each in read), default=0) / 1e6
    minutes = (
        READING_MINUTES_PER_MILLION_FIXES * million_fixes(read)
        + minutes_per_million * millions_held
    )
    return {
        "mem_mb": BASE_MB
        + round(MB_PER_MB_READ * largest_mb + MB_PER_MILLION_FIXES * millions_held),
        "runtime": BASE_MINUTES + round(minutes),
    }
