import numpy as np
import pandas as pd

from mobpred.io.tables.yjmob import INVENTED
from mobpred.symbols.cells import ORIGIN, grid_cells


def test_each_cell_is_the_centre_of_one_of_ours_and_day_0_is_a_sunday(read, noted):
    x, y = np.mgrid[1:201, 1:201].reshape(2, -1)
    day, slot = np.divmod(np.arange(len(x)), 48)
    rows = pd.DataFrame({"uid": 0, "d": day, "t": slot, "x": x, "y": y})
    fixes = read(pd.concat([rows, rows[:1].assign(x=999, y=999)]))
    for nudge in (-0.00224, 0.00224):  # 249 m
        cells = grid_cells(fixes["lat"].to_numpy() + nudge, fixes["lon"].to_numpy() + nudge, 500)
        assert (cells == (y + ORIGIN << 32) + x + ORIGIN).all()
    assert fixes["time"][49].strftime("%A %H:%M") == "Monday 00:30"
    assert INVENTED in noted(fixes, "assumed") and sum(noted(fixes, "dropped").values()) == 1
