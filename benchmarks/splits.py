"""Fitting and scoring `best` on the public splits, and how its cost grows with the rows."""

from harness import OURS, timed

from mobpred.datasets.splits import PUBLIC_SPLITS

SETUP = """
import mobpred
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import SETTINGS
from mobpred.synthetic.contrasts import planted_cohort
rows = {}
"""


def show(title: str, rows: str, arguments: str) -> None:
    cost = timed(
        OURS, SETUP.format(rows), f"mobpred.evaluate(rows, 'best', {arguments})", repeats=1
    )
    print(f"{title}: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB", flush=True)


for name in (name for name, split in PUBLIC_SPLITS.items() if not split.rivals):
    show(name, f"PUBLIC_SPLITS[{name!r}].rows()", "known='next_arrival', **SETTINGS")
tenth = "PUBLIC_SPLITS['gnpr-sid-new-york'].rows().query('user % 10 == 0')"
show("a tenth of the people of gnpr-sid-new-york", tenth, "known='next_arrival', **SETTINGS")
for people, days in [(100, 50), (1000, 50), (100, 500)]:
    for split in (None, 0.8):
        title = f"{people} invented people for {days} days, split {split}"
        show(title, f"planted_cohort({people}, {days}, 0)", f"split={split}")
