"""Files with the faults of real ones, and other files with the same kinds of fault."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, trace, wanderer
from support import mobpred as command

import mobpred
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io import protocol, text
from mobpred.io.screen import FLAGGED, INACCURATE

FIELD = INPUTS / "field"
CASES = [
    case | {"path": folder / case["file"]}
    for folder in (FIELD, INPUTS / "layouts")
    for case in pd.read_csv(folder / "expected.csv", dtype=str, na_filter=False).to_dict("records")
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_case_is_read_rightly_or_refused_with_its_cause(case):
    path, refusal = case["path"], case["or_refusal_matches"]
    try:
        fixes = mobpred.read(path, **json.loads(case["settings"]))
    except mobpred.MobpredError as error:
        assert refusal and re.search(refusal, str(error).replace(str(path), "")), error
        return
    assert str(fixes["user"].nunique()) == case["people"]
    assert str(len(fixes)) in case["rows"].split("|")
    assert sum(row["count"] for row in fixes.attrs["notes"] if row["kind"] == "kept") == len(fixes)
    if case["first_time"]:
        assert fixes["time"][0] == pd.Timestamp(case["first_time"])
    if case["first_lat"]:
        assert fixes["lat"][0] == pytest.approx(float(case["first_lat"]))


def life(seed=0, days=6):
    return wanderer("", seed, days).drop(columns="user")


def check_ins(seed, count=200):
    rng = np.random.default_rng(seed)
    venue = np.minimum(rng.zipf(1.6, count), 30) + 30 * seed
    hours = np.cumsum(rng.exponential(6, count) + 0.3)
    time = pd.Timestamp("2024-03-04", tz="UTC") + pd.to_timedelta(hours.round(2), unit="h")
    lat, lon = 40.7 + np.sin(venue * 7.0) / 20, -74 + np.cos(venue * 3.0) / 20
    return pd.DataFrame({"time": time, "venue": venue, "lat": lat, "lon": lon})


def cohorts():
    long, other = life(0, days=300), life(1).assign(lon=10.1, q="b")
    later = other.assign(time=other["time"] + pd.Timedelta(days=400))
    visits = pd.concat([check_ins(n).assign(q=f"p{n}") for n in range(30)])
    yield "late in the file", pd.concat([long.assign(q="a"), other])
    yield "with few rows", pd.concat([long.assign(q="a"), other[:4]]).sort_values("time")
    yield "in turn", pd.concat([long.assign(q="a"), later[:5]])
    yield "check-ins by person", visits
    yield "check-ins by time", visits.sort_values("time")
    yield "ids by person", visits.drop(columns=["lat", "lon"])


@pytest.mark.parametrize(("kind", "rows"), list(cohorts()), ids=[kind for kind, _ in cohorts()])
def test_people_under_any_column_name_are_noticed(read, kind, rows):
    rows = rows.assign(counter=np.arange(len(rows)) % 7)
    for attempt in (read, mobpred.read):
        with pytest.raises(mobpred.MobpredError, match="--columns user=q"):
            attempt(rows)
    assert read(rows, columns={"user": "q"})["user"].nunique() == rows["q"].nunique()


def test_trajectories_at_the_same_time_are_different_people(read):
    both = pd.concat([life(0).assign(trajectory_id=1), life(1).assign(trajectory_id=2, lon=11)])
    with pytest.raises(mobpred.MobpredError, match="--columns user=trajectory_id"):
        read(both)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("has_known_names", [True, False])
def test_what_describes_one_person_s_rows_does_not_split_them(read, seed, has_known_names):
    rng, fixes, visits = np.random.default_rng(seed), life(seed, days=20), check_ins(seed)
    spot = (fixes["lat"] * 100).round().astype(int)
    labels = {
        "provider": rng.choice(["gps", "network"], len(fixes)),
        "activity": spot % 3,
        "place name": spot,
        "day": fixes["time"].dt.day,
        "trip": (spot.diff() != 0).cumsum(),
        "in_vehicle": spot.diff() != 0,
        "battery": rng.integers(100, size=len(fixes)),
    }
    kinds = {"venue category": visits["venue"] % 5, "mode": rng.integers(3, size=len(visits))}
    for rows, extra in [(fixes, labels), (visits, kinds), (visits[["time", "venue"]], kinds)]:
        if not has_known_names:
            extra = {f"v{number}": values for number, values in enumerate(extra.values())}
        found = read(rows.assign(**extra))
        assert (len(found), found["user"].nunique()) == (len(rows), 1)


def records(**devices):
    rows = pd.concat(rows.assign(deviceTag=tag) for tag, rows in enumerate(devices.values()))
    rows = rows.sort_values("time").assign(
        latitudeE7=lambda r: (r["lat"] * 1e7).round(),
        longitudeE7=lambda r: (r["lon"] * 1e7).round(),
        timestamp=lambda r: r["time"].astype(str),
    )
    return json.dumps({"locations": rows.drop(columns=["time", "lat", "lon"]).to_dict("records")})


def at_home(days, start="2024-03-04 00:02"):
    return trace(np.full(days * 288, 50.0), minutes=5, start=start).drop(columns="user")


def test_a_tablet_at_home_is_dropped_and_a_replaced_phone_is_kept(read, noted, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 20_000)
    phones = life(days=8)
    old, new = phones[:430], phones[430:]
    for devices in [
        {"old": old, "new": new},
        {"old": old, "new": new, "tablet": at_home(10)},
        {"old, later in a drawer": pd.concat([old, at_home(3, "2024-03-09 00:02")]), "new": new},
    ]:
        fixes = read(records(**devices), "Records.json")
        assert fixes["time"].tolist() == phones["time"].tolist()
        dropped = sum(map(len, devices.values())) - len(phones)
        assert sum(noted(fixes, "dropped").values()) == dropped


def test_devices_in_a_table_or_in_a_person_s_folder(read, tmp_path):
    phone, tablet = life(), at_home(6)
    rows = pd.concat([phone.assign(device_id="p"), tablet.assign(device_id="t")])
    assert read(rows.assign(user="ann"))["time"].tolist() == phone["time"].tolist()
    assert len(read(rows, one_person=True)) == len(phone)
    with pytest.raises(mobpred.MobpredError, match="--columns user=imei"):
        read(rows.rename(columns={"device_id": "imei"}))
    (folder := tmp_path / "study" / "ann").mkdir(parents=True)
    phone[::2].to_csv(folder / "phone.csv")
    phone[1::2].to_csv(folder / "watch.csv")
    tablet.to_csv(folder / "tablet.csv")
    assert mobpred.read(folder.parent)["time"].tolist() == phone["time"].tolist()
    (folder / "tablet.csv").unlink()
    life(1).assign(lon=11).to_csv(folder / "bob.csv")
    with pytest.raises(mobpred.MobpredError, match="several people"):
        mobpred.read(folder.parent)


@pytest.mark.parametrize(
    ("name", "good", "bad", "reason"),
    [
        ("visible", True, False, FLAGGED),
        ("is_outlier", 0, 1, FLAGGED),
        ("algorithm-marked-outlier", "", "TRUE", FLAGGED),
        ("VALID", "SPS", "No fix", FLAGGED),
        ("horizontalAccuracy", "", 1500.5, INACCURATE),
        ("Accuracy (km)", 0.5, 3, INACCURATE),
    ],
)
def test_rows_that_say_they_are_bad_are_dropped(read, noted, name, good, bad, reason):
    rows = trace([1.0, 2, 3, 4, 5]).assign(**{name: [good, bad, bad, bad, good]})
    for fixes in (read(rows), mobpred.read(rows)):
        assert (fixes["lat"].tolist(), noted(fixes, "dropped")) == ([1, 5], {reason: 3})
    unheeded = {"max_accuracy_m": "none", "columns": {"valid": "none", "outlier": None}}
    assert len(read(rows, **unheeded)) == 5


@pytest.mark.parametrize(
    "written",
    [
        ["8.5", "4,800"],
        ["8,5", "4.800"],
        ["8,500", "4800,000"],
        ["8 m", "4 800 m"],
        ["", "1,500.5"],
    ],
)
def test_accuracies_as_spreadsheets_write_them(read, written):
    assert read(trace([1.0, 2]).assign(accuracy=written))["lat"].tolist() == [1]


def test_beside_decimal_commas_a_point_marks_thousands(read):
    rows = "time;lat;lon;accuracy\n2023-05-15 08:00;46,2;7,3;8\n2023-05-15 08:15;46,3;7,3;4.800\n"
    assert read(rows)["lat"].tolist() == [46.2]
    assert read(rows.replace(",", "."))["lat"].tolist() == [46.2, 46.3]


def test_points_with_no_break_spaces(read):
    assert read("time,geom\n2023-05-15 08:00,POINT\xa0(7.3\xa046.2)\n")["lat"].tolist() == [46.2]


def test_google_s_accuracy_counts_too(read):
    content = records(phone=trace([1.0, 2, 3]).assign(accuracy=[5, 2000, 30]))
    assert read(content, "Records.json")["lat"].tolist() == [1, 3]
    assert len(read(content, "Records.json", max_accuracy_m=10)) == 1


@pytest.mark.parametrize("header", ["lat,a,lon,b", "lat,lat_dir,lon,lon_dir"])
def test_hemispheres_under_any_name(read, header):
    fixes = read(f"time,{header}\n2024-01-01,1,S,2,E\n2024-01-02,3,N,4,W\n")
    assert fixes[["lat", "lon"]].to_numpy().tolist() == [[-1, 2], [3, -4]]


def test_longitudes_to_360_but_not_one_stray_value(read):
    assert read(trace([1, 1, 1], [359.9, 0.1, 0.2]))["lon"].tolist() == pytest.approx(
        [-0.1, 0.1, 0.2]
    )
    assert read(trace([1, 1], [280, 281]))["lon"].tolist() == [-80, -79]
    assert read(trace([1, 1, 1], [7, 255, 7]))["lon"].tolist() == [7, 7]


@pytest.mark.parametrize("failed", ["", "NA", 0, -999])
def test_most_rows_may_be_failed_attempts(read, failed):
    assert read(trace([failed] * 9 + [1], [failed] * 9 + [2]))["lat"].tolist() == [1]


@pytest.mark.parametrize("stray", ["1970-01-01", "1980-01-06", "2004-07-20", "2080-01-06"])
def test_times_decades_from_the_rest_are_dropped(read, noted, stray):
    rows = trace(np.arange(1.0, 9))
    fixes = read(pd.concat([rows, trace([20, 21], start=stray)]))
    assert fixes["lat"].tolist() == rows["lat"].tolist()
    assert (list(noted(fixes, "dropped").values()), noted(fixes, "kept")) == ([2], {"fixes": 8})


def test_movebank_s_times_are_utc_whatever_the_zone():
    fixes = mobpred.read(FIELD / "movebank_outliers.csv", timezone="Asia/Tokyo")
    assert fixes["time"][0] == pd.Timestamp("2023-05-15 08:00Z")


@pytest.mark.parametrize(
    ("ids", "codes"),
    [
        ([1, 1, 2, 2, 1, 1, 2, 2], [0, 0, 1, 1, 2, 2, 3, 3]),
        ([1, None, 1, 2, 2, None, 3, 3], [0, 0, 0, 1, 1, 2, 3, 3]),
    ],
)
def test_trajectory_ids_may_be_reused_or_blank(ids, codes):
    days = pd.concat([trace([1.0] * 4), trace([1.0] * 4, start="2024-03-05")])
    (person,) = read_people(days.assign(tid=ids), None, ReadSettings(), Notes())
    assert person.trajectory.tolist() == codes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.csv", ""),
        ("b.csv", "time,lat,lon\n2024-01-01,12.345,2\n" + "never,1,2\n" * 3),
        ("b.csv.gz", "\x1f\x8b12.345"),
        ("b.json", '{"locations": [{"latitudeE7": 12.345'),
        ("b.parquet", "PAR1"),
        ("b.xlsx", "PK"),
        ("b.gpkg", "SQLite format 3\0"),
        ("b.zip", "PK"),
    ],
)
def test_a_broken_file_among_others_is_named_and_skipped(tmp_path, noted, name, content):
    trace([1.0, 2]).to_csv(tmp_path / "a.csv")
    (tmp_path / "._a.csv").write_bytes(b"\0\5\26\7")
    (tmp_path / name).write_text(content, "latin-1")
    fixes = mobpred.read(tmp_path)
    (note,) = noted(fixes, "skipped")
    assert (len(fixes), noted(fixes, "kept")) == (2, {"fixes": 2})
    assert note.startswith(name) and "12.345" not in note and str(tmp_path) not in note


def test_what_cannot_be_skipped_cleanly_is_an_error(tmp_path, monkeypatch):
    trace([1.0, 2]).to_csv(tmp_path / "a.csv")
    (tmp_path / "b.csv").write_text("time,lat,lon\n01/02/2024 10:00,1,2\n")
    with pytest.raises(mobpred.MobpredError, match="--date-order"):
        mobpred.read(tmp_path)
    trace([5e6, 5e6], 4e5).to_csv(tmp_path / "b.csv")
    with pytest.raises(mobpred.MobpredError, match="projected metres"):
        mobpred.read(tmp_path)
    monkeypatch.setattr(text, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(protocol, "MAX_HELD_ROWS", 50)
    (tmp_path / "b.csv").unlink()
    (tmp_path / "b.json").write_text(records(phone=life())[:-30])
    with pytest.raises(mobpred.MobpredError, match="cut short"):
        mobpred.read(tmp_path)


def test_the_workflow_names_files_of_different_kinds():
    done = command("inspect", FIELD / "mixed_kinds", "--set", "shards=4", check=False)
    assert re.search(r"ann/fixes\.csv.*tours\.csv", done.stderr)


def test_unused_columns_are_listed(read, noted):
    fixes = read(trace([1.0, 2]).assign(speed=3, note="x"))
    assert list(noted(fixes, "unused")) == ["the columns `speed`, `note`"]
