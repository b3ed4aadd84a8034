"""Stop detection against fastmob, from a DataFrame to a DataFrame, on the same fixes."""

from itertools import product

from harness import OURS, PEERS, cohort_file, compare, timed

LOAD = """
import pandas as pd
fixes = pd.read_parquet({path!r}).set_axis(["uid", "datetime", "lat", "lng"], axis=1)
fixes = fixes.assign(uid={ids}, datetime=fixes.datetime.dt.tz_localize(None))
"""
IDS = {"text ids": "fixes.uid", "numeric ids": "pd.factorize(fixes.uid)[0]"}
# The peer gets the faster of pandas and Polars.
PEER = """
import polars
from fastmob.preprocessing import stay_locations
forms = fixes, polars.from_pandas(fixes)
"""

for (people, days), (name, ids) in product([(1, 365), (100, 365), (2000, 14)], IDS.items()):
    load = LOAD.format(path=str(cohort_file(people, days)), ids=ids)
    calls = (
        f"stay_locations(forms[{form}], 15, 0.05, no_data_for_minutes=1440)" for form in (0, 1)
    )
    peer = min(timed(PEERS, load + PEER, call, 9) for call in calls)
    for preset in ("none", "papers"):
        ours = timed(
            OURS, f"{load}from mobpred import stops", f"stops(fixes, preset={preset!r})", 9
        )
        compare(f"stops, {people} people for {days} days, {name}, {preset=}", ours, "fastmob", peer)
