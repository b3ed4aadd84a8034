"""An invented cohort: homes, work, weekly routine, exploration, travel, GPS noise and gaps."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.core.atomic import whole
from mobpred.core.person import EVENT_KINDS
from mobpred.core.rows import LABEL, TIME, repeated
from mobpred.core.units import MINUTE_US, SECOND_US
from mobpred.symbols.earth import RADIUS_M

TOWN_LAT, TOWN_LON = 1.35, 103.82  # near the equator, in a zone with no daylight saving
FIRST_MONDAY_US = (
    int(datetime(2024, 1, 1, tzinfo=ZoneInfo("Asia/Singapore")).timestamp()) * SECOND_US
)
DAY_MINUTES = 1440
TRAVEL_M_PER_MINUTE = 350
HOME, WORK = 0, 1


class Diary(NamedTuple):
    """One row per stay."""

    place: np.ndarray
    position_m: np.ndarray
    arrive_minute: np.ndarray
    leave_minute: np.ndarray


def demo_cohort(
    people: int = 3, days: int = 98, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Invented people, with a fix every 5 minutes. Pass ``synthetic=True`` when you analyse them.

    Parameters
    ----------
    people, days
        The size of the cohort.
    seed
        The same seed gives the same people.

    Returns
    -------
    fixes, events : pandas.DataFrame
        As `read` and `read_events` give them.
    """
    fixes, events = (
        pa.concat_tables(tables).to_pandas().astype({"user": "str"})
        for tables in zip(*invented_people(people, days, seed), strict=True)
    )
    return fixes, events


def write_cohort(people: int, days: int, seed: int, fixes_path: Path, events_path: Path) -> None:
    """The cohort as two Parquet files, written one person at a time."""
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        paths = [stack.enter_context(whole(path)) for path in (fixes_path, events_path)]
        writers: list[ParquetWriter] = []
        for tables in invented_people(people, days, seed):
            writers = writers or [
                stack.enter_context(ParquetWriter(path, table.schema))
                for path, table in zip(paths, tables, strict=True)
            ]
            for writer, table in zip(writers, tables, strict=True):
                writer.write_table(table)


def invented_people(
    people: int, days: int, seed: int, interval_minutes: int = 5
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Each person's fixes and events. A person does not depend on how many others there are."""
    for number in range(people):
        rng = np.random.default_rng([seed, number])
        user, diary = f"synthetic-{number + 1:02}", Routine(rng).diary(days)
        fixes = _fixes(user, diary, days, interval_minutes, rng)
        yield fixes, _events(user, diary, rng)


class Routine:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.places = [complex(*rng.normal(0, spread_m, 2)) for spread_m in (3000, 1500)]
        self.exploring = rng.uniform(0.02, 0.3)
        self.work_minute = rng.uniform(7, 9.5) * 60
        self.outings = [self._new_place() for _ in range(4)]
        self.habit_on = dict(zip(rng.permutation(7)[:3].tolist(), self.outings, strict=False))
        self.stays = [[HOME, -60.0, 0.0]]  # place, arrival, departure

    def diary(self, days: int) -> Diary:
        rng = self.rng
        for day in range(days):
            midnight, is_weekend = day * DAY_MINUTES, day % 7 >= 5
            if not is_weekend and rng.random() < 0.9:
                self._go(WORK, midnight + rng.normal(self.work_minute, 20), 60)
                if rng.random() < 0.3:
                    self._go(self._outing(), midnight + rng.normal(12 * 60, 20), 50)
                    self._go(WORK, 0, 60)
                free_from = midnight + rng.normal(self.work_minute + 8.5 * 60, 30)
            else:
                free_from = midnight + rng.normal(12 * 60, 90)
            if day % 7 in self.habit_on and rng.random() < 0.8:
                self._go(self.habit_on[day % 7], free_from, 90)
            while (
                rng.random() < (0.55 if is_weekend else 0.3) and self.stays[-1][2] < midnight + 1260
            ):
                self._go(self._outing(), free_from, rng.uniform(45, 150))
            if rng.random() < self.exploring / (
                2 if is_weekend else 8
            ):  # a trip: new places in a row
                away_m = rng.lognormal(9.5, 0.7) * np.exp(2j * np.pi * rng.random())
                for _ in range(rng.geometric(0.35)):
                    self._go(self._new_place(away_m), free_from, rng.uniform(45, 150))
            self._go(HOME, free_from, 60)
        self.stays[-1][2] = max(self.stays[-1][2], days * DAY_MINUTES)
        place, arrive, leave = np.array(self.stays).T
        return Diary(place, np.array(self.places)[place.astype(int)], arrive, leave)

    def _go(self, place: int, earliest_minute: float, stay_minutes: float) -> None:
        here = self.stays[-1]
        if place != here[0]:
            here[2] = max(here[2], earliest_minute)
            distance_m = abs(self.places[place] - self.places[int(here[0])])
            arrival = here[2] + 3 + distance_m / TRAVEL_M_PER_MINUTE
            self.stays.append([place, arrival, arrival + stay_minutes])

    def _outing(self) -> int:
        """A new place, or a known one in proportion to earlier visits."""
        is_new = self.rng.random() < self.exploring
        place = self._new_place() if is_new else self.outings[self.rng.integers(len(self.outings))]
        self.outings.append(place)
        return place

    def _new_place(self, away_m: complex = 0) -> int:
        self.places.append(
            self.places[self.rng.integers(2)] + away_m + complex(*self.rng.normal(0, 1500, 2))
        )
        return len(self.places) - 1


def _fixes(user: str, diary: Diary, days: int, interval: int, rng: np.random.Generator) -> pa.Table:
    minute = np.arange(0, days * DAY_MINUTES, interval) + 0.5
    gap_starts = np.sort(rng.uniform(0, days * DAY_MINUTES, days // 3))
    trajectory = np.searchsorted(gap_starts, minute)  # the logger restarts after each long gap
    gap_ends = np.append(0, gap_starts + rng.exponential(90, len(gap_starts)))
    is_logged = (minute > gap_ends[trajectory]) & (rng.random(len(minute)) > 0.015)
    minute, trajectory = minute[is_logged], trajectory[is_logged]
    minute = minute + rng.uniform(0, 0.2, len(minute))
    knots = np.column_stack([diary.arrive_minute, diary.leave_minute]).ravel()
    position_m = np.interp(minute, knots, np.repeat(diary.position_m, 2))
    error_m = np.where(rng.random(len(minute)) < 0.02, 40, 5) * rng.normal(size=(2, len(minute)))
    names = np.arange(len(gap_ends)).astype(str)
    lat, lon = degrees(position_m + error_m[1] + 1j * error_m[0])
    return pa.table(
        {
            "user": repeated(user, len(minute)),
            "time": times_of(minute),
            "lat": lat,
            "lon": lon,
            "trajectory": pa.DictionaryArray.from_arrays(trajectory.astype(np.int32), names),
        }
    )


def _events(user: str, diary: Diary, rng: np.random.Generator) -> pa.Table:
    """Calls and SMS at random, more SMS on the way to an outing, and devices seen at each place."""
    stay = np.repeat(np.arange(len(diary.place)), rng.poisson(8, len(diary.place)))
    seen_minute = rng.uniform(diary.arrive_minute[stay], diary.leave_minute[stay])
    device = diary.place[stay].astype(int) * 10 + rng.integers(10, size=len(stay))
    heading_out = diary.arrive_minute[(diary.place > WORK) & (rng.random(len(diary.place)) < 0.5)]
    chatter = rng.uniform(0, diary.leave_minute[-1], 3 * len(diary.place))
    talk_minute = np.concatenate([chatter, heading_out - rng.uniform(0, 20, len(heading_out))])
    talk_kind = np.concatenate([rng.integers(4, size=len(chatter)), np.full(len(heading_out), 3)])
    kind = np.concatenate([talk_kind, np.full(len(stay), EVENT_KINDS.index("bluetooth"))])
    peer = np.concatenate([rng.integers(8, size=len(talk_kind)), device])
    columns = {
        "user": repeated(user, len(kind)),
        "time": times_of(np.concatenate([talk_minute, seen_minute])),
        "kind": pa.array(np.array(EVENT_KINDS)[kind]).cast(LABEL),
        "peer": pa.array(peer.astype(str)).cast(LABEL),
    }
    return pa.table(columns).sort_by("time")


def degrees(position_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    north, east = np.degrees(np.array([position_m.imag, position_m.real]) / RADIUS_M)
    return (TOWN_LAT + north).round(6), (TOWN_LON + east).round(6)


def times_of(minute: np.ndarray) -> pa.Array:
    return pa.array(
        FIRST_MONDAY_US + (minute * MINUTE_US).astype(np.int64) // SECOND_US * SECOND_US, TIME
    )
