"""Evidence on where a move will lead: where earlier moves led, from places and at times like these."""

import numpy as np

from mobpred.core.clock import Clock
from mobpred.predictors.choice import UNKNOWN, Choices
from mobpred.predictors.evidence import _moves
from mobpred.symbols.codes import changes


def destination_choices(
    codes: np.ndarray, clock: Clock | None, steps: np.ndarray, until: np.ndarray
) -> tuple[Choices, np.ndarray]:
    """If the person moves after each of `steps`, where to? Also gives the places on offer.

    `until` gives, for each, the later item that shows the choice, if the person has just moved there.
    """
    is_start = changes(codes)
    day, minute = clock or (np.zeros_like(codes), np.zeros_like(codes))
    left_at = np.maximum(np.flatnonzero(is_start) - 1, 0)
    run = (np.cumsum(is_start, dtype=np.int32) - 1)[steps]
    places, evidence = _moves.gather(
        codes[is_start],
        day[left_at],
        minute[left_at],
        (1440 * day + minute)[is_start],
        run,
        day[steps],
        minute[steps],
    )
    names = _moves.NAMES
    if clock is None:
        evidence, names = evidence[:, :, _moves.UNTIMED], [names[at] for at in _moves.UNTIMED]
    count = evidence.shape[2]
    features = np.ones((*places.shape, 2 * count + 1), np.float32)
    features[:, :, :count] = np.log(1 + 3 * evidence)
    features[:, :, count:-1] = evidence / (np.einsum("ijk->ik", evidence)[:, None] + 1)
    names = [*(f"{name}, {form}" for form in ("count", "share") for name in names), "constant"]
    choices = Choices.among(places, codes[until], tuple(names), features)
    choices.chosen[~is_start[until]] = UNKNOWN
    return choices, places
