"""An invented life in full: its true visits, and where the person is at any moment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mobpred.symbols.earth import distances_m, unit_vectors
from mobpred.synthetic.cohort import DAY_MINUTES, WORK, Routine, degrees, times_of

APART_M = 150
SHOPS, ERRAND_SHARE = 8, 0.3
SHORT_STAY_MINUTES = 18, 45
LONGEST_WAIT_MINUTES = 6
LONGEST_WALK_M = 1200


@dataclass(frozen=True)
class Life:
    """Positions are complex numbers: metres east, and metres north."""

    days: int
    place: np.ndarray  # of each visit
    position_m: np.ndarray
    arrive_minute: np.ndarray
    leave_minute: np.ndarray
    knot_minute: np.ndarray  # the path runs straight from knot to knot
    knot_m: np.ndarray

    def at(self, minute: np.ndarray) -> np.ndarray:
        return np.interp(minute, self.knot_minute, self.knot_m)

    def last_visit(self, minute: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.arrive_minute, minute, "right") - 1

    def is_staying(self, minute: np.ndarray) -> np.ndarray:
        return minute < self.leave_minute[self.last_visit(minute)]

    def diary(self) -> pd.DataFrame:
        """The true visits, as stays that name their places."""
        lat, lon = degrees(self.position_m)
        time, end = (times_of(m).to_pandas() for m in (self.arrive_minute, self.leave_minute))
        return pd.DataFrame(
            {"time": time, "end": end, "lat": lat, "lon": lon, "location": self.place}
        )

    def f1(self, found: pd.DataFrame) -> float:
        """A found visit is right if it overlaps a true one within 100 m, which it alone may match."""
        from scipy.sparse import csgraph, csr_array

        pairs = found.merge(self.diary(), "cross", suffixes=("", "_true"))
        ends = (unit_vectors(pairs[f"lat{n}"], pairs[f"lon{n}"]) for n in ("", "_true"))
        is_right = (pairs["time"] <= pairs["end_true"]) & (pairs["time_true"] <= pairs["end"])
        is_right &= distances_m(*ends) <= 100
        links = csr_array(is_right.to_numpy().reshape(len(found), len(self.place)))
        right = np.count_nonzero(csgraph.maximum_bipartite_matching(links) >= 0)
        return 2 * right / (len(found) + len(self.place))


def invented_life(seed: int, days: int = 42) -> Life:
    """The demo's routine in a town of some size, with errands, short stays, walks, rides and waits."""
    rng = np.random.default_rng([seed, days])
    plan = Routine(rng).diary(days)
    errands = np.flatnonzero(rng.random(len(plan.place) - 1) < ERRAND_SHARE) + 1
    shop = np.minimum(rng.geometric(0.25, len(errands)), SHOPS) - 1
    shops_m = plan.position_m[0] + 1000 * scatter(SHOPS, rng)
    place = np.insert(plan.place.astype(int), errands, int(plan.place.max()) + 1 + shop)
    position_m = np.insert(plan.position_m, errands, shops_m[shop]) * rng.uniform(0.25, 1)
    planned_minute = np.insert(plan.leave_minute, errands, 0)
    for each in np.unique(place):
        is_here = place == each
        while (abs(position_m[place < each] - position_m[is_here][0]) < APART_M).any():
            position_m[is_here] += complex(*rng.normal(0, APART_M, 2))
    arrive, leave, knots = [0.0], [], []
    for at, here in enumerate(position_m):
        is_short = place[at] > WORK and rng.random() < 0.4
        least = arrive[-1] + rng.uniform(*SHORT_STAY_MINUTES)
        leave.append(least if is_short else max(least, planned_minute[at]))
        knots += [(arrive[-1], here), (leave[-1], here)]
        if at + 1 < len(place):
            *on_the_way, (minute, _) = _trip(leave[-1], here, position_m[at + 1], rng)
            knots += on_the_way
            arrive.append(minute)
    knot_minute, knot_m = map(np.array, zip(*knots, strict=True))
    kept = np.array(arrive) < days * DAY_MINUTES - SHORT_STAY_MINUTES[0]
    ends = np.minimum(leave, days * DAY_MINUTES)
    arrivals = np.array(arrive)[kept]
    return Life(days, place[kept], position_m[kept], arrivals, ends[kept], knot_minute, knot_m)


def scatter(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(size=count) + 1j * rng.normal(size=count)


def _trip(
    minute: float, start_m: complex, end_m: complex, rng: np.random.Generator
) -> list[tuple[float, complex]]:
    """Round one corner, perhaps with a wait there. A ride starts and ends with a few steps."""
    way_m = end_m - start_m
    corner_m = start_m + way_m * complex(rng.uniform(0.3, 0.7), rng.uniform(-0.3, 0.3))
    walking = rng.uniform(70, 95)
    pace = walking if abs(way_m) < LONGEST_WALK_M else rng.uniform(250, 650)
    on, off = (m + (corner_m - m) / abs(corner_m - m) * 40 for m in (start_m, end_m))
    wait = rng.uniform(0, LONGEST_WAIT_MINUTES) * (rng.random() < 0.4)
    legs = [40 / walking, abs(corner_m - on) / pace, wait, abs(off - corner_m) / pace, 40 / walking]
    return list(zip(minute + np.cumsum(legs), [on, corner_m, corner_m, off, end_m], strict=True))
