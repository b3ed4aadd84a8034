"""What each analysis costs for one person, at two lengths."""

import time

from harness import cohort_file
from threadpoolctl import threadpool_limits

from mobpred.io.read import read_people
from mobpred.io.schema import Notes
from mobpred.settings import Settings
from mobpred.study.analyses import ANALYSES
from mobpred.study.batches import analyse_people

settings = Settings(min_days=7)
for name in ANALYSES:
    costs = []
    for count, days in [(100, 14), (20, 140)]:
        people = list(read_people(cohort_file(count, days), [], settings, Notes()))
        list(analyse_people(name, people[:1], settings))  # imports
        with threadpool_limits(1):
            start = time.perf_counter()
            list(analyse_people(name, people, settings))
            costs.append((time.perf_counter() - start) / count * 1000)
    print(
        f"{name}: {costs[0]:.1f} ms for 14 days, {costs[1]:.1f} ms for 140: {costs[1] / costs[0]:.1f}x"
    )
