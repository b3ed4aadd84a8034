import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from support import INPUTS

import mobpred
from mobpred.io import text
from mobpred.io.tables import csv_blocks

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
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(text, "MAX_DECODED_BYTES", 1 << 25)
    rows = EXPECTED.assign(user=["Ann"] * 60 + ["Åsa €"] * 60).to_csv(index=False)
    fixes = read(
        gzip.compress(("\ufeff" * (encoding == "utf-16-be") + rows).encode(encoding)), "t.csv.gz"
    )
    assert_expected(fixes)
    assert list(fixes["user"].unique()) == ["Ann", "Åsa €"]


def test_blocks_do_not_split_a_quoted_line_break_or_lose_the_date_order(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 300)
    monkeypatch.setattr(csv_blocks, "MAX_LINE_BYTES", 200)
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


def test_dropped_rows_are_counted_by_reason(read, noted):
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


@pytest.mark.parametrize("user", ["Åsa", "Ábel", "Łucja 李"])
def test_one_late_byte_in_another_encoding_splits_nobody(read, user, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 256)
    rows = EXPECTED.assign(user=user, note=["tea"] * 119 + ["caf?"]).to_csv(index=False)
    fixes = read(rows.encode().replace(b"?", b"\xe9"))
    assert_expected(fixes)
    assert set(fixes["user"]) == {user}


@pytest.mark.parametrize("seed", range(20))
def test_uneven_rows_are_split_as_python_s_csv_splits_them(read, seed):
    rng, lines = np.random.default_rng(seed), []
    for row in range(40):
        fields = [
            str(1_600_000_000 + row // 3),
            str(row + 1),
            "2",
            rng.choice(["a", '"b, c"', ' "d"', '5" e']),
        ]
        fields = rng.choice([",".join([*fields, "x", "", ""][:size]) for size in (4, 5, 5, 6, 7)])
        lines += [fields, *rng.choice(["", "# a, comment"], rng.integers(4) // 3)]
    rows = [row for row in csv.reader(lines, skipinitialspace=True) if row and row[0][0] != "#"]
    fixes = read("\n".join(["time,lat,lon,tid,note", *lines]))
    assert fixes[["lat", "trajectory"]].to_numpy().tolist() == [[float(r[1]), r[3]] for r in rows]
