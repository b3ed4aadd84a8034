"""The `best` model and the direct estimate, on the tasks of Cuttone et al."""

from dataclasses import replace

from mobpred.analyses.estimates import ESTIMATE, estimated
from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.scores import EXPLORATION, SCORES, exploration_rows, score_rows
from mobpred.core.rows import LABEL
from mobpred.predictors.best import explores
from mobpred.predictors.protocol import TASKS
from mobpred.symbols.codes import first_visits
from mobpred.symbols.period import PeriodSettings

TABLES = {**SCORES, **EXPLORATION, "task_estimates": per_person(task=LABEL, **ESTIMATE)}


def rows(prepared: Prepared, settings: PeriodSettings) -> Rows:
    period = prepared.period(settings)
    if not period.qualifies:
        return
    cells, places = prepared.next_cell(settings), prepared.next_place(settings)
    for name, task, cell_m in zip(
        TASKS, (cells, places), (period.cell_sizes_m[0], None), strict=True
    ):
        yield from score_rows(task, name, "best", cell_m, settings.bin_minutes)
        if row := estimated(task, "song"):
            yield "task_estimates", {"task": name, **row}
    if len(places.codes) > 1:
        guessed = explores(replace(places.history, features=prepared.stop_features(settings)))
        yield from exploration_rows(guessed, first_visits(places.codes)[1:], "best")


ANALYSIS = Analysis(rows, PeriodSettings, TABLES, needs=("baselines",), minutes_per_million_fixes=5)
