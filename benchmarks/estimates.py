"""How the time of best_accuracy grows, on every kind of source."""

from harness import ONE_CORE, OURS, run

SLOWEST = """
import timeit
from mobpred import best_accuracy
from mobpred.synthetic.sources import KINDS, draw
for length, kinds in [(2000, KINDS), (20_000, KINDS), (200_000, ["weekly_timetable", "recency"])]:
    seconds = {}
    for kind in kinds:
        drawn = draw(kind, length, 99)
        repeats = 3 if length < 10_000 else 1
        call = lambda: best_accuracy(drawn.sequence, drawn.times)
        seconds[kind] = min(timeit.repeat(call, number=1, repeat=repeats))
    slowest = max(seconds, key=seconds.get)
    mean = sum(seconds.values()) / len(seconds)
    print(f"best_accuracy at {length:,}: {mean:.3f} s on average, {seconds[slowest]:.3f} s on {slowest}")
"""
print(run(OURS, "-c", SLOWEST, env=ONE_CORE)[1])
