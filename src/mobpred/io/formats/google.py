"""Google's JSON exports, told apart by content, and the oldest of them: Records.json."""

import re
from collections.abc import Iterator

import msgspec
import numpy as np
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.io.google.monthly import TimelineObject, as_month, as_segments
from mobpred.io.google.timeline import Segment, timeline_fixes
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.screen import screen
from mobpred.io.text import Text
from mobpred.io.values.labels import parse_labels
from mobpred.io.values.positions import from_e7
from mobpred.io.values.times import MISSING, TimeParser, as_time

SUFFIXES = (".json",)
MAX_WHOLE_BYTES = 2 << 30  # for documents that cannot be read a piece at a time
RECORDS_START = re.compile(rb'\s*\{\s*"locations"\s*:\s*\[')
RECORDS_OR_SEGMENTS = (
    "It is not a Google export or GeoJSON. Save other JSON as CSV, with the columns user, time, lat "
    "and lon."
)
ON_THE_PHONE = (
    "it holds no location history: since 2024 Google keeps that on the phone and not in Takeout, so "
    "export the Timeline there. On Android, see Settings, Location, Location services, Timeline; on "
    "an iPhone, the settings of Google Maps."
)


class Record(msgspec.Struct, rename="camel", gc=False):
    latitude_e7: float | None = None
    longitude_e7: float | None = None
    timestamp: str | float | None = None
    timestamp_ms: float | None = None
    accuracy: float | None = None
    device_tag: float | None = None


class Export(msgspec.Struct, rename="camel"):
    locations: list[Record] | None = None
    semantic_segments: list[Segment] | None = None
    timeline_objects: list[TimelineObject] | None = None
    # All that is left in a Takeout once the history has moved to the phone.
    timeline_edits: msgspec.Raw = msgspec.Raw()
    device_settings: msgspec.Raw = msgspec.Raw()


def recognise(files: list[InputFile]) -> list[InputFile]:
    found = [file._replace(bytes_per_fix=150) for file in files if file.suffix in SUFFIXES]
    paths = {file.name: file.path for file in found}
    return [as_month(file, paths) or file for file in found]


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    if file.sidecars:
        raise NotATraceError("it only sums up the raw fixes beside it, which are read instead.")
    return read_export(Text(file.path), file.owner, settings, notes)


def read_export(text: Text, owner: str, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    times = TimeParser(notes, settings.timezone, date_order=settings.date_order)
    for export in _documents(text):
        if isinstance(export, Export) and export.locations is not None:
            notes.recognise("Google Records.json")
            columns = _record_fixes(export.locations, times)
        else:
            columns = timeline_fixes(_segments(export, notes), times, notes)
        columns = {"user": repeated(owner, len(columns["time"])), **columns}
        yield screen(columns, notes, settings.max_accuracy_m)


def _segments(export: Export | list[Segment], notes: Notes) -> list[Segment]:
    if isinstance(export, list):
        name, segments = "Timeline, iOS", export
    elif export.timeline_objects is not None:
        name, segments = "Semantic Location History", as_segments(export.timeline_objects)
    elif export.timeline_edits or export.device_settings:
        raise NotATraceError(ON_THE_PHONE)
    else:
        name, segments = "Timeline, Android", export.semantic_segments or []
    if not any(segment.start_time for segment in segments):
        raise NotATraceError(f"no `locations` and no timeline segments. {RECORDS_OR_SEGMENTS}")
    notes.recognise(f"Google {name}")
    return segments


def _documents(text: Text) -> Iterator[Export | list[Segment]]:
    """Records.json as many short documents, so that memory stays small. Any other file whole.

    ijson could stream it, but takes 2.5 times as long in benchmarks/readers.py.
    """
    pending, next_try = bytearray(), 0
    for block in text.blocks():
        pending += block
        if len(pending) > MAX_WHOLE_BYTES:
            raise MobpredError(f"a Timeline export may have at most {MAX_WHOLE_BYTES:,} bytes.")
        if len(pending) < next_try or not RECORDS_START.match(pending):
            continue
        # Cut before the last record. A cut anywhere else gives no valid JSON, and is put off.
        start = pending.rfind(b"{", 0, max(pending.rfind(b'"latitudeE7"'), 0))
        start = pending.rfind(b",", 0, start) + 1
        try:
            export = _decode(pending[: max(start - 1, 0)] + b"]}")
        except MobpredError:
            next_try = 2 * len(pending)
        else:
            yield export
            pending, next_try = bytearray(b'{"locations":[') + pending[start:], 0
    yield _decode(pending)


def _decode(text: bytearray) -> Export | list[Segment]:
    try:
        return msgspec.json.decode(text, type=Export | list[Segment], strict=False)
    except msgspec.ValidationError as error:
        raise NotATraceError(f"{error}. {RECORDS_OR_SEGMENTS}") from None
    except msgspec.DecodeError as error:
        if "truncated" in str(error):
            raise NotATraceError("the JSON is cut short.") from None
        raise NotATraceError(
            f"it is not one JSON document: {error}. {RECORDS_OR_SEGMENTS}"
        ) from None
    except RecursionError:
        raise MobpredError("the JSON is nested too deeply.") from None


def _record_fixes(records: list[Record], times: TimeParser) -> dict:
    stamps = [record.timestamp and str(record.timestamp) for record in records]
    found = times.columns(pa.array([stamp or None for stamp in stamps], pa.string()))
    millis = np.array([record.timestamp_ms for record in records], float)
    return found | {
        "time": np.where(found["time"] == MISSING, as_time(millis * 1000), found["time"]),
        "lat": from_e7([record.latitude_e7 for record in records]),
        "lon": from_e7([record.longitude_e7 for record in records]),
        "accuracy": np.array([record.accuracy for record in records], float),
        "device": parse_labels(pa.array([record.device_tag for record in records], pa.float64())),
    }
