"""Says which of the user's models failed, and where."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mobpred.core.errors import MobpredError
from mobpred.predictors.task import Task


@contextmanager
def blamed(name: str, doing: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, MobpredError) else f"{type(error).__name__}: {error}"
        raise MobpredError(
            f"The model {name} failed {doing}: {cause}{_line_of(error)}{advice}"
        ) from error


def _line_of(error: Exception) -> str:
    """The last line of the user's own code that ran."""
    ours = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[2]))
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        each
        for each in frames
        if Path(each.filename).is_absolute() and not each.filename.startswith(ours)
    ]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


def at_step(task: Task, target: int) -> str:
    return f"for user {task.user} at step {target}"
