"""Kinds of device, each of which records an invented life in its own way."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from mobpred.synthetic.cohort import DAY_MINUTES, degrees, times_of
from mobpred.synthetic.lives import Life, scatter

STATED_PER_NOISE = 1.6  # a stated accuracy is a radius that holds most fixes


class Fixes(NamedTuple):
    minute: np.ndarray
    position_m: np.ndarray
    accuracy_m: np.ndarray | None = None


Recorder = Callable[[Life, Generator], Fixes]


class Device(NamedTuple):
    description: str
    record: Recorder
    is_held_out: bool
    misses_visits: bool  # whole visits can pass with no fix, and no sign of them


DEVICES: dict[str, Device] = {}


def recorded(life: Life, device: str, seed: int = 0) -> pd.DataFrame:
    minute, position_m, accuracy_m = DEVICES[device].record(life, np.random.default_rng(seed))
    lat, lon = degrees(position_m)
    stated = {} if accuracy_m is None else {"accuracy": accuracy_m}
    fixes = pd.DataFrame({"time": times_of(minute).to_pandas(), "lat": lat, "lon": lon, **stated})
    return fixes[minute < life.days * DAY_MINUTES].drop_duplicates("time", ignore_index=True)


def with_losses(fixes: pd.DataFrame, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Any people's fixes, whole and after losses that have nothing to do with their movement."""
    rng = np.random.default_rng(seed)
    block = fixes.groupby(["user", fixes["time"].dt.floor("4h")]).ngroup().to_numpy()
    draws = rng.random(len(fixes))
    return {
        "none": fixes,
        "30% at random": fixes[draws > 0.3],
        "50% at random": fixes[draws > 0.5],
        "40% in outages of four hours": fixes[rng.random(block.max() + 1)[block] > 0.4],
    }


def _device(held_out: bool = False, misses_visits: bool = False) -> Callable[[Recorder], Recorder]:
    def register(record: Recorder) -> Recorder:
        DEVICES[record.__name__] = Device(str(record.__doc__), record, held_out, misses_visits)
        return record

    return register


def _every(minutes: float, life: Life, rng: Generator) -> np.ndarray:
    ticks = np.arange(rng.uniform(0, minutes), life.days * DAY_MINUTES, minutes)
    return ticks + rng.uniform(0, minutes / 50, len(ticks))


def _seen(
    life: Life, minute: np.ndarray, rng: Generator, noise_m: float | np.ndarray = 8
) -> np.ndarray:
    return life.at(minute) + noise_m * scatter(len(minute), rng)


def _plain(life: Life, minute: np.ndarray, rng: Generator) -> Fixes:
    return Fixes(minute, _seen(life, minute, rng))


def _is_night(minute: np.ndarray) -> np.ndarray:
    return (minute + 60) % DAY_MINUTES < 8 * 60


@_device()
def dense(life: Life, rng: Generator) -> Fixes:
    """Every 30 s"""
    return _plain(life, _every(0.5, life, rng), rng)


@_device()
def ten_minutes(life: Life, rng: Generator) -> Fixes:
    """Every 10 minutes"""
    return _plain(life, _every(10, life, rng), rng)


@_device()
def half_lost(life: Life, rng: Generator) -> Fixes:
    """Every 5 minutes, with half lost at random"""
    minute = _every(5, life, rng)
    return _plain(life, minute[rng.random(len(minute)) < 0.5], rng)


@_device()
def indoor_scatter(life: Life, rng: Generator) -> Fixes:
    """Every 3 minutes, with 40 m of noise indoors, which it states"""
    minute = _every(3, life, rng)
    noise_m = np.where(life.is_staying(minute), 40, 8)
    return Fixes(minute, _seen(life, minute, rng, noise_m), STATED_PER_NOISE * noise_m)


@_device()
def late_waker(life: Life, rng: Generator) -> Fixes:
    """Only on trips and for 3 minutes after, waking 100 to 450 m late"""
    minute = _every(0.5, life, rng)
    visit, fence_m = life.last_visit(minute), rng.uniform(100, 450, len(life.place))
    is_outside = abs(life.at(minute) - life.position_m[visit]) > fence_m[visit]
    return _plain(life, minute[is_outside | (minute < life.arrive_minute[visit] + 3)], rng)


@_device()
def coarse_first(life: Life, rng: Generator) -> Fixes:
    """Four fixes every 10 minutes, of which the first is 350 m off and says so"""
    minute = (_every(10, life, rng)[:, None] + np.arange(4) / 12).ravel()
    noise_m = np.resize([250, 8, 8, 8], len(minute))
    return Fixes(minute, _seen(life, minute, rng, noise_m), STATED_PER_NOISE * noise_m)


@_device()
def heartbeat(life: Life, rng: Generator) -> Fixes:
    """Every 30 s on trips, and otherwise every two hours"""
    minute = _every(0.5, life, rng)
    return _plain(life, np.union1d(minute[~life.is_staying(minute)], _every(120, life, rng)), rng)


@_device(misses_visits=True)
def pings(life: Life, rng: Generator) -> Fixes:
    """Short bursts at random, about every 25 minutes"""
    bursts = rng.uniform(0, life.days * DAY_MINUTES, life.days * DAY_MINUTES // 25)
    minute = np.repeat(bursts, rng.integers(1, 5, len(bursts)))
    return _plain(life, np.sort(minute + rng.uniform(0, 1, len(minute))), rng)


@_device()
def drift(life: Life, rng: Generator) -> Fixes:
    """Every minute, drifting slowly by 30 m indoors"""
    minute = _every(1, life, rng)
    fading = np.exp(-np.arange(120) / 20)
    drift_m = np.convolve(scatter(len(minute), rng), 30 * fading / np.linalg.norm(fading), "same")
    return Fixes(minute, _seen(life, minute, rng, 4) + drift_m * life.is_staying(minute))


@_device()
def spikes(life: Life, rng: Generator) -> Fixes:
    """Every 2 minutes, with 4% wild fixes, and jumps to another town for half an hour"""
    minute = _every(2, life, rng)
    position_m = _seen(life, minute, rng, np.where(rng.random(len(minute)) < 0.04, 600, 8))
    for start in rng.integers(len(minute), size=life.days // 3):
        position_m[start : start + 15] = 90_000
    return Fixes(minute, position_m)


@_device()
def slow_nights(life: Life, rng: Generator) -> Fixes:
    """Every minute by day, and every hour by night"""
    fast, slow = _every(1, life, rng), _every(60, life, rng)
    return _plain(life, np.union1d(fast[~_is_night(fast)], slow[_is_night(slow)]), rng)


@_device(misses_visits=True)
def outages(life: Life, rng: Generator) -> Fixes:
    """Every 2 minutes, with 30% lost in outages of four hours"""
    minute = _every(2, life, rng)
    is_on = rng.random(life.days * 6 + 1) > 0.3
    return _plain(life, minute[is_on[(minute // 240).astype(int)]], rng)


@_device(held_out=True)
def outdoor_logger(life: Life, rng: Generator) -> Fixes:
    """Every 10 s outdoors only, after a cold start of up to two minutes"""
    minute = _every(1 / 6, life, rng)
    ready_minute = life.leave_minute + rng.uniform(0.3, 2, len(life.place))
    return _plain(life, minute[minute > ready_minute[life.last_visit(minute)]], rng)


@_device(held_out=True)
def distance_filter(life: Life, rng: Generator) -> Fixes:
    """Only once it is 75 m from its last fix"""
    minute = _every(0.1, life, rng)
    minute = minute[~life.is_staying(minute - 0.1)]
    position_m, kept = _seen(life, minute, rng), [0]
    for at in range(len(minute)):
        if abs(position_m[at] - position_m[kept[-1]]) > 75:
            kept.append(at)
    return Fixes(minute[kept], position_m[kept])


@_device(held_out=True)
def wifi_and_towers(life: Life, rng: Generator) -> Fixes:
    """Every 5 minutes, at one of three routers indoors, and 15% at a mast that states 900 m"""
    minute = _every(5, life, rng)
    router = 3 * life.place[life.last_visit(minute)] + rng.integers(3, size=len(minute))
    router_m = life.at(minute) + 18 * scatter(router.max() + 1, rng)[router]
    position_m = np.where(life.is_staying(minute), router_m, _seen(life, minute, rng))
    is_mast = rng.random(len(minute)) < 0.15
    position_m[is_mast] = np.round(position_m[is_mast] / 1200) * 1200
    return Fixes(minute, position_m, np.where(is_mast, 900, 30))


@_device(held_out=True)
def rounded(life: Life, rng: Generator) -> Fixes:
    """Every 4 minutes, rounded to a thousandth of a degree"""
    minute = _every(4, life, rng)
    return Fixes(minute, np.round(_seen(life, minute, rng) / 111.2) * 111.2)


@_device(held_out=True)
def overconfident(life: Life, rng: Generator) -> Fixes:
    """Every 5 minutes, with 5 to 45 m of noise by place, and always stating 5 m"""
    minute = _every(5, life, rng)
    indoor_m = rng.uniform(5, 45, life.place.max() + 1)[life.place[life.last_visit(minute)]]
    noise_m = np.where(life.is_staying(minute), indoor_m, 8)
    return Fixes(minute, _seen(life, minute, rng, noise_m), np.full(len(minute), 5))


@_device(held_out=True)
def duty_cycle(life: Life, rng: Generator) -> Fixes:
    """Every 10 s for one minute in ten, and switched off at night"""
    minute = (_every(10, life, rng)[:, None] + np.arange(6) / 6).ravel()
    return _plain(life, minute[~_is_night(minute)], rng)


@_device(held_out=True)
def underground(life: Life, rng: Generator) -> Fixes:
    """Every minute, but never on a ride"""
    minute = _every(1, life, rng)
    return _plain(life, minute[abs(life.at(minute + 0.1) - life.at(minute)) < 15], rng)


@_device(held_out=True, misses_visits=True)
def hourly(life: Life, rng: Generator) -> Fixes:
    """Every hour, with a fifth lost"""
    minute = _every(60, life, rng)
    return _plain(life, minute[rng.random(len(minute)) < 0.8], rng)
