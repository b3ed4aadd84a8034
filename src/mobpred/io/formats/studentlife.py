"""StudentLife's files of positions, calls, SMS and Bluetooth, in a folder or in the archive."""

import io
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.rows import repeated
from mobpred.core.settings import ReadSettings
from mobpred.io.file_errors import reading
from mobpred.io.protocol import InputFile, by_suffix
from mobpred.io.screen import require_mostly_usable, screen
from mobpred.io.values.arrays import as_numpy
from mobpred.io.values.labels import parse_labels
from mobpred.io.values.numbers import parse_numbers
from mobpred.io.values.positions import parse_degrees
from mobpred.io.values.times import TimeParser

SUFFIXES = (".bz2",)
BYTES_PER_FIX = 600  # most of the bytes are events
MEMBER = re.compile(
    r"(?:^|/)((?:sensing/gps|sensing/bluetooth|call_log|sms)/[a-z_]+_(u\d\d)\.csv)$"
)
# Folder: the columns of the time, the peer and Android's type (1 received, 2 sent), and the stream.
LOGS = {
    "call_log": ("CALLS_date", "CALLS_number", "CALLS_type", "call"),
    "sms": ("MESSAGES_date", "MESSAGES_address", "MESSAGES_type", "sms"),
}


def recognise(files: list[InputFile]) -> list[InputFile]:
    """In the unpacked data set, all files but those of the four streams are companions."""
    if not any(f.name.removeprefix("dataset/").startswith("sensing/gps/gps_u") for f in files):
        return by_suffix(SUFFIXES, bytes_per_fix=400, names_people=True)(files)
    return [
        file._replace(name=found[1], owner=found[2], bytes_per_fix=BYTES_PER_FIX)
        if (found := MEMBER.match(file.name.removeprefix("dataset/")))
        else file._replace(is_companion=True)
        for file in files
    ]


def read(files: list[InputFile], settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    for file in files:
        with reading(file.path, file.name, notes, file.may_skip) as own:
            if file.suffix in SUFFIXES:
                # All or nothing, as a broken archive among other files is skipped.
                yield from list(_read_archive(file.path, settings.users, own))
            else:
                yield from _read_file(Path(file.path).read_bytes(), file.name, file.owner, own)


def _read_file(content: bytes, name: str, owner: str, notes: Notes) -> Iterator[pa.Table]:
    """Fixes or events, by the file's folder. Many logs have only polling rows, and give nothing."""
    folder = name.rpartition("/")[0]
    notes.recognise(f"StudentLife {folder}")
    try:
        # The rows of positions end in a comma, which shifts every column unless index_col=False.
        rows = pd.read_csv(io.BytesIO(content), index_col=False, dtype="str")
        if folder == "sensing/gps":
            time = rows["time"]
            columns = {
                "lat": parse_degrees(pa.array(rows["latitude"])),
                "lon": parse_degrees(pa.array(rows["longitude"])),
            }
            if "accuracy" in rows:
                columns["accuracy"] = as_numpy(parse_numbers(pa.array(rows["accuracy"])))
        else:
            events = _events(rows, folder, notes)
            if events.empty:
                return
            time = events["time"]
            columns = {role: parse_labels(pa.array(events[role])) for role in ("kind", "peer")}
    except KeyError as error:
        raise MobpredError(f"no column {error}.") from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeDecodeError) as error:
        raise NotATraceError(f"the file is empty or broken. {error}") from None
    micros = TimeParser(notes).parse(pa.array(time))
    # No fix is dropped for its accuracy, as none was for the published reference values.
    table = screen({"user": repeated(owner, len(time)), "time": micros, **columns}, notes)
    if folder == "sensing/gps":
        require_mostly_usable(notes)
    yield table


def _read_archive(path: str, users: list[str] | None, notes: Notes) -> Iterator[pa.Table]:
    is_studentlife = False
    with tarfile.open(path, "r:bz2") as archive:
        for member in archive:
            if member.isfile() and (found := MEMBER.search(member.name)):
                is_studentlife = True
                if (users is None or found[2] in users) and (stream := archive.extractfile(member)):
                    content = stream.read()
                    with reading(member.name, found[1], notes, may_skip=True) as own:
                        yield from _read_file(content, found[1], found[2], own)
    if not is_studentlife:
        raise NotATraceError(
            "this archive has no StudentLife files. Unpack it, and give the folder."
        )


def _events(rows: pd.DataFrame, folder: str, notes: Notes) -> pd.DataFrame:
    if folder == "sensing/bluetooth":
        events = pd.DataFrame({"time": rows["time"], "kind": "bluetooth", "peer": rows["MAC"]})
    else:
        time, peer, direction, stream = LOGS[folder]
        logged = rows.reindex(columns=[time, peer, direction]).dropna(subset=time)
        notes.drop_events("polling row with no call or SMS", len(rows) - len(logged))
        kind = logged[direction].map({"1": f"{stream}_received", "2": f"{stream}_sent"})
        notes.drop_events(
            "call or SMS neither received nor sent, as a missed call", kind.isna().sum()
        )
        events = pd.DataFrame({"time": logged[time], "kind": kind, "peer": logged[peer]})
        events = events.dropna(subset="kind")
    notes.drop_events("repeated event", events.duplicated().sum())
    return events.drop_duplicates()
