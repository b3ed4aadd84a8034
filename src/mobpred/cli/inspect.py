"""`mobpred inspect`: what a run would find, without running it."""

from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from mobpred.analyses.people import PeopleSettings
from mobpred.core.errors import MobpredError
from mobpred.core.notes import UNIT_OF_KIND
from mobpred.datasets.download import fetch
from mobpred.pipeline.plan import Plan
from mobpred.report.private import require_private, write_private_page
from mobpred.report.words import people_text
from mobpred.results.settings import StudySettings
from mobpred.symbols.sampling import supports

LISTED = 50


def inspect_data(settings: StudySettings, everyone: bool, page: Path | None = None) -> None:
    most = None if everyone else LISTED
    if page:
        require_private(page, settings)
    notes, people = _survey(settings, page, most)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for kind, note, count in notes[["kind", "note", "count"]][:most].itertuples(index=False):
        unit = UNIT_OF_KIND[kind]
        amount = "" if unit != "row" and count == 1 else f" ({count:,} {unit}{'s' * (count != 1)})"
        console.print(f"{kind.capitalize()}: {note}{amount}", soft_wrap=True)
    console.print(_people_table(people[:most], PeopleSettings.of(settings)))
    console.print(
        "Each row of yours counts as a fix. A bin is one time step, and is filled if it has a "
        "fix. The covered days are those that will be studied. Time is accounted for if fixes show "
        "where the person was, or their device slept because they stayed put. The bounds are the "
        "entropy limits of Smith et al.",
        soft_wrap=True,
    )
    if len(people[:most]) < len(people) or len(notes[:most]) < len(notes):
        console.print(f"Only the first {LISTED} are listed: --all lists the rest.")
    total = people_text(len(people))
    console.print(
        f"Frequent enough for the grid of bounds: {people['has_bounds'].sum():,} of {total}."
    )
    console.print(f"Next cell or next place: {people['has_prediction'].sum():,} of {total}.")
    held_back = people[["reason", "remedy"]].astype(object).dropna(subset="reason").fillna("")
    for (reason, remedy), count in held_back.value_counts()[: most and 10].items():
        advice = f" Admit them with: --set {remedy}" if remedy else ""
        console.print(f"  {people_text(count)}: {reason}.{advice}", soft_wrap=True)
    if page:
        console.print(f"Wrote {page}. It shows positions, so keep it private.", soft_wrap=True)


def _survey(
    settings: StudySettings, page: Path | None, most: int | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By the workflow's own jobs, so that large inputs need no more memory than they do there."""
    with TemporaryDirectory() as private:
        folders = {name: Path(private, name) for name in ("results", "work")}
        plan = Plan(settings.model_copy(update=folders))
        if plan.demo in plan.awaited:
            raise MobpredError(
                "The demo's data is made when it runs: mobpred run --study demo --out DIR."
            )
        if plan.awaited:
            fetch(str(settings.dataset))
        for batch in plan.batches:
            plan.reading(batch).run(cores=1)
        building = plan.building("survey")
        survey = building.make_tables(Path(private), cores=1)
        if page:
            shown = set(survey["people"]["user"][:most])
            people = (each for shard in building.shards for each in shard.read()[1])
            chosen = (person for person in people if person.user in shown)
            write_private_page(chosen, len(survey["people"]), settings, page)
        return survey["notes"], survey["people"]


def _people_table(people: pd.DataFrame, settings: PeopleSettings) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in (
        "User",
        "Fixes",
        "Span\n(days)",
        "Every\n(min)",
        "Bins\nfilled",
        "Covered\n(days)",
        "Time\naccounted",
    ):
        table.add_column(title, justify="left" if title == "User" else "right", overflow="fold")
    table.add_column("Local time", overflow="fold")
    table.add_column("Qualifies for")
    for row in people.astype(object).fillna("").to_dict("records"):
        steps = [
            m
            for m in settings.minutes
            if supports(inf if row["interval_minutes"] == "" else row["interval_minutes"], m)
        ]
        qualifies = [f"bounds from {min(steps)} min"] if steps else []
        qualifies += [f"next cell in {row['step_minutes']:g} min"] if row["step_minutes"] else []
        qualifies += ["next place"] * (row["stops"] != "" and row["stops"] >= settings.min_items)
        qualifies += ["as check-ins"] * (row["visits_from"] == "check-ins")
        qualifies += row["streams"].split()
        interval = f"{row['interval_minutes']:g}" if row["interval_minutes"] != "" else "-"
        numbers = f"{row['fixes']:,}", f"{row['span_days']:.1f}", interval, f"{row['coverage']:.0%}"
        table.add_row(
            row["user"],
            *numbers,
            f"{row['covered_days']:.1f}",
            "-" if row["accounted"] == "" else f"{row['accounted']:.0%}",
            row["timezone"],
            ", ".join(qualifies) or "-",
        )
    return table
