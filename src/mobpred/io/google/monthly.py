"""The monthly files of Semantic Location History, as the segments of the Timeline that followed."""

import re

import msgspec

from mobpred.io.google.timeline import Candidate, PathPoint, Segment, Visit
from mobpred.io.protocol import InputFile
from mobpred.io.values.positions import from_e7

MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
MONTHLY = re.compile(
    r"(?i)(?P<root>|.*?/)(semanti[^/]* [^/]*/)?((?P<year>\d{4})/(?=(?P=year)))?"
    rf"20\d\d_({MONTHS})\.json(\.gz)?"
)
RAW_HISTORY = ("Records.json", "Location History.json")
OWNER = "Semantic Location History"


class Point(msgspec.Struct, rename="camel", gc=False):
    latitude_e7: float | None = None  # a place
    longitude_e7: float | None = None
    lat_e7: float | None = None  # a point on a path
    lng_e7: float | None = None
    timestamp: str | None = None
    timestamp_ms: str | int | None = None  # before 2022
    accuracy_meters: float | None = None

    @property
    def text(self) -> str:
        lat, lon = from_e7([self.latitude_e7 or self.lat_e7, self.longitude_e7 or self.lng_e7])
        return f"{lat:.7f},{lon:.7f}"


class Duration(msgspec.Struct, rename="camel", gc=False):
    start_timestamp: str | None = None
    end_timestamp: str | None = None
    start_timestamp_ms: str | int | None = None
    end_timestamp_ms: str | int | None = None


class RawPath(msgspec.Struct, gc=False):
    points: list[Point] = []


class Episode(msgspec.Struct, rename="camel", gc=False):
    duration: Duration = msgspec.field(default_factory=Duration)
    location: Point = msgspec.field(default_factory=Point)
    start_location: Point | None = None
    end_location: Point | None = None
    simplified_raw_path: RawPath = msgspec.field(default_factory=RawPath)


class TimelineObject(msgspec.Struct, rename="camel", gc=False):
    place_visit: Episode | None = None
    activity_segment: Episode | None = None


def as_month(file: InputFile, paths: dict[str, str]) -> InputFile | None:
    """If it is named like 2023/2023_MAY.json. That matters because months and years are not people.

    Where the same export has the raw fixes, they are given to each month as its sidecar.
    """
    if not (found := MONTHLY.fullmatch(file.name)):
        return None
    root = found["root"]
    raw = tuple(paths[root + name] for name in RAW_HISTORY if root + name in paths)
    return file._replace(owner=file.owner if root else OWNER, bytes_per_fix=60, sidecars=raw)


def as_segments(objects: list[TimelineObject]) -> list[Segment]:
    """Visits, and of journeys the points that have a time: their two ends and their raw path."""
    segments = []
    for each in objects:
        if not (episode := each.place_visit or each.activity_segment):
            continue
        span = episode.duration
        start = _time(span.start_timestamp, span.start_timestamp_ms)
        end = _time(span.end_timestamp, span.end_timestamp_ms)
        if each.place_visit:
            segments.append(Segment(start, end, visit=Visit(Candidate(episode.location.text))))
            continue
        raw = [(p, _time(p.timestamp, p.timestamp_ms)) for p in episode.simplified_raw_path.points]
        timed = [(episode.start_location, start), *raw, (episode.end_location, end)]
        path = [PathPoint(p.text, time, None, p.accuracy_meters) for p, time in timed if p]
        segments.append(Segment(start, end, path))
    return segments


def _time(text: str | None, millis: str | int | None) -> str | None:
    return text or (None if millis is None else str(millis))
