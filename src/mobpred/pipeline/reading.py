"""The job that reads a batch of files, in one pass, into a store that is split by shard."""

from typing import Any

from mobpred.io.files import InputFile
from mobpred.io.schema import Notes
from mobpred.io.shards import write_store
from mobpred.io.stream import stream_tables
from mobpred.settings import ReadSettings


def read_batch(
    files: list[list[Any]], settings: dict[str, Any], may_skip: bool, shards: int, path: str
) -> None:
    notes, inputs = Notes(), [InputFile(*file) for file, *_ in files]
    write_store(
        stream_tables(inputs, ReadSettings.parse(settings), notes, may_skip), notes, shards, path
    )
