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
from mobpred.io.protocol import InputFile, by_suffix, file_by_file
from mobpred.io.screen import screen
from mobpred.io.text import Text
from mobpred.io.values.timeline import Segment, timeline_fixes
from mobpred.io.values.times import MISSING, TimeParser

SUFFIXES = (".json",)
MAX_WHOLE_BYTES = 2 << 30  # for documents that cannot be read a piece at a time
RECORDS_START = re.compile(rb'\s*\{\s*"locations"\s*:\s*\[')
RECORDS_OR_SEGMENTS = "It is not a Google Records.json or Timeline export."
recognise = by_suffix(SUFFIXES, bytes_per_fix=150)


class Record(msgspec.Struct, rename="camel", gc=False):
    latitude_e7: float | None = None
    longitude_e7: float | None = None
    timestamp: str | float | None = None
    timestamp_ms: float | None = None


class Export(msgspec.Struct, rename="camel"):
    locations: list[Record] | None = None
    semantic_segments: list[Segment] | None = None


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    times = TimeParser(notes, settings.timezone, date_order=settings.date_order)
    for export in _documents(Text(file.path)):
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
        yield screen({"user": repeated(file.owner, len(columns["time"])), **columns}, notes)


def _documents(text: Text) -> Iterator[Export | list[Segment]]:
    """Records.json as many short documents, so that memory stays small. Any other file whole.

    ijson could stream it, but takes as long as `json.load`, which the goal is to beat twice over.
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
        is_other = re.search(rb'"(locations|startTime)"', text) is None
        raise (NotATraceError if is_other else MobpredError)(
            f"{error}. {RECORDS_OR_SEGMENTS}"
        ) from None
    except msgspec.DecodeError as error:
        raise MobpredError(f"the JSON is broken or cut short: {error}.") from None
    except RecursionError:
        raise MobpredError("the JSON is nested too deeply.") from None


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
