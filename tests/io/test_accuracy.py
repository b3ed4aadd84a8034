import numpy as np
from numpy.testing import assert_array_equal

import mobpred
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.finding import find_inputs
from mobpred.io.people import people_in
from mobpred.io.stream import stream_tables
from mobpred.pipeline.stores import load_tables, write_store


def test_stated_accuracy_reaches_each_person_by_every_route(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "1.csv").write_text(
        "user,time,lat,lon,accuracy\na,2024-03-04 08:00,50,8,12.5\na,2024-03-04 09:00,50,8,\n"
        "a,2024-03-04 10:00,50,8,3000\na,2024-03-04 11:00,50,8,-1\n"
    )
    (folder / "2.csv").write_text(
        "user,time,lat,lon\na,2024-03-04 12:00,50,8\nb,2024-03-04 08:00,50,8\n"
    )
    loose, notes = ReadSettings.parse({"max_accuracy_m": None}), Notes()
    write_store(stream_tables(find_inputs(folder, False), loose, notes), notes, 1, tmp_path / "s")
    frame = mobpred.read(folder, max_accuracy_m=None)
    for a, b in (
        read_people(folder, None, loose, Notes()),
        people_in(load_tables([tmp_path / "s"], 0)),
        read_people(frame, None, ReadSettings(), Notes()),
    ):
        assert_array_equal(a.accuracy_m, [12.5, np.nan, 3000, np.nan, np.nan])
        assert_array_equal(a.take(np.array([2, 0])).accuracy_m, [3000, 12.5])
        assert b.accuracy_m is None
