"""What each analysis costs for one person, at two lengths."""

import time

from harness import cohort_file
from threadpoolctl import threadpool_limits

from mobpred.analyses import ALWAYS, ANALYSES, USUAL
from mobpred.analyses.runner import analyse_people
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.results.settings import Settings

settings = Settings(min_days=7)
for name, names in {**{name: [name] for name in ANALYSES}, "default": [ALWAYS, *USUAL]}.items():
    costs = []
    for count, days in [(100, 14), (20, 140)]:
        people = read_people(cohort_file(count, days), None, settings, Notes())
        list(analyse_people(names, people[:1], settings))  # imports
        with threadpool_limits(1):
            start = time.perf_counter()
            list(analyse_people(names, people, settings))
            costs.append((time.perf_counter() - start) / count * 1000)
    print(
        f"{name}: {costs[0]:.1f} ms for 14 days, {costs[1]:.1f} ms for 140: {costs[1] / costs[0]:.1f}x"
    )
