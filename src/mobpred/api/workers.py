"""Cores and progress for the library.

The processes are spawned, as a fork of a notebook could hang on the threads of whatever it has run.
"""

import sys
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import TypeVar

from mobpred.core.errors import MobpredError
from mobpred.predictors.protocol import Model
from mobpred.predictors.task import Task

People = TypeVar("People", bound=Sized)
Result = TypeVar("Result")
QUIET_SECONDS, BATCHES_PER_CORE = 2, 8


@dataclass(frozen=True)
class Workers:
    cores: int = 1
    progress: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.cores, Integral) or self.cores < 1:
            raise MobpredError(f"`cores` cannot be {self.cores!r}: give a whole number from 1 up.")

    def map(self, work: Callable[[People], Result], batches: Sequence[People]) -> list[Result]:
        """The result of each batch of people, in order."""
        from joblib import Parallel, delayed
        from tqdm import tqdm

        is_watched = "ipykernel" in sys.modules or sys.stderr.isatty()
        spread = Parallel(
            min(self.cores, len(batches)),
            "loky",
            return_as="generator",
            batch_size=1,
            max_nbytes=None,
        )
        found = []
        with tqdm(
            total=sum(map(len, batches)),
            unit=" people",
            delay=0 if self.progress else QUIET_SECONDS,
            disable=not (is_watched if self.progress is None else self.progress),
        ) as bar:
            for result, batch in zip(spread(map(delayed(work), batches)), batches, strict=True):
                found.append(result)
                bar.update(len(batch))
        return found

    def asking(
        self, model: Model, tasks: Sequence[Task], ask: Callable[[Sequence[Task]], Result]
    ) -> list[Result]:
        """A model that remembers is asked about everyone at once, as one person could change the next."""
        count = 1 if model.remembers else min(len(tasks), BATCHES_PER_CORE * self.cores)
        ends = [len(tasks) * number // count for number in range(count + 1)]
        return self.map(ask, [tasks[start:end] for start, end in pairwise(ends)])
