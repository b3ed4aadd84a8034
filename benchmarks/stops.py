"""Stop detection against fastmob, from a DataFrame to a DataFrame, on the same binned fixes."""

from harness import OURS, PEERS, cohort_file, compare, timed

for people, days in [(1, 365), (100, 365), (2000, 14)]:
    load = f"import pandas as pd; fixes = pd.read_parquet({str(cohort_file(people, days))!r})"
    ours = timed(OURS, f"{load}; from mobpred import stops", "stops(fixes, min_coverage=0)", 7)
    renamed = "fixes.columns = ['uid', 'datetime', 'lat', 'lng']\n"
    renamed += "from fastmob.preprocessing import stay_locations"
    peer = timed(
        PEERS, f"{load}; {renamed}", "stay_locations(fixes, 15, 0.05, no_data_for_minutes=1440)", 7
    )
    compare(f"stops, {people} people for {days} days", ours, "fastmob", peer)
