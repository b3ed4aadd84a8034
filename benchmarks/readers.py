"""Each reader beside its usual peer."""

import json

import pandas as pd
import pyarrow.csv
from harness import OURS, PEERS, SCRATCH, SMITH_PEOPLE, cohort_file, compare, geolife, timed

RECORD = (
    '{{\n "latitudeE7": {},\n "longitudeE7": {},\n "accuracy": 20,\n'
    ' "source": "WIFI",\n "deviceTag": 1234567,\n'
    ' "activity": [{{"activity": [{{"type": "STILL", "confidence": 100}}], "timestamp": "{time}"}}],\n'
    ' "timestamp": "{time}"\n}}'
)


def race(work: str, path: object, peer_name: str, peer: str, repeats: int = 3) -> None:
    ours = timed(OURS, "from mobpred import read", f"read({str(path)!r})", repeats)
    imports = "import json, gpxpy, ijson, pandas as pd"
    compare(work, ours, peer_name, timed(PEERS, f"{imports}; path = {str(path)!r}", peer, repeats))


def with_text_times(fixes: pd.DataFrame, spelling: str = "%Y-%m-%dT%H:%M:%SZ") -> pd.DataFrame:
    codes, distinct = pd.factorize(fixes["time"])
    return fixes.assign(time=distinct.strftime(spelling)[codes])


parquet = cohort_file(1100, 100)
fixes = pd.read_parquet(parquet)[: 10**7]
iso = with_text_times(fixes)
plain = pyarrow.csv.WriteOptions(quoting_style="none")
for name, table, parsing in [
    ("ISO times", iso, "parse_dates=['time']"),
    (
        "day-first times",
        with_text_times(fixes[: 10**6], "%d/%m/%Y %H:%M:%S"),
        "parse_dates=['time'], dayfirst=True",
    ),
]:
    pyarrow.csv.write_csv(pyarrow.table(table).select(list(table)), SCRATCH / "a.csv", plain)
    race(
        f"CSV, {len(table):,} rows, {name}",
        SCRATCH / "a.csv",
        "pandas",
        f"pd.read_csv(path, {parsing})",
        2,
    )
race("Parquet, 10 million rows", parquet, "pandas, with no checks", "pd.read_parquet(path)")

# The other formats hold one person, so everyone's fixes become one life with a fix each minute.
iso = with_text_times(
    fixes[:4_000_000].assign(time=pd.date_range("2016", periods=4_000_000, freq="min"))
)
rows = list(iso[:200_000].itertuples())
points = "\n".join(
    f'<trkpt lat="{r.lat}" lon="{r.lon}"><ele>9</ele><time>{r.time}</time></trkpt>' for r in rows
)
(SCRATCH / "a.gpx").write_text(f'<gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>')
race("GPX, 200,000 points", SCRATCH / "a.gpx", "gpxpy", "gpxpy.parse(open(path))", 2)

paths = [
    [{"point": f"{r.lat}°, {r.lon}°", "time": r.time} for r in rows[at : at + 10]]
    for at in range(0, len(rows), 10)
]
segments = [{"startTime": path[0]["time"], "timelinePath": path} for path in paths]
(SCRATCH / "a.json").write_text(json.dumps({"semanticSegments": segments}, indent=1))
to_frame = (
    "d = pd.DataFrame([p for s in json.load(open(path))['semanticSegments'] for p in s['timelinePath']]); "
    "pd.to_datetime(d.time), d.point.str.replace('°', '').str.split(',', expand=True).astype(float)"
)
race("Timeline, 200,000 points", SCRATCH / "a.json", "json and pandas", to_frame)

with (SCRATCH / "Records.json").open("w") as stream:
    stream.write('{"locations": [{}')
    for row in iso.itertuples():
        stream.write("," + RECORD.format(round(row.lat * 1e7), round(row.lon * 1e7), time=row.time))
        if row.Index % 1000 == 0 and stream.tell() > 10**9:
            break
    stream.write("]}")
race("Records.json, 1 GB", SCRATCH / "Records.json", "json.load alone", "json.load(open(path))", 1)
streamed = "for _ in ijson.items(open(path, 'rb'), 'locations.item', use_float=True): pass"
race("The same", SCRATCH / "Records.json", "ijson alone", streamed, 1)

data = geolife()
ours = timed(OURS, "from mobpred import read", f"read({str(data)!r}, users={SMITH_PEOPLE})")
peer = timed(
    PEERS,
    "from fastmob.io import load_geolife_trajectories as load",
    f"load({str(data.parent)!r}, {SMITH_PEOPLE})",
)
compare("Geolife, 42 people", ours, "fastmob", peer)
