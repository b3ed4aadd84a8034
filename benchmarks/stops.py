"""Stop detection against fastmob, from a DataFrame to a DataFrame, on the same binned fixes."""

from harness import OURS, PEERS, cohort_file, compare, timed

# fastmob's best case: numbers for users, times with no zone, and the faster of pandas and Polars.
PEER_SETUP = """
import polars
from fastmob.preprocessing import stay_locations
fixes = fixes.set_axis(["uid", "datetime", "lat", "lng"], axis=1)
fixes = fixes.assign(uid=pd.factorize(fixes.uid)[0], datetime=fixes.datetime.dt.tz_localize(None))
forms = fixes, polars.from_pandas(fixes)
"""

for people, days in [(1, 365), (100, 365), (2000, 14)]:
    load = f"import pandas as pd; fixes = pd.read_parquet({str(cohort_file(people, days))!r})"
    ours = timed(OURS, f"{load}; from mobpred import stops", "stops(fixes, min_coverage=0)", 7)
    calls = (f"stay_locations(forms[{form}], 15, 0.05, no_data_for_minutes=1440)" for form in (0, 1))
    peer = min(timed(PEERS, load + PEER_SETUP, call, 7) for call in calls)
    compare(f"stops, {people} people for {days} days", ours, "fastmob", peer)
