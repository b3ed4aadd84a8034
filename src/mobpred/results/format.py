"""The format of stored results: a CSV file for each table, and study.json."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa

from mobpred.analyses import ANALYSES
from mobpred.core.atomic import write_text
from mobpred.core.errors import MobpredError
from mobpred.core.tables import NUMBER
from mobpred.results.csv_files import read_csv
from mobpred.results.folder import DESCRIPTION, ResultsFolder
from mobpred.results.migrations import migrated_settings, migrations
from mobpred.results.settings import Settings, StudySettings
from mobpred.summaries import ALL_SUMMARIES
from mobpred.summaries.calibration import CALIBRATION
from mobpred.summaries.groups import GROUPS, TRENDS
from mobpred.summaries.inputs import RECORDS
from mobpred.summaries.leaderboard import LEADERBOARD
from mobpred.summaries.tables import Tables

FORMAT = 3  # Raise it, and add to migrations.py, when a stored table changes.
# By format, the columns that came with it. They are empty in a table that was written without them.
ADDED_COLUMNS = {
    2: {
        *("first_visits", "interval_width"),
        *("step_minutes", "inferred", "visits_from", "places_from"),
        *("stated_in", "unit", "people_counted", "gap"),
    },
    3: {
        *("accounted", "longest_stay_days", "coarse_fixes", "impossible_fixes"),
        "error_m",
        *LEADERBOARD.names[LEADERBOARD.names.index("aim") :],
        *("correlation", "correlation_low", "correlation_high", "p_holm"),
        "code",
    },
}
RETIRED_COLUMNS = ("own_low", "own_high")  # numbers that a table of format 2 keeps
SCHEMAS: dict[str, pa.Schema] = {
    **{name: schema for analysis in ANALYSES.values() for name, schema in analysis.tables.items()},
    **{name: summary.columns for name, summary in ALL_SUMMARIES.items()},
    **RECORDS,
    "calibration": CALIBRATION,
    "leaderboard": LEADERBOARD,
    "groups": GROUPS,
    "trends": TRENDS,
}


def write_description(settings: StudySettings, folder: Path) -> None:
    """study.json: what a folder of tables needs in order to be drawn again."""
    described = {"format": FORMAT, "settings": settings.portable()}
    write_text(folder / DESCRIPTION, json.dumps(described, indent=1, ensure_ascii=False) + "\n")


def table_sources(folder: Path) -> dict[str, Callable[[], pa.Table]]:
    ours = (
        name for name in SCHEMAS if not ResultsFolder(folder).is_users_own(f"tables/{name}.csv")
    )
    files = {name: folder / "tables" / f"{name}.csv" for name in ours}
    return {
        name: partial(_read, file, SCHEMAS[name]) for name, file in files.items() if file.exists()
    }


def _read(file: Path, schema: pa.Schema) -> pa.Table:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        header = {name.strip('"') for name in stream.readline().strip().split(",")}
    schema = pa.schema([*schema, *((name, NUMBER) for name in RETIRED_COLUMNS if name in header)])
    return read_csv(file, schema, set().union(*ADDED_COLUMNS.values()) - header)


def stored(folder: Path) -> tuple[StudySettings, dict[str, Callable[[], pa.Table]]]:
    """The settings and tables of a results folder."""
    ResultsFolder(folder).require_finished()
    try:
        described = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        version, settings = described["format"], described["settings"]
    except (OSError, ValueError, KeyError, TypeError):
        raise MobpredError(
            f"{folder} is not a folder of results: {folder / DESCRIPTION} is missing or broken."
        ) from None
    if version not in range(1, FORMAT + 1):
        raise MobpredError(f"{folder} has format {version}. Upgrade mobpred to open it.")
    chosen, sources = Settings.parse(migrated_settings(version, settings)), table_sources(folder)
    old = Tables(chosen, sources)
    made = {name: partial(make, old) for name, make in migrations(version).items() if name in old}
    return chosen, sources | made
