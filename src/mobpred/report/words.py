"""Numbers and lists in words, for figures and sentences alike."""

import math
from collections.abc import Iterable

EFFECT_SIZE = (
    "A difference divided by how much people vary (a standard deviation). By convention, 0.2 is small "
    "and 0.8 is large."
)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def people_text(count: int) -> str:
    return counted(count, "person", "people")


def over_people(count: int) -> str:
    return "for 1 person" if count == 1 else f"on average over {people_text(count)}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def outwards(low: float, high: float) -> tuple[str, str]:
    """An interval's ends in percent, rounded outwards so that it still holds what it held."""
    ends = math.floor(round(1000 * low, 6)), math.ceil(round(1000 * high, 6))
    return f"{ends[0] / 10:.1f}", f"{ends[1] / 10:.1f}"


def interval_text(low: float, high: float, unit: str = "%") -> str:
    return "{} to {}{}".format(*outwards(low, high), unit)


def with_interval(share: float, low: float, high: float) -> str:
    """Empty if there is no share."""
    if math.isnan(share):
        return ""
    return percent(share) + ("" if math.isnan(low) else f" ({interval_text(low, high)})")


def points(difference: float, low: float = math.nan, high: float = math.nan) -> str:
    """A difference between two shares, in percentage points."""
    interval = "" if math.isnan(low) else f" (95% interval {interval_text(low, high, '')})"
    return f"{round(100 * difference, 1) + 0.0:+.1f} points{interval}"


def verdict(low: float, high: float) -> str:
    """By the interval as it is shown."""
    if math.isnan(low):
        return "One person gives no interval."
    low, high = map(float, outwards(low, high))
    return (
        "That could be chance."
        if low <= 0 <= high
        else "That is more than chance would usually give."
    )


def joined(words: Iterable[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
