"""What the evaluator needs of a model, whoever wrote it."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from mobpred.core.errors import MobpredError
from mobpred.evaluation.cases import Answers, Cases


class Model(Protocol):
    name: str

    def fit(self, training: Sequence[Cases]) -> None:
        """Called once if there is a split, with everyone's training items."""

    def answers(self, everyone: Sequence[Cases]) -> Iterator[Answers]: ...


@contextmanager
def blamed(name: str, doing: str, advice: str = "") -> Iterator[None]:
    """Say which model failed, and where."""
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


def at_step(cases: Cases, step: int) -> str:
    return f"for user {cases.user} at step {step + 1}"
