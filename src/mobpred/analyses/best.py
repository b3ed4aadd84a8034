"""The `best` model and the direct estimate, on the tasks of Cuttone et al."""

from dataclasses import replace

from mobpred.analyses.estimates import ESTIMATE, estimated
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import EXPLORATION, SCORES, exploration_rows, score_rows
from mobpred.core.rows import LABEL
from mobpred.predictors.sequence import explores
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import PeriodSettings

TABLES = {**SCORES, **EXPLORATION, "task_estimates": per_person(task=LABEL, **ESTIMATE)}


def rows(prepared: Prepared, settings: PeriodSettings) -> Rows:
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    for name, task in tasks.items():
        cell_m = period.cell_sizes_m[0] if name == "next_cell" else None
        yield from score_rows(task, name, "best", cell_m, period.step_minutes)
        if row := estimated(task, "song"):
            yield "task_estimates", {"task": name, **row}
    if places := tasks.get("next_place"):
        guessed = explores(replace(places.history, features=prepared.stop_features(settings)))
        yield from exploration_rows(guessed, first_visits(places.codes)[1:], "best")


ANALYSIS = Analysis(rows, PeriodSettings, TABLES, needs=("baselines",), minutes_per_million_fixes=5)
