"""What the evaluator needs of a model, whoever wrote it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
        raise MobpredError(f"The model {name} failed {doing}: {cause}{advice}") from error


def at_step(cases: Cases, step: int) -> str:
    return f"for user {cases.user} at step {step + 1}"
