"""The `best` model and the direct estimate, on the tasks of Cuttone et al."""

import numpy as np

from mobpred.io.people import Person
from mobpred.prediction.best import best_exploration, best_guesses
from mobpred.prediction.estimate import MAX_SYMBOLS, MIN_SYMBOLS
from mobpred.settings import Settings
from mobpred.study.batches import Rows
from mobpred.study.estimates import estimated, held_out
from mobpred.study.features import own_features
from mobpred.study.prepared import Prepared
from mobpred.study.scores import accuracy_rows, exploration_rows
from mobpred.symbols.codes import first_visits


@held_out
def rows(person: Person, settings: Settings) -> Rows:
    prepared = Prepared(person, settings)
    if not prepared.qualifies:
        return
    visits, main_m = prepared.visits, prepared.cell_sizes_m[0]
    tasks = [
        ("next_cell", main_m, prepared.cells(main_m), prepared.binned.time_us),
        ("next_place", None, visits.place, visits.arrival_us),
    ]
    for task, cell_m, codes, time_us in tasks:
        if len(codes) > 1:
            hits = best_guesses(codes, prepared.clock(time_us)) == codes[1:]
            yield from accuracy_rows(hits, task, "best", cell_m, settings.bin_minutes)
        if MIN_SYMBOLS <= len(codes) <= MAX_SYMBOLS:
            yield (
                "task_estimates",
                {"task": task, **estimated(codes, prepared.local(time_us), "song")},
            )
    if len(visits.place) > 1:
        from_home = own_features(prepared, visits).get("d_from_home", np.zeros(len(visits.place)))
        guessed = best_exploration(visits.place, prepared.clock(visits.arrival_us), from_home)
        yield from exploration_rows(guessed, first_visits(visits.place)[1:], "best")
