import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances
from support import METRE, trace

import mobpred
from mobpred.symbols.codes import encode
from mobpred.symbols.earth import RADIUS_M, unit_vectors
from mobpred.symbols.places import cluster_places
from mobpred.symbols.stops import StopSettings, find_stops


@pytest.mark.parametrize("latitude", [0, 48, -89.9])
def test_stops_equal_a_brute_force(latitude):
    rng = np.random.default_rng(0)
    lat = latitude + np.cumsum(rng.normal(0, 20 * METRE, 800))
    lon = 20 + np.cumsum(rng.normal(0, 20 * METRE, 800)).round(4) / np.cos(np.radians(latitude))
    minutes = np.cumsum(rng.choice([5, 15, 1440, 1441], 800, p=[0.5, 0.46, 0.02, 0.02]))
    steps_m = RADIUS_M * np.diag(haversine_distances(np.radians([lat, lon]).T), 1)
    runs = np.split(np.arange(800), np.flatnonzero((steps_m > 50) | (np.diff(minutes) > 1440)) + 1)
    expected = [
        (run[0], run[-1], np.median(lat[run]), np.median(lon[run]))
        for run in runs
        if minutes[run[-1]] - minutes[run[0]] > 15
    ]
    found = np.column_stack(
        find_stops(minutes * 60_000_000, lat, lon, StopSettings(stop_gap_hours=24))
    )
    assert len(expected) > 30
    assert found == pytest.approx(np.array(expected), abs=1e-10)


def test_a_trace_that_ends_during_a_stay():
    stops = mobpred.stops(trace([1, 1, 1, 2, 3, 3, 3]))
    assert stops["lat"].tolist() == [1, 3]


def test_two_fixes_at_one_spot_years_apart():
    assert mobpred.stops(trace([1, 1], minutes=2 * 365 * 1440)).empty


def test_a_steady_walk_logged_every_second():
    assert mobpred.stops(trace(40 + 1.4 * METRE * np.arange(7200), minutes=1 / 60)).empty


def test_a_stay_on_the_date_line():
    lon = [179.9999, -179.9999, 179.9999, -179.9999]
    fixes = trace(
        [-16.8] * 4 + [-16.7] * 3 + [-16.8] * 3,
        [*lon, 179.9, 179.9, 179.9, -179.9999, -179.9999, -179.9999],
    )
    assert abs(mobpred.stops(fixes)["lon"][0]) == pytest.approx(180)
    assert mobpred.place_sequences(fixes)["place"].tolist() == [0, 1, 0]


def test_a_stay_near_the_pole():
    assert len(mobpred.stops(trace([89.999] * 4, [0, 10, 20, 30]))) == 1  # 19 m a step


def test_a_daylight_saving_change_adds_no_time():
    fixes = trace([40, 40, 41, 41, 41], start="2021-03-14 06:45")  # 01:45, then 03:00, in New York
    local = fixes.assign(time=fixes["time"].dt.tz_convert("America/New_York").dt.tz_localize(None))
    stops = mobpred.stops(local, timezone="America/New_York", preset="papers")
    assert (stops["end"] - stops["time"]).tolist() == [pd.Timedelta(minutes=30)]


@pytest.mark.parametrize(("lat", "places"), [(np.arange(200) * 0.01, 0), (np.ones(200), 1)])
def test_a_person_with_no_stop_or_one_place(lat, places):
    study = mobpred.analyse(trace(lat), min_days=1, analyses=["regression", "best"])
    assert study["places"]["places"].tolist() == [places]
    assert set(study["accuracy"]["task"]) == {"next_cell"}
    assert "no next place" in study["people"]["reason"][0]
    assert "<figure>" in study.report()


@pytest.mark.parametrize("min_stops", [1, 2])
def test_places_are_chains_of_stops_within_the_radius(min_stops):
    rng = np.random.default_rng(min_stops)
    for _ in range(30):
        degrees = np.array([60, 10]) + rng.uniform(0, 600 * METRE, (rng.integers(1, 120), 2))
        is_linked = RADIUS_M * haversine_distances(np.radians(degrees)) <= 50
        for _ in range(7):
            is_linked = is_linked @ is_linked
        expected = encode(is_linked.argmax(axis=1))
        assert cluster_places(unit_vectors(*degrees.T), 50, min_stops).tolist() == expected.tolist()
