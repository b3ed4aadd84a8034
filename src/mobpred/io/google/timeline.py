"""The Timeline exports of Android and iOS: paths of points, and visits that are intervals."""

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobpred.core.errors import MobpredError
from mobpred.core.notes import Notes
from mobpred.core.units import MINUTE_US
from mobpred.io.values.arrays import NUMERAL
from mobpred.io.values.positions import parse_points
from mobpred.io.values.times import MISSING, TimeParser, as_time

VISIT_STEP_US = 5 * MINUTE_US
MAX_VISIT_FIXES = 20_000_000  # 190 years of visits


class PathPoint(msgspec.Struct, rename="camel", gc=False):
    point: str | None = None
    time: str | None = None  # Android
    duration_minutes_offset_from_start_time: float | None = None  # iOS
    accuracy_meters: float | None = None  # the monthly files


class Location(msgspec.Struct, rename="camel", gc=False):
    lat_lng: str | None = None


class Candidate(msgspec.Struct, rename="camel", gc=False):
    place_location: str | Location | None = None  # text on iOS


class Visit(msgspec.Struct, rename="camel", gc=False):
    top_candidate: Candidate = msgspec.field(default_factory=Candidate)
    hierarchy_level: int = 0


class Segment(msgspec.Struct, rename="camel", gc=False):
    start_time: str | None = None
    end_time: str | None = None
    timeline_path: list[PathPoint] = []
    visit: Visit | None = None
    start_time_timezone_utc_offset_minutes: float | None = None


Fixes = dict[str, np.ndarray]
Visits = list[tuple[Segment, Visit]]


def timeline_fixes(segments: list[Segment], times: TimeParser, notes: Notes) -> Fixes:
    """Path points, except where a visit replaces them. Of nested visits, the top level counts."""
    notes.assume("a Timeline's fixes are its paths and visits, not its activities or raw signals")
    layers: dict[int, Visits] = {}
    for segment in segments:
        if segment.visit:
            layers.setdefault(segment.visit.hierarchy_level, []).append((segment, segment.visit))
    starts = times.columns(_text([segment.start_time for segment in segments]))
    fixes = _path_fixes(segments, starts["time"], times)
    for level in sorted(layers, reverse=True):
        fixes = _with_visits(fixes, layers[level], times, notes)
    # Android writes every time in the phone's present zone, and the local offset beside it.
    offset = np.array([each.start_time_timezone_utc_offset_minutes for each in segments], float)
    offset = starts.get("offset", offset) if np.isnan(offset).all() else offset
    known = pd.Series(offset, starts["time"]).dropna().groupby(level=0).last()
    return fixes | {"offset": known.reindex(fixes["time"], method="ffill").to_numpy(np.float32)}


def _path_fixes(segments: list[Segment], starts: np.ndarray, times: TimeParser) -> Fixes:
    points = [point for segment in segments for point in segment.timeline_path]
    start = np.repeat(starts, [len(segment.timeline_path) for segment in segments])
    minutes = np.array([point.duration_minutes_offset_from_start_time for point in points], float)
    time = times.parse(_text([point.time for point in points]))
    lat, lon = _positions([point.point for point in points])
    accuracy = np.array([point.accuracy_meters for point in points], float)
    time = np.where(time == MISSING, as_time(start + minutes * MINUTE_US), time)
    return {"time": time, "lat": lat, "lon": lon, "accuracy": accuracy}


def _with_visits(fixes: Fixes, visits: Visits, times: TimeParser, notes: Notes) -> Fixes:
    start = times.parse(_text([segment.start_time for segment, _ in visits]))
    end = times.parse(_text([segment.end_time for segment, _ in visits]))
    places = (visit.top_candidate.place_location for _, visit in visits)
    lat, lon = _positions([at.lat_lng if isinstance(at, Location) else at for at in places])
    is_usable = (start != MISSING) & (end >= start) & (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    is_usable &= (lat != 0) | (lon != 0)
    notes.drop("visit with no usable position or times", int(np.count_nonzero(~is_usable)))
    order = np.flatnonzero(is_usable)[np.argsort(start[is_usable], kind="stable")]
    start, end, lat, lon = start[order], end[order], lat[order], lon[order]

    counts = -((start - end) // VISIT_STEP_US) + 1
    if counts.sum() > MAX_VISIT_FIXES:
        raise MobpredError(
            f"its visits would give over {MAX_VISIT_FIXES:,} fixes: check their times."
        )
    visit = np.repeat(np.arange(len(start)), counts)
    step = np.arange(len(visit)) - (np.cumsum(counts) - counts)[visit]
    time = np.minimum(start[visit] + step * VISIT_STEP_US, end[visit])

    covered_until = np.concatenate([[MISSING], np.maximum.accumulate(end)])
    is_free = fixes["time"] > covered_until[np.searchsorted(start, fixes["time"], "right")]
    is_free |= fixes["time"] == MISSING
    notes.counts["replaced", "Timeline point inside a visit"] += int(np.count_nonzero(~is_free))
    added = {"time": time, "lat": lat[visit], "lon": lon[visit], "accuracy": time * np.nan}
    return {name: np.concatenate([fixes[name][is_free], added[name]]) for name in added}


def _text(values: list[str | None]) -> pa.Array:
    return pa.array(values, pa.string())


def _positions(texts: list[str | None]) -> tuple[np.ndarray, np.ndarray]:
    """From "43.6°, -79.3°" on Android and "geo:43.6,-79.3" on iOS."""
    pattern = rf"(?P<y>{NUMERAL})[^,\d]*,\s*(?P<x>{NUMERAL})"
    return parse_points(pc.extract_regex(_text(texts), pattern))
