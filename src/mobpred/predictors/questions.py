"""Puts the kinds of evidence together: the places on offer at each step, and their features."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from mobpred.predictors.choice import Choices, Learner
from mobpred.predictors.evidence import (
    columns,
    contexts,
    distances,
    exploring,
    motion,
    resolution,
    visits,
)
from mobpred.predictors.evidence._votes import distinct
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.protocol import Evidence, Options, joined, keys_of
from mobpred.predictors.task import Task
from mobpred.predictors.weights import Weights
from mobpred.symbols.codes import changes, lagged, run_ages
from mobpred.symbols.spaces import Cells

STEP_OPTIONS, VISIT_OPTIONS, CROWD_OPTIONS = 10, 26, 8
STEPS_AT_ONCE = 1024  # their features then fit the processor's cache
FLICKERS_WEIGHED = 500  # after these, plain counts foresee flicker about as well
STEADY_STEPS = 4  # a change of cell by a few metres is news after these, and otherwise flicker
STEPS_BETWEEN_LOOKS = 64  # during a stay, where it will lead changes slowly
# By group of evidence, how far one person's weights may lie from the shared ones, as a variance.
SPREADS = {"cycles": 1, "motion": 0.1, "durations": 0.03}
SPREADS |= dict.fromkeys(["base", "contexts", "distances", "columns"], 0.1)
OTHER_SPREAD = 0.01
# The shared weights for visits suit most people, but would mislead on a bus or a courier.
VISIT_SCALES, CELL_SCALES, SYMBOL_SCALES = (0.3, 3), (0.5,), (2.5,)


def stay_ages(task: Task) -> np.ndarray:
    """By item, how many steps ago the person last moved. In the long run, flicker is no move."""

    def find() -> np.ndarray:
        moves = changes(task.codes)
        if isinstance(task.space, Cells):
            is_flicker = moves & ~motion.has_moved(task)
            moves &= ~is_flicker | (np.cumsum(is_flicker) <= FLICKERS_WEIGHED)
        return run_ages(np.cumsum(moves)).astype(np.intc)

    return task.once("stay ages", find)


class Questions:
    def __init__(
        self, task: Task, crowd: Crowd | None = None, without: Collection[str] = ()
    ) -> None:
        """`without` names groups of evidence to leave out."""
        self.task, self.without = task, without
        self.has_cells = isinstance(task.space, Cells)
        # Those that come first have the first say in what is on offer.
        kinds: list[Evidence] = [motion.opinions] * (self.has_cells and "motion" not in without)
        kinds += [contexts.opinions, resolution.opinions if self.has_cells else visits.opinions]
        if task.are_visits:
            kinds.append(exploring.opinions)
        if task.are_visits and task.lat is not None:
            kinds.append(partial(distances.opinions, others=crowd.places if crowd else None))
        self.kinds, self.count = kinds, VISIT_OPTIONS if task.are_visits else STEP_OPTIONS
        if crowd and "crowd" not in without:
            kinds.append(crowd.opinions)
            self.count += CROWD_OPTIONS
        if task.context:
            kinds.append(columns.opinions)

    @property
    def name(self) -> str:
        """That of the shared weights which suit them."""
        if self.has_cells:
            return "cells"
        rows = "check-ins" if self.task.ends is None else "stays"
        known = "order" if self.task.times is None else self.task.information.known
        return f"{rows if self.task.are_visits else 'symbols'}, {known}"

    def open_steps(self) -> np.ndarray:
        """All but the steps of a stay at which nothing foresees a move. A user's column always may."""
        task = self.task
        if task.are_visits or task.context:
            return np.arange(len(task.codes) - 1)
        ages, is_steady = stay_ages(task), lagged(run_ages(task.codes)) >= STEADY_STEPS - 1
        is_news = changes(task.codes) & (is_steady | (ages == 1))
        is_open = (is_news | (ages % STEPS_BETWEEN_LOOKS == 0))[:-1]
        if not is_open.all():
            is_open |= contexts.alerts(task, ages)
        if motion.opinions in self.kinds:
            is_open |= motion.alerts(task)
        return np.flatnonzero(is_open)

    def answered(
        self, steps: np.ndarray, weights: Weights
    ) -> Iterator[tuple[Choices, np.ndarray, np.ndarray]]:
        """What `at` gives, and the chances of a learner that starts from those weights."""
        learner, scales = None, CELL_SCALES if self.has_cells else SYMBOL_SCALES
        for choices, keys in self.at(steps):
            if learner is None:
                start = [weights[self.name].get(name, 0) for name in choices.names]
                groups = (name.partition(":")[0] for name in choices.names)
                spreads = np.array([SPREADS.get(group, OTHER_SPREAD) for group in groups])
                learner = Learner(start, spreads, VISIT_SCALES if self.task.are_visits else scales)
            yield choices, keys, learner.chances(choices)

    def at(self, steps: np.ndarray) -> Iterator[tuple[Choices, np.ndarray]]:
        """A piece at a time, the choices at those steps, and the keys on offer."""
        task, keys = self.task, keys_of(self.task)
        pieces = np.split(steps, range(STEPS_AT_ONCE, len(steps), STEPS_AT_ONCE))
        known, first = np.unique(keys[:-1], return_index=True)
        streams = (evidence(task, pieces) for evidence in self.kinds)
        for own, *opinions in zip(pieces, *streams, strict=True):
            proposed = np.hstack(
                [each.proposals for each in opinions if each.proposals is not None]
            )
            barred = np.full(len(own), -1) if task.may_repeat else keys[task.codes[own]]
            offered = distinct(proposed, barred, self.count)
            codes = first[np.searchsorted(known, offered).clip(None, len(known) - 1)]
            is_seen = (keys[codes] == offered) & (task.first_items[codes] <= own[:, None])
            options = Options(offered, np.where(is_seen, codes, -1))
            features = {
                name: values for each in opinions for name, values in each.features(options).items()
            }
            names, values = joined(features, offered.shape)
            if self.without:
                values[:, :, [name.startswith(tuple(self.without)) for name in names]] = 0
            yield Choices.among(offered, keys[task.codes[own + 1]], names, values), offered
