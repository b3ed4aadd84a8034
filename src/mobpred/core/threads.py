"""Work on as many threads as Arrow may use."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")


def all_in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For a few large items, which all start at once."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(function, items))


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. It works only a little ahead, to keep memory small, and does the first item alone."""
    items, threads = iter(items), pa.cpu_count()
    for first in items:
        yield function(first)
        break
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
