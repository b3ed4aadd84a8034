"""Puts the kinds of evidence together: the places on offer at each step, and their features."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from mobpred.predictors.choice import Choices
from mobpred.predictors.evidence import (
    _votes,
    columns,
    contexts,
    distances,
    exploring,
    motion,
    visits,
)
from mobpred.predictors.evidence.crowd import Crowd
from mobpred.predictors.evidence.protocol import Evidence, Options, joined, keys_of
from mobpred.predictors.task import Task
from mobpred.symbols.codes import run_ages
from mobpred.symbols.spaces import Cells

STEP_OPTIONS, VISIT_OPTIONS, CROWD_OPTIONS = 10, 26, 8
STEPS_AT_ONCE = 1024  # their features then fit the processor's cache
STEPS_BETWEEN_LOOKS = 64  # during a stay, where it will lead changes slowly


class Questions:
    def __init__(
        self, task: Task, crowd: Crowd | None = None, without: Collection[str] = ()
    ) -> None:
        """`without` names groups of evidence to leave out."""
        self.task, self.without = task, without
        self.has_cells = isinstance(task.space, Cells)
        # Those that come first have the first say in what is on offer.
        kinds = [motion.EVIDENCE] if self.has_cells and "motion" not in without else []
        kinds += [contexts.EVIDENCE] if self.has_cells else [contexts.EVIDENCE, visits.EVIDENCE]
        if task.are_visits:
            kinds.append(exploring.EVIDENCE)
        if task.are_visits and task.lat is not None:
            kinds.append(distances.evidence(crowd.places if crowd else None))
        self.kinds, self.count = kinds, VISIT_OPTIONS if task.are_visits else STEP_OPTIONS
        if crowd and "crowd" not in without:
            kinds.append(Evidence(crowd.opinions))
            self.count += CROWD_OPTIONS
        if task.context:
            kinds.append(columns.EVIDENCE)

    @property
    def name(self) -> str:
        """That of the shared weights which suit them."""
        if self.has_cells:
            return "cells"
        rows = "check-ins" if self.task.ends is None else "stays"
        known = "order" if self.task.times is None else self.task.information.known
        return f"{rows if self.task.are_visits else 'symbols'}, {known}"

    def open_steps(self) -> np.ndarray:
        """All but the steps of a stay at which no evidence foresees a move."""
        is_open = (run_ages(self.task.codes[:-1]) % STEPS_BETWEEN_LOOKS == 0) | self.task.are_visits
        for evidence in [] if is_open.all() else self.kinds:
            is_open |= evidence.alerts(self.task)
        return np.flatnonzero(is_open)

    def at(self, steps: np.ndarray) -> Iterator[tuple[Choices, np.ndarray]]:
        """A piece at a time, the choices at those steps, and the keys on offer."""
        task, keys = self.task, keys_of(self.task)
        pieces = np.split(steps, range(STEPS_AT_ONCE, len(steps), STEPS_AT_ONCE))
        index = pd.Index(keys[:-1])
        streams = (evidence.opinions(task, pieces) for evidence in self.kinds)
        for own, *opinions in zip(pieces, *streams, strict=True):
            proposed = np.hstack(
                [each.proposals for each in opinions if each.proposals is not None]
            )
            barred = np.full(len(own), -1) if task.may_repeat else keys[task.codes[own]]
            offered = _votes.distinct(proposed, barred, self.count)
            codes = index.get_indexer(offered.ravel()).reshape(offered.shape)
            options = Options(offered, np.where(task.first_items[codes] <= own[:, None], codes, -1))
            features = {
                name: values for each in opinions for name, values in each.features(options).items()
            }
            names, values = joined(features, offered.shape)
            if self.without:
                values[:, :, [name.startswith(tuple(self.without)) for name in names]] = 0
            yield Choices.among(offered, keys[task.codes[own + 1]], names, values), offered
