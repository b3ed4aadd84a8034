import json
import resource
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import INPUTS, PLT_HEADER, trace
from support import mobpred as command

import mobpred
from mobpred.io import text
from mobpred.io.formats._plt import parse


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


def plt(*positions):
    rows = (
        f"{at},0,492,{40000.5 + n / 86400:.10f},2009-07-06,12:00:0{n}\r\n"
        for n, at in enumerate(positions)
    )
    return PLT_HEADER + "".join(rows)


@pytest.fixture
def geolife(tmp_path):
    data = tmp_path / "Geolife Trajectories 1.3" / "Data"
    write(
        data / "007" / "Trajectory" / "1.plt",
        plt("10.5,-20", "400.1,20", "1e1,20.123456789012345678"),
    )
    write(data / "007" / "labels.txt", "Start Time\tEnd Time\tTransportation Mode\n")
    write(data / "010" / "Trajectory" / "2.plt", plt("0,-.5"))
    with zipfile.ZipFile(tmp_path / "geolife.zip", "w") as archive:
        for path in data.rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
    return data


@pytest.mark.parametrize("way", ["../../geolife.zip", "..", ".", "007", "007/Trajectory/1.plt"])
def test_geolife_from_any_level(geolife, way):
    fixes = mobpred.read((geolife / way).resolve(), users=["007"])
    assert fixes.drop(columns="time").to_numpy().tolist() == [
        ["007", 10.5, -20, "1"],
        ["007", 10, 20.123456789012345678, "1"],
    ]
    assert fixes["time"][1] == pd.Timestamp("2009-07-06 12:00:02Z")
    assert {"kind": "dropped", "note": "impossible position", "count": 1} in fixes.attrs["notes"]


@pytest.mark.parametrize("content", [plt("1,2", "1,x"), plt("1,2", "1"), plt("1,2", "1,2")[:-12]])
def test_a_broken_plt_is_named_with_its_line(geolife, noted, content):
    path = write(geolife / "010" / "Trajectory" / "3.plt", content)
    assert list(noted(mobpred.read(geolife), "skipped")) == ["010/3.plt: line 8 is broken"]
    with pytest.raises(mobpred.MobpredError, match=r"3\.plt: line 8"):
        mobpred.read(path)


def test_studentlife_as_folder_and_archive(tmp_path):
    root = tmp_path / "dataset"
    write(
        root / "sensing/gps/gps_u00.csv",
        "time,provider,latitude,longitude,state\n1400000000,gps,1.5,2.5,,\n",
    )
    write(root / "sensing/bluetooth/bt_u00.csv", "time,MAC,class_id,level\n1400000001,AA,1,-80\n\n")
    calls = [
        "1,1400000009,,,",
        *["2,1400000009,1400000002000,x,2"] * 2,
        "3,1400000009,1400000003000,x,3",
    ]
    write(
        root / "call_log/call_log_u00.csv",
        "\r\n".join(["\ufeffid,timestamp,CALLS_date,CALLS_number,CALLS_type", *calls]),
    )
    write(root / "sms/sms_u00.csv", "\ufeffid,device,timestamp\r\n1,2,1400000009\r\n")
    with tarfile.open(tmp_path / "dataset.tar.bz2", "w:bz2") as archive:
        archive.add(root, "dataset")
    for source in (tmp_path, root, tmp_path / "dataset.tar.bz2"):
        assert mobpred.read(source)[["user", "lat", "lon"]].to_numpy().tolist() == [
            ["u00", 1.5, 2.5]
        ]
        events = mobpred.read_events(source)
        assert list(zip(events["kind"], events["time"].dt.second, strict=True)) == [
            ("bluetooth", 21),
            ("call_sent", 22),
        ]


@pytest.mark.parametrize("phone", ["android", "ios"])
def test_a_timeline_visit_is_an_interval_that_replaces_path_points(tmp_path, phone):
    def at(minute):
        return f"2024-05-01T10:{minute:02}:00.000+02:00"

    def visit(start, end, lat, level):
        place = {"latLng": f"{lat}°, -2.5°"} if phone == "android" else f"geo:{lat},-2.5"
        level = level if phone == "android" else str(level)
        details = {"hierarchyLevel": level, "topCandidate": {"placeLocation": place}}
        return {"startTime": at(start), "endTime": at(end), "visit": details}

    path = [
        {"point": "7°, 8°", "time": at(minute)}
        if phone == "android"
        else {"point": "geo:7,8", "durationMinutesOffsetFromStartTime": str(minute)}
        for minute in (0, 10, 17, 22, 23)
    ]
    segments = [
        {"startTime": at(0), "endTime": at(59), "timelinePath": path},
        visit(10, 22, 1.5, 0),
        visit(12, 19, 1.6, 1),
    ]
    document = {"semanticSegments": segments, "rawSignals": []} if phone == "android" else segments
    fixes = mobpred.read(write(tmp_path / "export.json", json.dumps(document)))
    assert fixes["time"].dt.minute.tolist() == [0, 10, 15, 20, 22, 23]
    assert fixes["lat"].tolist() == [7, 1.5, 1.5, 1.5, 1.5, 7]
    assert set(fixes["time"].dt.hour) == {8}


def test_records_are_read_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 97)
    records = [
        {
            "latitudeE7": n,
            "longitudeE7": 2**32 - 10**7,
            "timestamp": f"2020-01-01T00:{n:02}:00Z",
            "x": [{"y": '}]\\"'}, {"latitudeE7": 1}][: n % 3],
        }
        for n in range(50)
    ]
    fixes = mobpred.read(
        write(tmp_path / "r.json", json.dumps({"locations": records, "more": [{}, {}]}))
    )
    assert (fixes["time"].dt.minute.tolist(), set(fixes["lon"])) == (list(range(50)), {-1})
    assert all(row["kind"] != "dropped" for row in fixes.attrs["notes"])


def test_gpx_1_0_with_other_times_and_segments(tmp_path):
    point = '<trkpt lat="1" lon="2"><time> 2020-01-01T00:0{}:00Z </time><x><time>1999</time></x></trkpt>'
    segments = "".join(f"<trkseg>{point.format(n)}</trkseg>" for n in (1, 2))
    gpx = f'<gpx xmlns="http://www.topografix.com/GPX/1/0"><time>2001-01-01T00:00:00Z</time><trk>{segments}</trk></gpx>'
    fixes = mobpred.read(write(tmp_path / "a.gpx", gpx))
    assert (fixes["time"].dt.minute.tolist(), fixes["trajectory"].nunique()) == ([1, 2], 2)


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bomb.gpx", f'<!DOCTYPE gpx [<!ENTITY e0 "ha">{BOMB}]><gpx>&e12;</gpx>', "DOCTYPE"),
        ("deep.json", '{"locations":[{"x":' + "[" * 3_000_000, "nested too deeply"),
    ],
    ids=["entities", "nesting"],
)
def test_bombs_are_refused_under_a_memory_cap(tmp_path, name, content, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    done = command("inspect", write(tmp_path / name, content), check=False, preexec_fn=cap)
    assert done.returncode == 1
    assert name in done.stderr
    assert message in done.stderr


def test_geoparquet_with_a_crs_that_is_not_defined_is_refused(tmp_path):
    table = pq.read_table(INPUTS / "same" / "points.parquet")
    crs = {"type": "ProjectedCRS", "name": "Pseudo-Mercator"}
    geo = json.dumps({"primary_column": "geometry", "columns": {"geometry": {"crs": crs}}})
    pq.write_table(table.replace_schema_metadata({"geo": geo}), tmp_path / "a.parquet")
    with pytest.raises(mobpred.MobpredError, match="Save it in EPSG:4326"):
        mobpred.read(tmp_path / "a.parquet")


def test_a_folder_has_a_file_or_a_folder_per_person(tmp_path):
    fixes = trace([1, 2]).drop(columns="user")
    write(tmp_path / "ann" / "monday.csv", fixes.to_csv(index=False))
    write(tmp_path / "ann" / "more" / "track.gpx", (INPUTS / "same" / "track.gpx").read_text())
    write(tmp_path / "ann" / "empty.csv", "time,lat,lon\n")
    write(tmp_path / "README.txt", "About these traces\n")
    pq.write_table(pa.table(fixes), tmp_path / "007.parquet")
    found = mobpred.read(tmp_path)
    assert found["user"].value_counts().to_dict() == {"ann": 122, "007": 2}
    assert sum(row["kind"] == "skipped" for row in found.attrs["notes"]) == 2
    assert mobpred.read(tmp_path, one_person=True)["user"].nunique() == 1


def test_data_frames_are_taken_as_they_are():
    fixes = trace([1.0, 2.0], user=7)
    scikit_mobility = fixes.rename(columns={"user": "uid", "time": "datetime", "lon": "lng"})
    for frame in (scikit_mobility, fixes.set_index("time"), fixes.astype(object)):
        pd.testing.assert_frame_equal(mobpred.read(frame), fixes.assign(user="7"))


def test_plt_numbers_equal_python_s():
    rng = np.random.default_rng(0)
    texts = [
        f"{value:.{rng.integers(1, 19)}{rng.choice(['f', 'e'])}}"
        for value in rng.uniform(-80, 80, 3000)
    ]
    rows, broken_line = parse(
        (PLT_HEADER + "".join(f"{text},1,0,0,2,d,t\n" for text in texts)).encode()
    )
    assert (rows[:, 0].tolist(), broken_line) == (list(map(float, texts)), 0)
