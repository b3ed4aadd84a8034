"""The store between reading and analysis: a zip of Arrow pieces, in one folder per shard."""

import hashlib
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from mobpred.core.atomic import whole
from mobpred.core.notes import Notes
from mobpred.core.rows import CONTEXT
from mobpred.io.people import joined
from mobpred.io.screen import form_of
from mobpred.io.values.arrays import as_numbers, as_numpy
from mobpred.io.values.context import spellings
from mobpred.io.values.labels import label_array

BUFFER_ROWS = 500_000
SPELLINGS = "spellings.json"


def write_store(tables: Iterable[pa.Table], notes: Notes, shards: int, path: Path) -> None:
    """One pass, with a bounded buffer. `notes` is stored last, once the tables have filled it."""
    examples: dict[str, set[str]] = defaultdict(set)
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as store:
        for number, table in enumerate(_buffered(tables)):
            for name in (name for name in table.column_names if name.startswith(CONTEXT)):
                examples[name].update(spellings(table[name].chunk(0).dictionary))
            for shard, piece in _by_shard(table, shards):
                with (
                    store.open(f"{shard}/{number}", "w", force_zip64=True) as member,
                    pa.ipc.new_stream(member, piece.schema) as writer,
                ):
                    writer.write_table(piece)
        store.writestr(SPELLINGS, json.dumps({name: sorted(examples[name]) for name in examples}))
        store.writestr("notes.json", notes.to_json())


def load_tables(stores: Sequence[Path], shard: int) -> Iterator[pa.Table]:
    """Columns of `context` also list other shards' spellings, so that all shards type them alike."""
    examples: dict[str, list[str]] = defaultdict(list)
    for path in stores:
        with zipfile.ZipFile(path) as store:
            for name, labels in json.loads(store.read(SPELLINGS)).items():
                examples[name] += labels
    for piece in _pieces(stores, shard):
        for name in examples.keys() & set(piece.column_names):
            own, others = piece[name].chunk(0), pa.array(examples.pop(name), pa.string())
            wider = label_array(as_numbers(own), pa.concat_arrays([own.dictionary, others]))
            piece = piece.set_column(piece.column_names.index(name), name, wider)
        yield piece


def _pieces(stores: Iterable[Path], shard: int) -> Iterator[pa.Table]:
    for path in stores:
        with zipfile.ZipFile(path) as store:
            for name in store.namelist():
                if name.startswith(f"{shard}/"):
                    yield pa.ipc.open_stream(store.read(name)).read_all()


def stored_notes(path: Path) -> bytes:
    with zipfile.ZipFile(path) as store:
        return store.read("notes.json")


def _buffered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger tables, each with one form of rows."""
    waiting: dict[str, list[pa.Table]] = {}
    rows = 0
    for table in filter(len, tables):
        waiting.setdefault(form_of(table), []).append(table)
        rows += len(table)
        if rows >= BUFFER_ROWS:
            yield from map(joined, waiting.values())
            waiting, rows = {}, 0
    yield from map(joined, waiting.values())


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


def shard_of(user: str, shards: int) -> int:
    """The same on every machine and in every run."""
    return int.from_bytes(hashlib.sha256(user.encode()).digest()[:8]) % shards
