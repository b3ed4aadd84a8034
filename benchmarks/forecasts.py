"""Forecasts of the HuMob cities: their cost, and what the targets' times are worth on days 45 to 59."""

import pandas as pd
from harness import ONE_CORE, OURS, timed

import mobpred
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.humob import A_SUNDAY

CITIES = [name for name, split in PUBLIC_SPLITS.items() if split.rivals]
SETUP = """
import mobpred, pandas as pd
from mobpred.datasets.splits import PUBLIC_SPLITS
rows = pd.concat(
    PUBLIC_SPLITS[city].rows().assign(user=lambda own: own["user"] + city + str(copy))
    for city in {} for copy in range({})
)
past, at = rows[rows["part"] == "train"], rows.loc[rows["part"] == "test", ["user", "time"]]
"""
FORECAST = "mobpred.forecast(past, at=at, top=1, aim='geobleu', timezone='UTC')"

for cities, copies in [(CITIES, 1), (CITIES[:1], 1), (CITIES[:1], 10)]:
    cost = timed(OURS, SETUP.format(cities, copies), FORECAST, repeats=1, env=ONE_CORE)
    print(f"{100 * len(cities) * copies} people: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")

for known in ("next_arrival", "arrival"):
    found = []
    for split in (PUBLIC_SPLITS[city] for city in CITIES):
        rows = split.rows().query("part == 'train'")
        settings = {**split.settings, "split": A_SUNDAY + pd.Timedelta(days=45)}
        result = mobpred.evaluate(rows, "best", known=known, **settings)
        exact = result.per_person.query("cases == 'all'")["acc_1"].mean()
        found.append({"acc_1": exact, **result.paths.mean()})
    print(f"known={known}:", pd.DataFrame(found).mean().round(3).to_dict())
