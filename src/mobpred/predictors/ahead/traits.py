"""The respects in which an earlier item can be like a target, as numbers for `Scan`."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from mobpred.core.clock import Clock
from mobpred.core.units import MINUTE_US
from mobpred.predictors.ahead._scan import Scan
from mobpred.predictors.task import Task
from mobpred.symbols.codes import changes, run_ages
from mobpred.symbols.earth import RADIUS_M

WINDOW_DAYS, MOST_ITEMS = 70, 4000  # that a guess looks back over
LEAD_MINUTES = (45, 90, 180, 360, 720, 1440, 2880)  # the limits of 8 classes, like the next two
GAP_MINUTES = (45, 75, 105, 165, 285, 465, 720)
RANKS = (1, 2, 3, 4, 6, 9, 14)


def _hats(values: np.ndarray, *knots: float) -> list[np.ndarray]:
    return [np.interp(values, knots, peak) for peak in np.eye(len(knots))]


@cache
def bases() -> list[np.ndarray]:
    """By trait, what the logarithm of a factor is linear in. First comes how unlike the two are.

    The traits after the fourth need the times of all the targets.
    """
    lead, state = np.divmod(np.arange(24), 3)
    slots, days, likeness = (np.arange(-47, 48) + 24) % 48 - 24, np.arange(71), np.arange(17)
    (own, other), (a, b) = np.divmod(np.arange(49), 7), np.divmod(np.arange(64), 8)
    lagged = [state != 2, state == 0, *(hat * (state == 2) for hat in _hats(lead, 0, 2, 4, 7))]
    clock = [np.sqrt(abs(slots)), *_hats(slots, -24, -8, -4, -2, -1, 0, 1, 2, 4, 8, 24)]
    age = [np.log1p(days) / 2, *_hats(days, 0, 1, 3, 7, 14, 28, 70)]
    kind = (own >= 5) != (other >= 5)
    week = [kind, kind & (own >= 5), own == other, (own == other) & (own >= 5)]
    alike = [(16 - likeness) / 4, *_hats(likeness, 0, 6, 9, 12, 16)]
    pair = [abs(a - b) / 3, *_hats(a - b, -7, -2, -1, 0, 1, 2, 7)]
    pair += [hat * np.sqrt(abs(a - b)) for hat in _hats(a, 0, 1, 3, 7)]
    edge = [clock[0] / 3, *_hats(abs(slots), 0, 1, 2, 4, 24)]
    parts = [lagged, clock, age, week, alike, *[pair] * 7, edge, edge]
    return [np.column_stack(part).astype("f") for part in parts]


class Questions(NamedTuple):
    """Targets of any number of people, whose codes and items are numbered on from each other."""

    scan: Scan
    truth: np.ndarray
    context: np.ndarray  # what is known of each question, as numbers near 0
    last: np.ndarray  # the item that it is guessed at
    minutes: np.ndarray  # by item
    points_km: np.ndarray  # by code; NaN with no position


def questions(asked: Sequence[tuple[Task, np.ndarray]]) -> Questions:
    parts, items, codes = [], 0, 0
    for task, targets in asked:
        parts.append(_of_person(task, targets, items, codes))
        items, codes = items + len(task.codes), codes + len(task.first_items)
    *scanned, context, points_km = map(np.concatenate, zip(*parts, strict=True))
    (all_codes, minutes), spans = scanned[:2], scanned[4]
    return Questions(
        Scan(*scanned), all_codes[spans[:, 0]], context, spans[:, 2], minutes, points_km
    )


def _of_person(task: Task, targets: np.ndarray, items: int, codes: int) -> tuple[np.ndarray, ...]:
    clock, steps = cast(Clock, task.clock), task.last_known(targets)
    minutes = task.time_us // MINUTE_US
    day, slot = np.maximum.accumulate(clock.day), clock.minute // 30
    lead, has_pattern = minutes[targets] - minutes[steps], task.information.known == "next_arrival"
    # Each trait is a number for every target, and one for every item to take from it.
    own, other = (np.zeros((len(each), len(bases())), "i") for each in (targets, day))
    traits = [
        (3 * np.digitize(lead, LEAD_MINUTES), 0),
        (47 + slot[targets], slot),
        (day[steps], day),
        (7 * clock.weekday[targets], -clock.weekday),
    ]
    days, pattern = np.zeros(len(day), np.uint64), np.zeros((4, len(targets)))
    if has_pattern:
        days, classes, edges = _pattern(minutes, day, slot)
        traits += [(0, 0), *((8 * each[targets], -each) for each in classes)]
        traits += [(47 + each[targets], each) for each in edges]
        pattern = np.array(classes[:4])[:, targets] / 3.5 - 1
    for at, start in enumerate(np.cumsum([0, *map(len, bases())])[: len(traits)]):
        own[:, at], other[:, at] = start + traits[at][0], traits[at][1]
    stride = 1 if has_pattern else max(60 // (task.step_minutes or 60), 1)  # hourly is enough
    first = np.maximum(np.searchsorted(day, day[steps] - WINDOW_DAYS), steps - MOST_ITEMS * stride)
    spans = np.broadcast_arrays(targets + items, first + items, steps + items, stride, len(traits))
    angle = slot[targets] * np.pi / 24
    stayed = minutes[steps] - minutes[steps - run_ages(task.codes)[steps]]
    context = [
        *(np.log(lead.clip(15, 20_000) / 600) / 2, np.exp(-lead / 120), np.log1p(stayed / 30) / 2),
        *(np.sin(angle), np.cos(angle), clock.weekday[targets] >= 5, *pattern),
        *(np.log1p(steps - first) / 2 - 3, has_pattern, 1),
    ]
    points_km = task.points * (RADIUS_M / 1000)
    return (
        *(task.codes + np.intc(codes), minutes, days, other, np.column_stack(spans), own),
        np.column_stack(np.broadcast_arrays(*context)).astype("f"),
        (points_km - points_km[0]).astype("f"),
    )


def _pattern(
    minutes: np.ndarray, day: np.ndarray, slot: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
    """When a device records tells what its owner does: the gaps, the place in the day, its ends."""
    starts, index = np.flatnonzero(changes(day)), np.cumsum(changes(day)) - 1
    days = np.bitwise_or.reduceat(np.uint64(1) << slot.astype(np.uint64), starts)[index]
    rank, left = run_ages(day), run_ages(day[::-1])[::-1]
    at, padded = np.arange(len(day)), np.pad(minutes, 3, constant_values=(-(2**40), 2**40))
    before, after, earlier, later = (abs(padded[at + 3 + by] - minutes) for by in (-1, 1, -3, 3))
    classes = [np.digitize(gap, GAP_MINUTES) for gap in (before, after)]
    classes += [np.digitize(each, RANKS) for each in (rank, left)]
    classes += [np.digitize(gap / 2 - 15, GAP_MINUTES) for gap in (earlier, later)]
    classes += [np.digitize(rank + left, (3, 6, 9, 12, 16, 20, 26))]
    return days, classes, [(slot - slot[at - rank]).clip(0), (slot[at + left] - slot).clip(0)]
