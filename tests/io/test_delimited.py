import gzip

import numpy as np
import pandas as pd
import pytest
from support import INPUTS

import mobpred
from mobpred.io import delimited, text
from mobpred.io.layout import Layout

EXPECTED = pd.read_csv(INPUTS / "expected.csv", parse_dates=["time"])
CAUSES = {
    "cut_short.json": "cut short",
    "day_or_month_first.csv": "--date-order",
    "decimal_comma_in_comma_file.csv": "line 2 has 5 fields.*decimal commas",
    "header_only.csv": "no rows",
    "no_time_column.csv": "no time column",
    "projected_metres.csv": "projected metres",
    "route_without_times.gpx": "no track points with times",
}


def assert_expected(fixes):
    assert fixes["time"].tolist() == EXPECTED["time"].tolist()
    assert fixes[["lat", "lon"]].to_numpy() == pytest.approx(
        EXPECTED[["lat", "lon"]].to_numpy(), abs=1e-9
    )


@pytest.fixture
def read(tmp_path):
    def read(content, name="trace.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return mobpred.read(tmp_path / name, **settings)

    return read


def noted(fixes, kind):
    return {row["note"]: row["count"] for row in fixes.attrs["notes"] if row["kind"] == kind}


@pytest.mark.parametrize("path", sorted((INPUTS / "same").iterdir()), ids=lambda path: path.name)
def test_each_form_gives_the_same_fixes(path):
    assert_expected(mobpred.read(path))


@pytest.mark.parametrize("path", sorted((INPUTS / "refuse").iterdir()), ids=lambda path: path.name)
def test_each_fault_is_named(path):
    with pytest.raises(mobpred.MobpredError, match=f"{path.name}.*{CAUSES[path.name]}"):
        mobpred.read(path)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y/%m/%d %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%m-%Y %H:%M:%S.%f",
        "%d/%m/%y %H:%M",
        "%d %b %Y %H:%M",
        "%B %d, %Y at %I:%M%p",
        "%a %b %d %H:%M:%S UTC %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d%H%M%S",
        "%Y-%m-%d %H:%M:%S %z",
    ],
)
def test_date_spellings(read, spelling):
    assert_expected(read(EXPECTED.to_csv(index=False, date_format=spelling)))


@pytest.mark.parametrize("per_second", [1, 1.0, 10**3, 10**6, 10**9])
def test_epoch_units(read, per_second):
    seconds = EXPECTED["time"].dt.as_unit("s").astype("int64")
    assert_expected(read(EXPECTED.assign(time=seconds * per_second).to_csv(index=False)))


@pytest.mark.parametrize("separator", ";\t| ")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends(read, separator, line_end):
    rows = EXPECTED.to_csv(
        index=False, sep=separator, lineterminator=line_end, date_format="%FT%TZ"
    )
    assert_expected(read(f"My trace, with time and place{line_end}{line_end}{rows}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("block_bytes", [text.BLOCK_BYTES, 256])
def test_encodings_even_when_the_first_accent_comes_late(read, encoding, block_bytes, monkeypatch):
    monkeypatch.setattr(delimited, "utf8_blocks", lambda path: text.utf8_blocks(path, block_bytes))
    rows = EXPECTED.assign(user=["Ann"] * 60 + ["Åsa €"] * 60).to_csv(index=False)
    fixes = read(
        gzip.compress(("\ufeff" * (encoding == "utf-16-be") + rows).encode(encoding)), "t.csv.gz"
    )
    assert_expected(fixes)
    assert list(fixes["user"].unique()) == ["Ann", "Åsa €"]


def test_the_plain_parser_equals_python():
    rng = np.random.default_rng(0)
    times = pd.to_datetime(
        np.sort(rng.integers(-2 * 10**15, 7 * 10**15, 3000)), unit="us", utc=True
    )
    stamps = [time.tz_convert(f"Etc/GMT{rng.integers(-12, 12):+}").isoformat() for time in times]
    degrees = [
        f"{value:.{rng.integers(1, 19)}{rng.choice(['f', 'e'])}}"
        for value in rng.uniform(-80, 80, 3000)
    ]
    rows = pd.DataFrame({"time": stamps, "lat": degrees, "user": "a", "lon": 1}).to_csv(
        index=False, header=False
    )
    layout = Layout(",", ["time", "lat", "user", "lon"], 0, 1)
    table = delimited._parse_plain(rows.encode(), layout, dict(enumerate(layout.names)))
    assert table["0"].to_pandas().tolist() == times.tolist()
    assert table["1"].to_pylist() == list(map(float, degrees))
    assert (
        delimited._parse_plain(
            b"2021-02-29T00:00:00Z,1,a,1\n", layout, dict(enumerate(layout.names))
        )
        is None
    )


def test_blocks_do_not_split_a_quoted_line_break_or_lose_the_date_order(read, monkeypatch):
    monkeypatch.setattr(delimited, "utf8_blocks", lambda path: text.utf8_blocks(path, 300))
    monkeypatch.setattr(delimited, "MAX_LINE_BYTES", 200)
    assert_expected(
        read(EXPECTED.assign(note="two\nlines").to_csv(index=False, date_format="%d/%m/%Y %R"))
    )


@pytest.mark.parametrize(
    "header",
    [
        "uid,datetime,lat,lng",  # scikit-mobility
        "user_id,tracked_at,latitude,longitude",  # trackintel
        "individual-local-identifier,timestamp,location-lat,location-long",  # Movebank
        "device_id,timestamp,double_latitude,double_longitude",  # AWARE
        "Participant ID,UTC time,Latitude (°),Longitude [deg]",
        "id,time,lat,lon",
    ],
)
def test_usual_column_names(read, header):
    fixes = read(
        header
        + "\n"
        + EXPECTED.assign(user="007")[["user", *EXPECTED]].to_csv(header=False, index=False)
    )
    assert_expected(fixes)
    assert set(fixes["user"]) == {"007"}


def test_row_numbers_are_not_people_and_points_may_be_wkt(read):
    points = "POINT (" + EXPECTED["lon"].astype(str) + " " + EXPECTED["lat"].astype(str) + ")"
    fixes = read(
        pd.DataFrame({"tracked_at": EXPECTED["time"], "geom": points}).to_csv(index_label="id")
    )
    assert_expected(fixes)
    assert set(fixes["user"]) == {"trace"}


def test_people_in_a_column_with_an_unusual_name_are_not_merged(read):
    both = pd.concat([EXPECTED.assign(who="a"), EXPECTED.assign(who="b", lat=EXPECTED["lat"] + 1)])
    with pytest.raises(mobpred.MobpredError, match="--columns user=who"):
        read(both.to_csv(index=False))
    assert read(both.to_csv(index=False), one_person=True)["user"].nunique() == 1
    assert_expected(read(EXPECTED.assign(provider=["gps", "wifi"] * 60).to_csv(index=False)))


def test_columns_by_option(read):
    assert_expected(
        read(
            EXPECTED.to_csv(header=["When", "Y", "X"], index=False),
            columns={"time": "when", "lat": "Y", "lon": 3},
        )
    )
    bare = EXPECTED.to_csv(header=False, index=False)
    assert_expected(read(bare, header=False, columns={"time": 1, "lat": 2, "lon": 3}))
    with pytest.raises(mobpred.MobpredError, match="--no-header"):
        read(bare)


def test_dropped_rows_are_counted_by_reason(read):
    rows = ["08:00,1,2", "08:01,N 1.5°,2.5 W", "08:02,−1,2", "08:03,1,3", "08:04,1,4"]
    rows += ["08:05,,", "08:06,0,0", "08:07,91,0", "99:99,1,2"]
    fixes = read("time,lat,lon\n" + "".join(f"2021-01-20 {row}\n" for row in rows))
    assert fixes[["lat", "lon"]][1:3].to_numpy().tolist() == [[1.5, -2.5], [-1, 2]]
    assert list(noted(fixes, "dropped").values()) == [1, 1, 1, 1]
    assert "times with no offset are in UTC" in noted(fixes, "assumed")


@pytest.mark.parametrize("step", [1, -1])
def test_the_repeated_hour_is_told_apart_by_the_order_of_rows(read, step):
    times = pd.date_range("2021-10-31 00:00", periods=16, freq="15min", tz="Europe/Berlin")
    rows = pd.DataFrame({"time": times.tz_localize(None), "lat": np.arange(1, 17), "lon": 1})
    fixes = read(rows[::step].to_csv(index=False), timezone="Europe/Berlin")
    assert (fixes["time"].tolist(), fixes["lat"].tolist()) == (times.tolist(), list(range(1, 17)))


def test_equal_times_keep_their_file_order(read):
    rows = ["b,20,1", "a,20,5", "a,10,9", "a,20,3", "a,20,4"]
    fixes = read("user,time,lat,lon\n" + "".join(f"{row},1\n" for row in rows), time_unit="s")
    assert fixes["lat"].tolist() == [9, 5, 3, 4, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("08:00,1,2\n08:15,1,2", "needs a date"),
        ("44267.5,1,2", "--time-unit"),
        ("2021-03-12 08:00 CST,1,2", "zone `CST`"),
        ("13/03/2021 08:00,1,2\n03/14/2021 08:00,1,2", "some the month"),
        ("21/03/11 08:00,1,2\n21/03/12 08:00,1,2", "--date-order"),
        ("1.61554E+12,1,2\n1.61554E+12,1,2", "rounded"),
        ('2021-03-12 08:00,1,2\n"2021-03-12 08:15,1,2\n2021-03-12 08:30,1,2', "line 3 has a quote"),
    ],
)
def test_what_is_ambiguous_is_refused(read, rows, message):
    with pytest.raises(mobpred.MobpredError, match=message):
        read(f"time,lat,lon\n{rows}\n")


def test_the_option_settles_day_or_month():
    fixes = mobpred.read(INPUTS / "refuse" / "day_or_month_first.csv", date_order="mdy")
    assert fixes["time"][0] == pd.Timestamp("2021-04-03 08:00Z")
