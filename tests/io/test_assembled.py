"""What all of a person's rows show together: duplicates, ties, overlaps and local time."""

import json

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, trace, wanderer

import mobpred
from mobpred.api.reading import read_people
from mobpred.core.notes import AT_ONCE, Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.assembled.ties import BY_FILE_ORDER, DUPLICATE
from mobpred.results.settings import Settings
from mobpred.symbols.zones import local_times, zone_of

LAYOUTS = INPUTS / "layouts"
DIARY = pd.DataFrame(
    {
        "user": "a",
        "date": np.repeat(["2024-03-04", "2024-03-05", "2024-03-07"], 3),
        "venue": list("abacdcefg"),
    }
)


def people(source, **settings):
    return read_people(source, None, ReadSettings.parse(settings), Notes())


@pytest.mark.parametrize(
    "files",
    [
        [DIARY],
        [DIARY[::-1]],
        [DIARY[7:], DIARY[:7]],
        [DIARY, DIARY[::-1]],
        [pd.concat([DIARY] * 2)],
    ],
)
def test_bare_dates_keep_the_order_of_the_file_whichever_way_it_runs(tmp_path, noted, files):
    for number, rows in enumerate(files):
        rows.to_csv(tmp_path / f"{number}.csv", index=False)
    found = mobpred.read(tmp_path)
    assert "".join(found["location"]) == "abacdcefg"
    assert noted(found, "ordered") == {BY_FILE_ORDER: 9}
    assert noted(found, "dropped").get(DUPLICATE, 0) == sum(map(len, files)) - 9


@pytest.mark.parametrize(
    ("settings", "visits"),
    [({}, 48), ({"duplicates": "keep"}, 64)],
)
def test_duplicates_are_no_visits(settings, visits):
    assert (
        len(mobpred.place_sequences(LAYOUTS / "duplicate_checkins.csv", repeats="keep", **settings))
        == visits
    )


@pytest.mark.parametrize(
    "rules",
    [{"preset": "papers"}, {"study": "geolife"}, {"split": "part"}, {"samplings": "released"}],
)
def test_the_papers_and_given_splits_keep_duplicates(rules):
    assert Settings.parse(rules).duplicates == "keep"


def test_lists_may_be_text_with_commas_but_ids_are_not_split():
    chosen = Settings.parse({"analyses": "baselines, best", "orders": "12,14", "users": "a,b"})
    assert (chosen.analyses, chosen.orders, chosen.users) == (
        ["baselines", "best"],
        [12, 14],
        ["a,b"],
    )


def two_sites(late_minutes, lon):
    other = wanderer("1", 1).assign(site="y", lon=lon)
    return wanderer("1", 0).assign(site="x"), other.assign(
        time=other["time"] + pd.Timedelta(minutes=late_minutes)
    )


@pytest.mark.parametrize(
    "rows",
    [
        pd.concat(two_sites(7, 10.05)),
        pd.concat(two_sites(0, 10.05)).sort_values("time"),
        pd.concat(two_sites(7, 20)).sort_values("time"),
    ],
)
def test_nobody_is_in_two_places_at_once(read, rows):
    for merged in (rows, rows.drop(columns=["user", "site"])):
        with pytest.raises(mobpred.MobpredError, match="two places at once"):
            read(merged)
    assert read(rows, columns={"user": "site+user"})["user"].value_counts().to_dict() == {
        "x/1": 576,
        "y/1": 576,
    }
    assert len(read(rows, overlaps="keep")) == len(rows)


def test_ids_may_restart_in_each_file(tmp_path):
    for rows in two_sites(7, 10.05):
        rows.drop(columns="site").to_csv(tmp_path / f"{rows['site'][0]}.csv", index=False)
    with pytest.raises(mobpred.MobpredError, match=r"user=file\+"):
        mobpred.read(tmp_path)
    assert set(mobpred.read(tmp_path, columns={"user": "file+user"})["user"]) == {"x/1", "y/1"}


def test_one_shared_id_among_many_is_left_out_and_counted(noted):
    found = mobpred.read(pd.concat([*two_sites(0, 11), *(wanderer(f"p{n}", n) for n in range(20))]))
    assert (found["user"].nunique(), noted(found, "dropped")) == (20, {AT_ONCE: 1152})


def test_one_person_s_rows_may_come_in_any_order_or_by_air():
    rows = wanderer("a", 0)
    flight = trace(np.arange(100) * 0.13, minutes=1)
    for same in (
        rows.sample(frac=1, random_state=0),
        rows.sort_values("lat"),
        pd.concat([rows[::2], rows[1::2]]),
        flight,
    ):
        assert len(mobpred.read(same)) == len(same)


def test_a_venue_with_no_position_is_still_a_visit():
    rows = pd.read_csv(LAYOUTS / "venues_without_position.csv")
    rows.loc[rows["user_id"] == 2, ["latitude", "longitude"]] = np.nan
    visits = mobpred.place_sequences(rows)
    assert (len(visits), visits["place"].nunique()) == (48, 3)
    assert mobpred.read(rows)["lat"].isna().sum() == rows["latitude"].isna().sum()
    assert mobpred.stops(rows, positions="check-ins")["lat"].isna().sum() == 32
    assert mobpred.analyse(rows)["people"]["stops"].tolist() == [24, 24]


def test_a_venue_with_no_position_is_shown_with_none():
    hours = np.random.default_rng(0).integers(3, 20, 30).cumsum()
    rows = pd.DataFrame(
        {"venue": ["home", "secret", "gym"] * 10, "lat": [1.0, np.nan, 1.1] * 10}
    ).assign(lon=lambda rows: rows["lat"] + 1, time=pd.to_datetime(hours, unit="h", origin="2024"))
    for shown in (mobpred.visits(rows), mobpred.stops(rows)):
        pd.testing.assert_frame_equal(shown[["lat", "lon"]], rows[["lat", "lon"]])
    other = rows.assign(user="b", venue=["x", "y", "z"] * 10, lat=1.2, lon=2.2)
    for at in (None, "2024-01-25"):
        guesses = mobpred.forecast(pd.concat([rows.assign(user="a"), other]), at=at, top=6)
        assert {"home", "secret"} <= set(guesses["place"])
        assert guesses["lat"].isna().tolist() == (guesses["place"] == "secret").tolist()


@pytest.mark.parametrize(
    "spelling", ["iso", "words", "minutes", "hours", "seconds", "signed", "read", "zones", "local"]
)
def test_a_traveller_s_hours_are_those_that_the_file_states(spelling):
    minutes = np.repeat([60, 540, -420, 0, 330], 6)
    wall = pd.date_range("2024-03-04 10:30", periods=len(minutes), freq="D")
    utc = (wall - pd.to_timedelta(minutes, "min")).tz_localize("UTC")
    signed = [f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in minutes]
    zones = np.repeat(["Europe/Paris", "Asia/Tokyo", "America/Phoenix", "UTC", "Asia/Kolkata"], 6)
    columns = {
        "zones": {"time": utc, "timezone": zones},
        "local": {"time": wall, "tz": zones},
        "iso": {"time": wall.strftime("%Y-%m-%dT%H:%M:%S") + signed},
        "words": {"time": wall.strftime("%d %b %Y %H:%M GMT") + signed},
        "minutes": {"time": utc, "timezoneOffset": minutes},
        "hours": {"time": wall, "utc_offset": minutes / 60},
        "seconds": {"time": utc.as_unit("s").asi8, "tz_offset": minutes * 60},
        "signed": {"time_utc": utc.tz_localize(None), "timezone": signed},
        "read": {"time": utc, "offset": minutes},
    }
    rows = pd.DataFrame(columns[spelling]).assign(lat=55.7, lon=12.6)
    (person,) = people(mobpred.read(rows) if spelling == "read" else rows)
    local = local_times(person.time_us, zone_of(person, None))
    assert (local.tz_localize(None).tolist(), local.tolist()) == (wall.tolist(), utc.tolist())
    assert zone_of(person, "Asia/Tokyo") == "Asia/Tokyo"


def test_a_study_of_a_traveller_and_of_fixed_offsets():
    rows = wanderer("a", 0, days=12).assign(offset=np.repeat([540, -600, 60], 384))
    study = mobpred.analyse(rows, orders=14, minutes=30)
    assert study["people"]["timezone"].tolist() == ["UTC-10:00 to UTC+09:00"]
    assert study.scores("next_place")["best"].notna().all()
    roles = {"user": 1, "location": 2, "time": 3, "offset": 4}
    found = people(LAYOUTS / "offset_column_ids_only.txt", header=False, columns=roles)
    assert [zone_of(person, None) for person in found] == ["UTC+09:00", "UTC-07:00"]


def test_offsets_that_fit_the_zone_of_the_positions_keep_its_name():
    (person,) = people(trace([1.0, 2]).assign(lat=55.7, lon=12.6, time="2024-03-04T08:00+01:00"))
    assert zone_of(person, None) == "Europe/Copenhagen"


def test_a_named_zone_changes_its_clocks_and_a_wrong_name_is_not_used(read, noted):
    times = ["2024-03-31 01:30", "2024-03-31 02:30", "2024-03-31 03:30", "", "9999-12-31 23:59"]
    rows = pd.DataFrame({"time": [*times, "2024-04-01 09:00"], "venue": list("abcdef")})
    found = read(rows.assign(timezone="Europe/Paris"))
    assert found["time"].dt.strftime("%H:%M").tolist() == ["00:30", "01:30", "07:00"]
    assert found["offset"].tolist() == [60, 120, 120]
    assert len(read(rows, timezone="America/New_York")) == 4
    unix = rows.assign(time=[1_700_000_000] * 5 + [9e17 / 1e6], timezone="Europe/Paris")
    assert len(read(unix, time_unit="s")) == 5
    assert "the columns `timezone`" in noted(read(rows.assign(timezone="Europe/Pari")), "unused")


def test_events_have_no_offsets():
    rows = pd.DataFrame({"user": ["a"], "time": "2024-03-04T08:00:00+01:00", "kind": "sms_sent"})
    assert list(mobpred.read_events(rows)) == ["user", "time", "kind", "peer"]


def test_a_timeline_s_own_offsets_count(read):
    segment = {
        "startTime": "2024-03-04T03:30:00+01:00",
        "endTime": "2024-03-04T03:35:00+01:00",
        "startTimeTimezoneUtcOffsetMinutes": 480,
        "visit": {"topCandidate": {"placeLocation": {"latLng": "1.3°, 103.8°"}}},
    }
    assert (
        read(json.dumps({"semanticSegments": [segment]}), "a.json")["offset"].tolist() == [480] * 2
    )
