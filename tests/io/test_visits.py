"""Stays, check-ins and the user's own columns."""

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, trace

import mobpred
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.finding import find_inputs
from mobpred.io.people import people_in
from mobpred.io.stream import stream_tables
from mobpred.pipeline.stores import load_tables, write_store

HOUR = pd.Timedelta(hours=1)


def stays(user="a"):
    rows = trace([1.0, 2, 1, 3], minutes=120, user=user)
    return rows.assign(end=rows["time"] + HOUR, location_id=[7, 8, 7, None])


def test_trackintel_s_staypoints_are_one_row_a_stay():
    found = mobpred.read(INPUTS / "field" / "staypoints.csv")
    assert (found["end"] - found["time"]).tolist() == [HOUR] * 4
    assert found["end"].dtype == found["time"].dtype


@pytest.mark.parametrize(
    ("start", "end"),
    [("datetime", "leaving_datetime"), ("Start Time", "End Time"), ("arrival", "departure")],
)
def test_usual_names_of_starts_and_ends(read, start, end):
    found = read(stays().rename(columns={"time": start, "end": end}))
    assert found["end"].tolist() == stays()["end"].tolist()


def test_a_diary_s_clock_times_may_pass_midnight(read):
    found = read("date,start,end,place\n2024-03-04,22:00,7:30,home\n2024-03-05,9:00,,work\n")
    assert (found["end"] - found["time"]).tolist() == [9.5 * HOUR, 0 * HOUR]


def test_a_stay_that_ends_before_it_starts_is_dropped(read, noted):
    rows = stays()
    rows.loc[1, "end"] -= 2 * HOUR
    assert noted(read(rows), "dropped") == {"stay that ends before it starts": 1}


def test_not_every_end_is_the_end_of_a_stay(read):
    fixes = trace([1.0, 2, 3])
    first, last = fixes["time"].iloc[[0, -1]]
    for extra in ({"end": [0, 0, 1]}, {"start_time": first, "end_time": last}):
        assert "end" not in read(fixes.assign(**extra))
    assert "end" not in read(stays(), columns={"end": "none"})


@pytest.mark.parametrize(
    ("name", "ids", "is_kept"),
    [
        ("venueId", [1, 2] * 30, True),
        ("location", ["x", "y"] * 30, True),
        ("location", ["x", "x", "y"] * 20, False),
        ("cell_id", [1, 2] * 30, False),
        ("location_id", range(60), False),
        ("place_id", [1, None, None] * 20, False),
    ],
)
def test_ids_beside_positions_are_kept_if_they_name_places(read, name, ids, is_kept):
    found = read(trace([1.0, 2] * 30).assign(**{name: ids}))
    assert ("location" in found, len(found["lat"])) == (is_kept, 60)


@pytest.mark.parametrize("rows", [stays(), trace([1.0, 2, 3, 4]).assign(venue=list("abab"))])
def test_what_was_read_reads_the_same_again(rows):
    once = mobpred.read(rows.assign(kind=list("xyxy")), context="kind")
    pd.testing.assert_frame_equal(mobpred.read(once, context="kind"), once)


def test_context_is_numbers_or_labels(read):
    rows = stays().assign(mood=[1, None, 2.5, 3], sky=["sun", "rain", None, "sun"])
    for found in (read(rows, context=["mood", "sky"]), mobpred.read(rows, context=["mood", "sky"])):
        np.testing.assert_array_equal(found["mood"], rows["mood"], strict=True)
        assert found["sky"].astype("str").equals(rows["sky"])
    with pytest.raises(mobpred.MobpredError, match=r"no column `wind`.*mood, sky"):
        read(rows, context="wind")
    with pytest.raises(mobpred.MobpredError, match="`wind`"):
        mobpred.read(INPUTS / "same" / "track.gpx", context="wind")


def test_a_person_keeps_it_all_through_a_store_and_take(tmp_path):
    rows = pd.concat([stays("a"), stays("d")]).assign(mood=0.5, sky=["sun", None] * 4)
    rows.to_csv(tmp_path / "stays.csv", index=False)
    settings, notes = ReadSettings(context=["mood", "sky"]), Notes()
    tables = stream_tables(find_inputs(tmp_path / "stays.csv"), settings, notes)
    write_store(tables, notes, 8, tmp_path / "store")
    stored = [p for shard in range(8) for p in people_in(load_tables([tmp_path / "store"], shard))]
    assert len(stored) == 2
    for person in [*stored, *read_people(rows, None, settings, Notes())]:
        assert pd.factorize(person.location)[0].tolist() == [0, 1, 0, 2]
        part = person.take(slice(1, 3))
        assert (part.lat.tolist(), len(part.location)) == ([2, 1], 2)
        assert (part.end_us - part.time_us).tolist() == [3_600_000_000] * 2
        assert part.context["mood"].tolist() == [0.5, 0.5]
        missing, sun = part.context["sky"]
        assert (missing, part.context_labels["sky"][sun], sun.dtype) == (-1, "sun", np.int32)
