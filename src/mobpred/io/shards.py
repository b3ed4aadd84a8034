"""The store between reading and analysis: a zip of Arrow pieces, in one folder per shard."""

import json
import zipfile
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from mobpred.io.atomic import whole
from mobpred.io.files import shard_of
from mobpred.io.people import Person, by_person, joined, split_people
from mobpred.io.schema import Notes, is_events
from mobpred.io.values import as_numpy

BUFFER_ROWS = 500_000


def write_store(tables: Iterable[pa.Table], notes: Notes, shards: int, path: str) -> None:
    """One pass, with a bounded buffer. `notes` is stored last, once the tables have filled it."""
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as store:
        for number, table in enumerate(_buffered(tables)):
            kind = "events" if is_events(table) else "fixes"
            for shard, piece in _by_shard(table, shards):
                with (
                    store.open(f"{shard}/{kind}/{number}", "w", force_zip64=True) as member,
                    pa.ipc.new_stream(member, piece.schema) as writer,
                ):
                    writer.write_table(piece)
        store.writestr("notes.json", json.dumps(notes.rows()))


def load_people(stores: Iterable[str], shard: int, with_events: bool) -> Iterator[Person]:
    stores = list(stores)
    fixes = _load(stores, f"{shard}/fixes/")
    events = _load(stores, f"{shard}/events/") if with_events else None
    return iter([]) if fixes is None else split_people(fixes, events)


def load_notes(stores: Iterable[str]) -> Notes:
    notes = Notes()
    for path in stores:
        with zipfile.ZipFile(path) as store:
            for row in json.loads(store.read("notes.json")):
                notes.counts[row["kind"], row["note"]] += row["count"]
    return notes


def _load(stores: list[str], folder: str) -> pa.Table | None:
    pieces = []
    for path in stores:
        with zipfile.ZipFile(path) as store:
            names = [name for name in store.namelist() if name.startswith(folder)]
            pieces += [pa.ipc.open_stream(store.read(name)).read_all() for name in names]
    return by_person(pieces) if pieces else None


def _buffered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger tables, of fixes and of events."""
    waiting: dict[bool, list[pa.Table]] = {False: [], True: []}
    rows = 0
    for table in filter(len, tables):
        waiting[is_events(table)].append(table)
        rows += len(table)
        if rows >= BUFFER_ROWS:
            yield from (joined(group) for group in waiting.values() if group)
            waiting, rows = {False: [], True: []}, 0
    yield from (joined(group) for group in waiting.values() if group)


def _by_shard(table: pa.Table, shards: int) -> Iterator[tuple[int, pa.Table]]:
    user = table["user"].chunk(0)
    shard = np.array([shard_of(name, shards) for name in user.dictionary.to_pylist()], np.int16)
    if (shard == shard[0]).all():
        yield int(shard[0]), table
        return
    shard = shard[as_numpy(user.indices)]
    counts, order = np.bincount(shard), np.argsort(shard, kind="stable")
    for number, rows in enumerate(np.split(order, np.cumsum(counts)[:-1])):
        if len(rows):
            piece = table.take(rows)
            yield (
                number,
                pa.table([_compact(c.chunk(0)) for c in piece.columns], piece.column_names),
            )


def _compact(column: pa.Array) -> pa.Array:
    """Without the labels that only other shards use."""
    if not pa.types.is_dictionary(column.type):
        return column
    used = column.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(used.indices, column.dictionary.take(used.dictionary))
