"""GPX 1.0 and 1.1: the points of tracks, one trajectory per segment."""

from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.io.file_errors import not_xml
from mobpred.io.protocol import InputFile, by_suffix, file_by_file
from mobpred.io.screen import screen
from mobpred.io.text import Text
from mobpred.io.values.labels import parse_labels
from mobpred.io.values.positions import parse_degrees
from mobpred.io.values.times import TimeParser

SUFFIXES = (".gpx",)
MAX_DEPTH = 64
recognise = by_suffix(SUFFIXES, bytes_per_fix=100)


class _Collector:
    def __init__(self, name: str) -> None:
        self.lat: list[str | None] = []
        self.lon: list[str | None] = []
        self.time: list[str] = []
        self.segment: list[str] = []
        self.name, self.segments, self.segment_name, self.other_points = name, 0, name, 0
        self.open: list[str] = []
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.StartDoctypeDeclHandler = self.refuse_doctype

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "trkpt":
            self.lat.append(attributes.get("lat"))
            self.lon.append(attributes.get("lon"))
            self.time.append("")
            self.segment.append(self.segment_name)
        elif tag == "time" and self.open[-1:] == ["trkpt"]:
            self.parser.CharacterDataHandler = self.add_time
        elif tag == "trkseg":
            self.segments += 1
            self.segment_name = f"{self.name}#{self.segments}"
        elif tag in ("rtept", "wpt"):
            self.other_points += 1
        self.open.append(tag)
        if len(self.open) > MAX_DEPTH:
            raise MobpredError(f"the XML is nested more than {MAX_DEPTH} levels deep.")

    def end(self, _: str) -> None:
        if self.open.pop() == "time":
            self.parser.CharacterDataHandler = None

    def add_time(self, text: str) -> None:
        self.time[-1] += text

    def refuse_doctype(self, *_: object) -> NoReturn:
        raise MobpredError(
            "it has a DOCTYPE, which GPX does not use, and whose entities can be a bomb."
        )


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    points = _Collector(file.name)
    try:
        for number, block in enumerate(Text(file.path).blocks()):
            points.parser.Parse(block if number else block.lstrip())
        points.parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise not_xml(error) from None
    if not any(points.time):
        raise NotATraceError(
            "it has no track points with times. A planned route or a waypoint is no trace."
        )
    notes.recognise("GPX track points")
    if points.other_points:
        notes.assume("GPX routes and waypoints are not fixes")
    times = TimeParser(notes, "UTC", date_order=settings.date_order)  # as the schema of GPX says
    columns = {
        "user": repeated(file.owner, len(points.time)),
        **times.columns(pa.array(points.time)),
        "lat": parse_degrees(pa.array(points.lat, pa.string())),
        "lon": parse_degrees(pa.array(points.lon, pa.string())),
        "trajectory": parse_labels(pa.array(points.segment)),
    }
    yield screen(columns, notes)
