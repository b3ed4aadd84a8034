"""Numbers and lists in words, for figures and sentences alike."""

import math
from collections.abc import Iterable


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


def joined(words: Iterable[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
