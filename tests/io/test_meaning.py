"""A value means the same in every format, and a file is refused only for what is wrong with it."""

import json
from xml.sax.saxutils import escape

import geopandas as gpd
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import INPUTS, trace

import mobpred
from mobpred.io import text

LAYOUTS = INPUTS / "layouts"
ROWS = "time,lat,lon\n2024-03-04 08:00,46.2,7.3\n2024-03-04 09:00,46.3,7.3\n"


def save(rows, path, **options):
    """`rows` has text, and gets positions."""
    placed = rows.assign(lat=46.2, lon=7.3)
    shapes = gpd.GeoDataFrame(rows, geometry=gpd.points_from_xy(placed.lon, placed.lat), crs=4326)
    if path.suffix == ".geojson":
        path.write_text(shapes.to_json(drop_id=True))
    elif path.suffix == ".kml":
        marks = (
            "".join(f'<Data name="{n}"><value>{escape(v)}</value></Data>' for n, v in row.items())
            for row in rows.to_dict("records")
        )
        point = "<Point><coordinates>7.3,46.2,0</coordinates></Point>"
        body = (
            f"<Folder><Placemark><ExtendedData>{m}</ExtendedData>{point}</Placemark></Folder>"
            for m in marks
        )
        path.write_text(f"<kml>{''.join(body)}</kml>")
    elif path.suffix in (".shp", ".gpkg"):
        shapes.to_file(path, **options)
    else:
        writers = {".csv": placed.to_csv, ".xlsx": placed.to_excel, ".parquet": placed.to_parquet}
        writers[path.suffix](path, index=False)
    return path


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "geojson", "kml", "gpkg", "shp"])
@pytest.mark.parametrize(
    ("user", "written", "meant", "offset"),
    [
        ("007", "2024-03-04 02:00 PM", "2024-03-04 13:00", None),
        ("2024/01/02", "04/03/24 02:00", "2024-03-04 01:00", None),
        ("12:30", "2024-03-04 09:00:00 +0530", "2024-03-04 03:30", 330),
        ("Åsa", "2024-03-04T09:00:00-07:00", "2024-03-04 16:00", -420),
        ("1e5", "2024-03-04 09:00:00 UTC", "2024-03-04 09:00", None),
    ],
)
def test_one_value_means_the_same_in_every_format(tmp_path, suffix, user, written, meant, offset):
    rows = pd.DataFrame({"user": [user], "timestamp": written})
    (tmp_path / "a").mkdir()
    save(rows, tmp_path / "a" / f"a.{suffix}")
    path = (tmp_path / "a").rename(tmp_path / "wow!") / f"a.{suffix}"
    (row,) = mobpred.read(path, timezone="Europe/Oslo", date_order="dmy").to_dict("records")
    assert (row["user"], row["time"], row.get("offset")) == (
        user,
        pd.Timestamp(meant, tz="UTC"),
        offset,
    )


@pytest.mark.filterwarnings("ignore:.*(truncated|laundered)")
def test_a_shapefile_s_cut_names_and_undeclared_encoding(tmp_path):
    times = ["2024-03-04 08:00", "2024-03-04 09:00"]
    rows = pd.DataFrame(
        {"participant_id": "Åsa€", "datetime_utc": times, "horizontal_accuracy": [5, 5000]}
    )
    save(rows, tmp_path / "a.shp", encoding="cp1252")
    (tmp_path / "a.cpg").unlink()
    found = mobpred.read(tmp_path / "a.shp", timezone="Asia/Tokyo")
    assert (found["user"].tolist(), found["time"].dt.hour.tolist()) == (["Åsa€"], [8])
    save(pd.DataFrame({"timestamp_utc": times}), tmp_path / "c.shp")
    with pytest.raises(mobpred.MobpredError, match="may have said UTC"):
        mobpred.read(tmp_path / "c.shp", timezone="Asia/Tokyo")
    movebank = {"timestamp": times, "individual-taxon": "stork", "individual-local-identifier": "a"}
    save(pd.DataFrame(movebank | {"tag-local-identifier": "t"}), tmp_path / "b.shp")
    with pytest.raises(mobpred.MobpredError, match="two columns could be the user"):
        mobpred.read(tmp_path / "b.shp")
    found = mobpred.read(tmp_path / "b.shp", timezone="Asia/Tokyo", columns={"user": "individu_1"})
    assert (set(found["user"]), found["time"].dt.hour.tolist()) == ({"a"}, [8, 9])


def test_an_escaped_link_in_a_crs_is_refused(read):
    content = json.loads((LAYOUTS / "afternoon.geojson").read_text())
    content["crs"] = {"type": "link", "properties": {"href": "http://127.0.0.1:1/a"}}
    with pytest.raises(mobpred.MobpredError, match="fetches nothing"):
        read(json.dumps(content).replace('"crs"', r'"\u0063rs"'), "a.geojson")


def test_kml_with_many_folders_is_parsed_once(tmp_path):
    path = save(trace([1] * 2000)[["time"]].astype(str), tmp_path / "a.kml")
    assert len(mobpred.read(path)) == 2000


def test_hidden_sheets_are_not_read_and_merged_cells_are_filled(tmp_path):
    book = openpyxl.Workbook()
    for sheet, user in ((book.active, "ann"), (book.create_sheet("old"), "hidden")):
        sheet.append(["user", "time", "lat", "lon"])
        for hour in (8, 9):
            sheet.append([user, f"2024-03-04 {hour}:00", 46.2, 7.3])
        sheet.merge_cells("A2:A3")
    sheet.sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert mobpred.read(tmp_path / "a.xlsx")["user"].tolist() == ["ann", "ann"]


def test_a_tab_in_a_venue_is_a_space_and_a_line_break_makes_no_new_person(read):
    rows = 'user,time,venue\nann,2024-03-04 08:00,"big\tcafe"\nann,2024-03-04 09:00,big cafe\n'
    assert read(rows)["location"].tolist() == ["big cafe"] * 2
    with pytest.raises(mobpred.MobpredError, match="line break"):
        read(rows.replace("ann", '"a\nnn"', 1))


@pytest.mark.parametrize(("first", "second"), [('"late', '"late'), ('"', '"'), ('"a', '5"')])
def test_stray_quotes_swallow_nothing(read, first, second):
    rows = [
        f"2024-03-04 0{hour}:00,1,2,{remark}" for hour, remark in enumerate([first, "", second])
    ]
    with pytest.raises(mobpred.MobpredError, match="line 2 has a quote"):
        read("\n".join(["time,lat,lon,remark", *rows, ""]))


def test_a_zone_in_a_column_s_name(read):
    assert read(ROWS.replace("time", "time (UTC+02:00)"))["time"].dt.hour.tolist() == [6, 7]


@pytest.mark.parametrize("row", ["ann,2024-03-04 08:00,46.2345,7.3", "7,1709539200,4211,4212"])
def test_data_is_never_taken_for_a_header(tmp_path, row):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"{row}\n" * 3)
    for source in (tmp_path, tmp_path / "a.csv", pd.read_csv(tmp_path / "a.csv")):
        for columns in ({}, {"time": 2, "location": 3}):
            with pytest.raises(mobpred.MobpredError, match="--no-header") as error:
                mobpred.read(source, columns=columns)
            assert row.split(",")[2] not in str(error.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "content",
    [
        ROWS.replace("time,lat,lon", "fix.time,gps_fix_latitude,gps_fix_longitude"),
        ROWS.replace("time", "seen"),
        "time,where\n2024-03-04 08:00,POINT (7.3 46.2)\n2024-03-04 09:00,POINT (7.3 46.3)\n",
        "time,location\n2024-03-04 08:00,POINT (7.3 46.2)\n2024-03-04 09:00,POINT (7.3 46.3)\n",
    ],
)
def test_columns_are_found_by_their_ends_or_their_values(read, content):
    found = read(content, "a.dat")
    assert (found["lat"].tolist(), found["time"].dt.hour.tolist()) == ([46.2, 46.3], [8, 9])


def test_side_tables_and_backups_are_skipped_and_named(tmp_path, noted):
    for name, content in {
        "ann.csv": ROWS,
        "bob.dat": ROWS,
        "ann.csv.bak": ROWS,
        "venues.csv": "venue_id,lat,lon\n1,46.2,7.3\n",
        "index.csv": "user,file,first,last\nann,ann.csv,2024-03-04 08:00,2024-03-04 09:00\n",
    }.items():
        (tmp_path / name).write_text(content)
    found = mobpred.read(tmp_path)
    assert (set(found["user"]), len(noted(found, "skipped"))) == ({"ann", "bob"}, 3)


def test_parquet_s_string_views(tmp_path):
    rows = pa.Table.from_pandas(trace([1.0, 2.0]).astype(str))
    pq.write_table(
        rows.cast(pa.schema(dict.fromkeys(rows.column_names, pa.string_view()))), tmp_path / "a.pq"
    )
    assert mobpred.read(tmp_path / "a.pq")["lat"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"lat": 1}\n{"lat": 2}\n', "not one JSON document"),
        ("a.xlsx", "<html></html>", "unknown layout"),
        (
            "a.csv",
            "time,lat,lon\n" + "2024-03-04,,\n" * 3 + "2024-03-05,5000000,400000\n",
            "metres",
        ),
        ("a.csv", "seen,sent,lat,lon\n2024-03-04 08:00,2024-03-04 09:00,1,2\n", "--columns time="),
        (
            "a.csv",
            "time,from.lat,from.lon,to.lat,to.lon\n2024-03-04 08:00,1,2,3,4\n",
            "two columns",
        ),
    ],
)
def test_a_refusal_names_the_true_cause(read, name, content, message):
    with pytest.raises(mobpred.MobpredError, match=message):
        read(content, name)


def test_a_file_that_is_too_large_is_refused_before_it_is_read(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("Å" + ROWS)
    with path.open("ab") as stream:
        stream.truncate(text.MAX_DECODED_BYTES + 1)
    monkeypatch.setattr(text, "chain", lambda *_: iter([b"one block, and no more"]))
    with pytest.raises(mobpred.MobpredError, match="8 GiB"):
        mobpred.read(path)
