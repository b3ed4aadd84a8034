"""GIS files and frames, workbooks, and Google's Takeout."""

import json
import os
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import geopandas as gpd
import pandas as pd
import pytest
from support import INPUTS, trace

import mobpred
from mobpred.io import archives
from mobpred.io.finding import find_inputs
from mobpred.pipeline.sharding import stamp

FIXES = trace([46.2, 46.21, 46.22], 7.3, user="007")
MONTH = (INPUTS / "field" / "2023_MAY.json").read_text()
RECORDS = (INPUTS / "same" / "Records.json").read_text()


def points(rows=FIXES, crs=4326):
    geometry = gpd.points_from_xy(rows["lon"], rows["lat"], crs=4326)
    return gpd.GeoDataFrame(rows.drop(columns=["lat", "lon"]), geometry=geometry).to_crs(crs)


def assert_fixes(found):
    pd.testing.assert_frame_equal(found, FIXES, rtol=0, atol=1e-7)


@pytest.mark.filterwarnings("ignore:.*(DateTime|date field)")
@pytest.mark.parametrize("crs", [4326, 32632, 2056])
@pytest.mark.parametrize("suffix", ["geojson", "json", "gpkg", "shp", "kml", "parquet"])
def test_gis_files_in_any_crs(tmp_path, noted, suffix, crs):
    frame, path = points(crs=crs), tmp_path / f"a.{suffix}"
    frame.to_parquet(path) if suffix == "parquet" else frame.to_file(path)
    for source in (path, tmp_path, frame):
        assert_fixes(found := mobpred.read(source))
        assert not noted(found, "skipped")


def test_a_change_to_any_part_of_a_shapefile_is_seen(tmp_path):
    points(FIXES.astype({"time": str})).to_file(tmp_path / "a.shp")
    before = stamp(*find_inputs(tmp_path / "a.shp"))
    os.utime(tmp_path / "a.dbf", (1, 1))
    assert stamp(*find_inputs(tmp_path / "a.shp")) != before


def test_kml_timestamps_and_spans(read):
    def kml(when):
        point = "<Point><coordinates>7.3,46.2</coordinates></Point>"
        mark = f"<Placemark><name>A</name>{when}{point}</Placemark>"
        return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{mark}</Document></kml>'

    fixes = read(kml("<TimeStamp><when>2024-03-04T10:00:00+02:00</when></TimeStamp>"), "a.kml")
    span = "<begin>2024-03-04T08:00:00Z</begin><end>2024-03-04T09:00:00Z</end>"
    stays = read(kml(f"<TimeSpan>{span}</TimeSpan>"), "a.kml")
    assert [*fixes["time"].dt.hour, *stays["time"].dt.hour, *stays["end"].dt.hour] == [8, 8, 9]


def test_shapes_other_than_points_are_refused(tmp_path):
    areas = points(crs=32632).assign(geometry=lambda rows: rows.buffer(9))
    areas.to_file(tmp_path / "a.gpkg")
    for source in (areas, tmp_path / "a.gpkg"):
        with pytest.raises(mobpred.MobpredError, match="other than points"):
            mobpred.read(source)


def test_a_malformed_feature_and_a_line_among_points_are_counted(read, noted):
    content = json.loads((INPUTS / "field" / "points.geojson").read_text())
    line = {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}
    content["features"] += [{"type": "feature?"}, {"type": "Feature", "geometry": line}]
    fixes = read(json.dumps(content), "a.geojson")
    assert (len(fixes), list(noted(fixes, "dropped").values())) == (4, [1, 1])


def test_frames_as_trackintel_and_scikit_mobility_make_them():
    stays = FIXES.assign(end=FIXES["time"] + pd.Timedelta(minutes=5))
    names = {"user": "user_id", "time": "started_at", "end": "finished_at"}
    trackintel = points(stays, 2056).rename(columns=names).rename_geometry("geom").rename_axis("id")
    names = {"user": "uid", "time": "datetime", "end": "leaving_datetime", "lon": "lng"}
    for frame in (trackintel, stays.rename(columns=names)):
        found = mobpred.read(frame)
        assert found["end"].tolist() == stays["end"].tolist()
        assert_fixes(found.drop(columns="end"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.geojson",
            '{"type": "FeatureCollection", "features": [], '
            '"crs": {"type": "link", "properties": {"href": "URL"}}}',
        ),
        (
            "a.gpkg",
            '<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>/vsicurl/URL</SrcDataSource>'
            "</OGRVRTLayer></OGRVRTDataSource>",
        ),
        ("a.kml", "<kml><NetworkLink><Link><href>URL</href></Link></NetworkLink></kml>"),
    ],
)
def test_links_in_a_file_are_not_followed(read, name, content):
    requests = []

    class Listener(BaseHTTPRequestHandler):
        def handle(self):
            requests.append(self.client_address)

    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(mobpred.MobpredError):
            read(content.replace("URL", f"http://127.0.0.1:{server.server_port}/a"), name)
        server.shutdown()
    assert requests == []


def test_a_workbook_with_a_title_and_a_sheet_of_remarks(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["my data"]}).to_excel(book, sheet_name="Read me")
        rows = FIXES.assign(time=FIXES["time"].dt.tz_localize(None))
        rows.to_excel(book, sheet_name="Fixes", startrow=2, index=False)
        book.sheets["Fixes"]["A1"] = "Time and place"
    assert_fixes(mobpred.read(tmp_path / "a.xlsx"))


def test_sheets_and_layers_may_be_people(tmp_path):
    rows = FIXES.drop(columns="user").astype({"time": str})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name in ("ann", "bob"):
            rows.to_excel(book, sheet_name=name, index=False)
            points(rows).to_file(tmp_path / "a.gpkg", layer=name)
    for name, column in (("a.xlsx", "sheet"), ("a.gpkg", "layer")):
        with pytest.raises(mobpred.MobpredError, match=f"--columns user={column}"):
            mobpred.read(tmp_path / name)
        found = mobpred.read(tmp_path / name, columns={"user": column})
        assert found["user"].tolist() == ["ann"] * 3 + ["bob"] * 3


def test_a_missing_library_names_the_extra_and_another_format_its_conversion(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(mobpred.MobpredError, match=r"mobility-predictability\[formats\]"):
        read("", "a.xlsx")
    with pytest.raises(mobpred.MobpredError, match="Convert it to GPX"):
        read("", "a.fit")


def takeout(folder, files):
    with zipfile.ZipFile(folder / "ann.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"Takeout/Location History/{name}", content)
        archive.extractall(folder / "unpacked")
    return folder / "ann.zip", folder / "unpacked", folder / "unpacked/Takeout/Location History"


@pytest.mark.parametrize(("raw", "rows"), [({}, 26), ({"Records.json": RECORDS}, 120)])
def test_a_takeout_is_one_person_whose_movement_is_read_once(tmp_path, raw, rows):
    months = {
        f"Semantic Location History/{year}/{year}_MAY.json": MONTH.replace("2023", year)
        for year in ("2022", "2023")
    }
    others = {"Settings.json": '{"deviceSettings": []}', "._Records.json": "\0"}
    for source in takeout(tmp_path, raw | months | others):
        found = mobpred.read(source)
        assert (len(found), found["user"].nunique()) == (rows, 1)


def test_folders_named_like_years_are_still_people(tmp_path):
    for name in ("1001/2023_MAY.json", "1002/2023_MAY.json", "2001_ann.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(MONTH)
    assert list(mobpred.read(tmp_path)["user"].unique()) == ["1001", "1002", "2001_ann"]


def test_a_takeout_with_no_history_points_to_the_phone(tmp_path):
    for source in takeout(tmp_path, {"Settings.json": '{"deviceSettings": []}'}):
        with pytest.raises(mobpred.MobpredError, match="on the phone"):
            mobpred.read(source)


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "SMALL_BYTES", 1000)
    bomb, *_ = takeout(tmp_path, {"Records.json": '{"locations": [' + " " * 3_000_000})
    for path in (bomb, bomb.with_suffix(".xlsx")):
        path.write_bytes(bomb.read_bytes())
        with pytest.raises(mobpred.MobpredError, match="zip bomb"):
            mobpred.read(path)


def test_an_older_month_with_a_journey(read):
    def at(lat):
        return {"latitudeE7": lat * 10**7, "longitudeE7": 10**7}

    journey = {
        "startLocation": at(1),
        "endLocation": at(3),
        "duration": {"startTimestampMs": "1500000000000", "endTimestampMs": "1500000120000"},
        "simplifiedRawPath": {
            "points": [{"latE7": 2 * 10**7, "lngE7": 10**7, "timestampMs": "1500000060000"}]
        },
    }
    fixes = read(json.dumps({"timelineObjects": [{"activitySegment": journey}]}), "ann.json")
    assert (fixes["lat"].tolist(), fixes["time"].dt.minute.tolist()) == ([1, 2, 3], [40, 41, 42])
