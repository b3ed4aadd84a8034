"""The plan of a study: its files, shards and tables. Quick, as Snakemake makes it at every start."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mobpred.errors import MobpredError
from mobpred.figures.catalogue import TOPICS
from mobpred.io.download import ARCHIVES, kept_at
from mobpred.io.files import describe_file, find_event_files, find_inputs
from mobpred.pipeline.batching import Stamped, make_batches, shard_count, stamp
from mobpred.pipeline.folder import Folder
from mobpred.pipeline.home import packaged_study
from mobpred.settings import Settings
from mobpred.study.analyses import sources_of_tables
from mobpred.study.summaries import sources_of_summaries

# For a cluster's scheduler: several times what docs/performance.md measures.
READING_MINUTES_PER_MILLION_FIXES = 0.5
MINUTES_PER_MILLION_FIXES = {"estimates": 10, "regression": 30, "best": 5}
BASE_MB, MB_PER_MILLION_FIXES = 800, 200
DEMO_BYTES_PER_DAY = 288 * 12
ARCHIVE_BYTES = 300_000_000


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = Folder(settings.results_folder)
        self.awaited: list[Path] = []  # what other rules must make before the input can be read
        files = self._own_files() + [stamp(file) for file in find_event_files(settings.events)]
        self.shards = settings.shards or shard_count(files)
        self.batches = make_batches(files, self.shards, settings)
        self.per_person_tables = sources_of_tables(list(settings.analyses))
        self.summaries = sources_of_summaries(self.per_person_tables)
        self.tables = [*self.per_person_tables, *self.summaries, "notes", "inputs", "skipped"]
        deciding = {"places", *(topic.needs[0] for topic in TOPICS.values())}
        self.deciding_tables = [name for name in self.tables if name in deciding]

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Plan":
        """With no data, the demo. Its settings never reach another study."""
        is_demo = not config.get("data") and not config.get("dataset")
        settings = Settings.parse({**packaged_study("demo"), **config} if is_demo else config)
        if set("{}") & set(str(settings.results_folder)):
            raise MobpredError(
                "Snakemake takes { and } in `results` for wildcards. Use `mobpred run`."
            )
        plan = cls(settings)
        plan.folder.check(settings.input_paths)
        return plan

    def stamped(self, batch: str) -> list[list[Any]]:
        """In plain lists, which Snakemake compares with those of the last run."""
        return [[list(each.file), each.size, *each.changed_ns] for each in self.batches[batch]]

    def may_skip(self, batch: str) -> bool:
        """Whether its files came among others, so that one may turn out to hold no trace."""
        return not batch.startswith("events") and self._trace_count > 1

    def stores(self, shard: int | None = None, with_events: bool = True) -> list[str]:
        """The stores that may hold the shard's people, or all of them."""
        return [self.folder.store(batch) for batch in self._batches_of(shard, with_events)]

    def reading_minutes(self, batch: str) -> int:
        return 10 + round(READING_MINUTES_PER_MILLION_FIXES * self._million_fixes[batch])

    def analysis_minutes(self, analysis: str, shard: int) -> int:
        return 10 + round(
            MINUTES_PER_MILLION_FIXES.get(analysis, 1) * self._million_fixes_of(shard)
        )

    def analysis_mb(self, _: str, shard: int) -> int:
        return BASE_MB + round(MB_PER_MILLION_FIXES * self._million_fixes_of(shard))

    def _own_files(self) -> list[Stamped]:
        settings, folder = self.settings, self.folder
        if settings.data is None and settings.dataset == "demo":
            self.awaited = [folder.demo_fixes, folder.demo_events]
            fixes, events = (describe_file(str(path), path.name) for path in self.awaited)
            size = DEMO_BYTES_PER_DAY * settings.demo_days * settings.demo_people
            return [Stamped(fixes, size), Stamped(events._replace(is_events=True), 0)]
        data = settings.data or kept_at(str(settings.dataset))
        if settings.data is None and data.name == ARCHIVES[str(settings.dataset)].file_name:
            self.awaited = [folder.downloaded]
            return [Stamped(describe_file(str(data), data.name), ARCHIVE_BYTES)]
        files = [
            file for file in find_inputs(data, settings.one_person) if file.may_hold(settings.users)
        ]
        if not files:
            raise MobpredError(
                f"{data} has no files of any of `users`: {', '.join(settings.users or [])}."
            )
        return [stamp(file) for file in files]

    def _batches_of(self, shard: int | None, with_events: bool) -> list[str]:
        own = [name for name in self.batches if name.startswith("own")]
        pooled = [
            name
            for name in self.batches
            if name.startswith(("shared", "events") if with_events else "shared")
        ]
        return [name for name in sorted(own) if shard is None or name == f"own-{shard}"] + pooled

    def _million_fixes_of(self, shard: int) -> float:
        return sum(
            self._million_fixes[batch] / (1 if batch.startswith("own") else self.shards)
            for batch in self._batches_of(shard, True)
        )

    @cached_property
    def _million_fixes(self) -> dict[str, float]:
        return {
            batch: sum(each.fixes for each in files) / 1e6 for batch, files in self.batches.items()
        }

    @cached_property
    def _trace_count(self) -> int:
        return sum(
            len(files) for batch, files in self.batches.items() if not batch.startswith("events")
        )
