"""Numbers and lists in words, for figures and sentences alike."""

import math
import re
from collections.abc import Iterable

from mobpred.summaries.chance import LEVEL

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
    """An interval's ends in percent, rounded outwards. One that just misses zero gets more decimals."""
    nearest = 100 * max(low, -high)
    decimals = min(1 - math.ceil(math.log10(nearest) + 1e-9), 4) if 0 < nearest < 0.1 else 1
    scale = 10**decimals
    ends = math.floor(round(100 * scale * low, 6)), math.ceil(round(100 * scale * high, 6))
    return f"{ends[0] / scale:.{decimals}f}", f"{ends[1] / scale:.{decimals}f}"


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


def verdict(p: float, comparisons: int = 1, of: str = "That") -> str:
    """`p` already allows for that many comparisons."""
    if math.isnan(p):
        return "There are too few people to tell that from chance."
    said = f"{of} is more than chance would usually give" if p < LEVEL else f"{of} could be chance"
    return f"{said}, allowing for {comparisons:,} comparisons." if comparisons > 1 else f"{said}."


def in_order(users: Iterable[str]) -> list[str]:
    """With 2 before 10."""
    return sorted(users, key=lambda user: re.sub(r"\d+", lambda digits: digits[0].zfill(24), user))


def joined(words: Iterable[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last
