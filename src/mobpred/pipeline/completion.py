"""From the per-person tables to a whole study. The library and the workflow both end here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

import pandas as pd
import pyarrow as pa

from mobpred.analyses import ANALYSES
from mobpred.core.notes import Notes
from mobpred.core.tables import conform
from mobpred.io.protocol import InputFile
from mobpred.report.drawing import skipped
from mobpred.results.format import SCHEMAS
from mobpred.summaries import ALL_SUMMARIES
from mobpred.summaries.groups import groups, trends
from mobpred.summaries.inputs import RECORDS, checksums, notes_table
from mobpred.summaries.tables import Tables


def per_person_sources(analyses: Iterable[str]) -> dict[str, list[str]]:
    """Each per-person table, and the analyses that give it rows."""
    sources = defaultdict(list)
    for name in analyses:
        for table in ANALYSES[name].tables:
            sources[table].append(name)
    return dict(sources)


def derived_tables(per_person: Collection[str], has_groups: bool) -> list[str]:
    """The other tables of a study that has these."""
    summaries = [name for name, each in ALL_SUMMARIES.items() if set(each.needs) <= set(per_person)]
    return [*summaries, *["groups", "trends"] * has_groups, *RECORDS]


def complete(
    study: Tables,
    names: Iterable[str],
    notes: Notes,
    files: list[InputFile],
    attributes: pd.DataFrame | None,
) -> dict[str, pa.Table]:
    """Add those derived tables to the study, and give them."""
    makers: dict[str, Callable[[Tables], pd.DataFrame]] = {
        **{name: summary.make for name, summary in ALL_SUMMARIES.items()},
        "groups": lambda _: groups(study, attributes),
        "trends": lambda _: trends(study, attributes),
        "notes": lambda _: notes_table(notes, study.settings.users),
        "inputs": lambda _: checksums(files),
        "skipped": skipped,
    }
    made = {}
    for name in names:
        made[name] = conform(makers[name](study), SCHEMAS[name])
        study.add(name, made[name])
    return made
