"""What a model is, whoever wrote it, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

import numpy as np

from mobpred.core.errors import MobpredError
from mobpred.predictors.task import TASKS, Task
from mobpred.symbols.spaces import NOWHERE, Places, Space


class Ranking(NamedTuple):
    """A row for each guess: the likeliest places, best first, and their probabilities.

    With a `space`, the places are keys, and can be anywhere: it knows those that the person has not
    visited. Without one they are the person's own codes, and a code that has not appeared yet names
    nothing. NOWHERE fills a row up.
    """

    places: np.ndarray
    chances: np.ndarray  # NaN if the model's scores are not probabilities
    space: Space | None = None

    def at(self, rows: np.ndarray) -> "Ranking":
        return Ranking(self.places.take(rows, 0), self.chances.take(rows, 0), self.space)

    def in_keys(self, task: Task, steps: np.ndarray) -> "Ranking":
        """`steps` are those at which the rows were guessed."""
        if self.space:
            return self
        keys = np.append(cast(Space, task.space).keys, NOWHERE)
        codes = np.where(task.has_seen(self.places, steps[:, None]), self.places, -1)
        return Ranking(keys[codes], self.chances, task.space)

    def centres(self, task: Task, items: np.ndarray) -> np.ndarray:
        """The latitudes and longitudes of keys, as far as each row's item has shown them. Else NaN."""
        found, own = np.array(cast(Space, self.space).centres(self.places)), task.space
        if isinstance(own, Places):
            codes = own.codes_of(self.places)
            is_own = task.has_seen(codes, items[:, None])
            return np.where(is_own, [own.lat[codes], own.lon[codes]], found)
        return found


class Model(Protocol):
    @property
    def remembers(self) -> bool:
        """Whether one call can change the next. It is then asked case by case, in time order."""

    def fit(self, tasks: Sequence[Task]) -> "Model":
        """The model to use after seeing everyone's training items. It is called only with a split."""

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        """A row for each target item, from the items up to `task.last_known(targets)` alone.

        `targets` are among the task's own. `top` is how many places are wanted. It may give more, or
        have fewer.
        """


@dataclass(frozen=True, eq=False)
class Predictor:
    """A built-in model. One that learns from other people overrides `fit`."""

    name: str
    description: str
    rank_steps: Callable[[Task, int], Ranking]  # row i ranks item i + 1
    analysis: str = "best"  # the one that scores it: `baselines`, `regression` or `best`
    tasks: tuple[str, ...] = TASKS  # those on which it does
    features: tuple[str, ...] = ()  # those that it needs
    needs_cells: bool = False
    remembers = False

    def lacks(self, task: Task) -> list[str]:
        has_cells = task.lat is not None and not task.are_visits
        missing = sorted([name for name in self.features if name not in task.features])
        return missing + ["time steps with positions"] * (self.needs_cells and not has_cells)

    def fit(self, tasks: Sequence[Task]) -> "Predictor":
        return self

    def rank(self, task: Task, targets: np.ndarray, top: int) -> Ranking:
        if missing := self.lacks(task):
            advice = "The regressions predict the next place, and some need positions or `events`."
            raise MobpredError(
                f"The model {self.name} needs {', '.join(missing)}, which user {task.user} lacks. "
                + (advice if self.features else 'It is for `task="next_cell"`.')
            )
        return self.rank_steps(task, top).at(task.last_known(targets))


def ranked(places: np.ndarray, chances: np.ndarray, top: int) -> Ranking:
    """The `top` likeliest of each row's places. On a tie, the one that is listed first wins."""
    order = np.argsort(-chances, axis=1, kind="stable")[:, :top]
    return Ranking(np.take_along_axis(places, order, 1), np.take_along_axis(chances, order, 1))


def only(guesses: np.ndarray, top: int = 1) -> Ranking:
    """The ranking of a model that is sure of one place at each step."""
    return Ranking(guesses[:, None], np.ones((len(guesses), 1)))


def without(ranking: Ranking, is_void: np.ndarray, top: int) -> Ranking:
    """The first `top` of the other places, in their order."""
    kept = np.argsort(is_void, axis=1, kind="stable")[:, :top]
    places, chances = np.where(is_void, -1, ranking.places), np.where(is_void, 0, ranking.chances)
    places, chances = np.take_along_axis(places, kept, 1), np.take_along_axis(chances, kept, 1)
    return Ranking(places, chances, ranking.space)


def stacked(parts: Sequence[Ranking]) -> Ranking:
    """One after another, filled up to the same width."""
    shape = sum(len(part.places) for part in parts), max(part.places.shape[1] for part in parts)
    whole, start = Ranking(np.full(shape, NOWHERE), np.zeros(shape), parts[0].space), 0
    for places, chances, _ in parts:
        at = slice(start, start := start + len(places)), slice(places.shape[1])
        whole.places[at], whole.chances[at] = places, chances
    return whole
