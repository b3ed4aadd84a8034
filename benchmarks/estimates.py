"""How the time of best_accuracy, and of the `best` model, grows."""

from harness import ONE_CORE, OURS, timed

for kind, alphabet in [
    ("first_order", 200),
    ("next_place", 2000),
    ("schedule", 200),
    ("routes", 40),
]:
    for call in (
        "best_accuracy(d.sequence, d.times)",
        "online_accuracy(d.sequence, 'best', d.times)",
    ):
        seconds = []
        for n in (1000, 10_000, 100_000):
            setup = (
                "from mobpred import best_accuracy, online_accuracy\n"
                f"from mobpred.synthetic.sources import Source\n"
                f"d = Source({kind!r}, {alphabet}).draw({n}, 99)"
            )
            seconds.append(f"{timed(OURS, setup, call, env=ONE_CORE).seconds:.3f} s at {n:,}")
        print(f"{call.split('(')[0]}, {kind}: {', '.join(seconds)}")
