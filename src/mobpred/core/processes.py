"""Work on several cores, without starting Python and importing everything once more on each."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Thread
from typing import Any, TypeVar, cast

Result = TypeVar("Result")
_inherited: list[Callable[[], Any]] = []


def collect_garbage_rarely() -> None:
    """For a process of our own. At Python's usual rate, a fifth of importing and drawing goes to it."""
    gc.set_threshold(100_000)


def in_processes(
    tasks: Sequence[Callable[[], Result]], cores: int, meanwhile: Callable[[], Any] | None = None
) -> Iterator[Result]:
    """Each task's result, in order. The workers are forked, which is safe on Linux alone.

    If there are workers, this process calls `meanwhile` before it waits for them.
    """
    if min(cores, len(tasks) + bool(meanwhile)) < 2 or sys.platform != "linux":
        yield from (task() for task in tasks)
        return
    gc.freeze()  # a worker that searched what it inherits for garbage would copy it all
    workers, context = min(cores, len(tasks)), multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, context, _begin, (tasks,)) as pool:
        try:
            results = pool.map(_run, range(len(tasks)))
            if meanwhile:
                meanwhile()
            yield from results
        except BrokenProcessPool:
            raise MemoryError("A job was killed, perhaps for lack of memory.") from None


def _begin(tasks: Sequence[Callable[[], Any]]) -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # each worker has one core, on which a second thread would only spin
    _inherited[:] = tasks
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """If that is killed, a worker would wait for ever, and so would whoever waits for the parent."""
    cast(Any, multiprocessing.parent_process()).join()
    os._exit(1)


def _run(number: int) -> Any:
    return _inherited[number]()
