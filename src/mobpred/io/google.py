"""Google's JSON exports, told apart by content, and the oldest of them: Records.json."""

import re
from collections.abc import Iterator
from itertools import chain

import msgspec
import numpy as np
import pyarrow as pa

from mobpred.errors import MobpredError, NotATraceError
from mobpred.io._nesting import Nesting
from mobpred.io.schema import Notes, repeated
from mobpred.io.screen import screen
from mobpred.io.text import utf8_blocks
from mobpred.io.timeline import Segment, timeline_fixes
from mobpred.io.times import MISSING, TimeParser
from mobpred.settings import ReadSettings

MAX_DEPTH = 64
MAX_WHOLE_BYTES = 2 << 30  # for documents that cannot be read a piece at a time
RECORDS_START = re.compile(rb'\s*\{\s*"locations"\s*:\s*\[')
RECORDS_OR_SEGMENTS = "It is not a Google Records.json or Timeline export."


class Record(msgspec.Struct, rename="camel", gc=False):
    latitude_e7: float | None = None
    longitude_e7: float | None = None
    timestamp: str | float | None = None
    timestamp_ms: float | None = None


class Export(msgspec.Struct, rename="camel"):
    locations: list[Record] | None = None
    semantic_segments: list[Segment] | None = None


def read_json(path: str, owner: str, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    times = TimeParser(notes, settings.timezone, date_order=settings.date_order)
    for export in _documents(path):
        if isinstance(export, Export) and export.locations is not None:
            notes.recognise("Google Records.json")
            columns = _record_fixes(export.locations, times)
        else:
            segments = export if isinstance(export, list) else export.semantic_segments
            if not any(segment.start_time for segment in segments or []):
                raise NotATraceError(
                    f"no `locations` and no timeline segments. {RECORDS_OR_SEGMENTS}"
                )
            notes.recognise(f"Google Timeline, {'iOS' if isinstance(export, list) else 'Android'}")
            columns = timeline_fixes(segments or [], times, notes)
        yield screen({"user": repeated(owner, len(columns["time"])), **columns}, notes)


def _documents(path: str) -> Iterator[Export | list[Segment]]:
    """Records.json as many short documents, so that memory stays small. Any other file whole."""
    blocks = utf8_blocks(path)
    first = next(blocks, b"")
    is_records = RECORDS_START.match(first)
    nesting, pending, is_continued = Nesting(), bytearray(), False
    for block in chain([first], blocks):
        end = nesting.scan(block)
        if nesting.deepest > MAX_DEPTH:
            raise MobpredError(f"the JSON is nested more than {MAX_DEPTH} levels deep.")
        if is_records and end:
            yield _decode(b"".join([pending, memoryview(block)[:end], b"]}"]), is_continued)
            # The empty record stands before the comma that the rest starts with.
            pending, block, is_continued = bytearray(b'{"locations":[{}'), block[end:], True
        pending += block
        if len(pending) > MAX_WHOLE_BYTES:
            raise MobpredError(f"a Timeline export may have at most {MAX_WHOLE_BYTES:,} bytes.")
    yield _decode(pending, is_continued)


def _decode(text: bytes | bytearray, is_continued: bool) -> Export | list[Segment]:
    try:
        export = msgspec.json.decode(text, type=Export | list[Segment], strict=False)
    except msgspec.ValidationError as error:
        is_other = re.search(rb'"(locations|startTime)"', text) is None
        raise (NotATraceError if is_other else MobpredError)(
            f"{error}. {RECORDS_OR_SEGMENTS}"
        ) from None
    except msgspec.DecodeError as error:
        raise MobpredError(f"the JSON is broken or cut short: {error}.") from None
    if is_continued and isinstance(export, Export) and export.locations:
        del export.locations[0]
    return export


def _record_fixes(records: list[Record], times: TimeParser) -> dict[str, np.ndarray]:
    lat = np.array([record.latitude_e7 for record in records], float)
    lon = np.array([record.longitude_e7 for record in records], float)
    # Some exports write negative degrees as unsigned 32-bit numbers.
    lat, lon = (np.where(e7 >= 2**31, e7 - 2**32, e7) / 1e7 for e7 in (lat, lon))
    stamps = [record.timestamp and str(record.timestamp) for record in records]
    time = times.parse(pa.array([stamp or None for stamp in stamps], pa.string()))
    millis = np.array([record.timestamp_ms for record in records], float)
    older = np.where(np.abs(millis) < 1e15, millis * 1000, MISSING).astype(np.int64)
    return {"time": np.where(time == MISSING, older, time), "lat": lat, "lon": lon}
