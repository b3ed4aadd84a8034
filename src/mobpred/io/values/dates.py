"""Calendar dates as people write them, with no guess between day and month."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from dateutil import parser

from mobpred.core.errors import MobpredError

NUMERIC = re.compile(r"(\d{1,4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,4})\.?")
EPOCH = date(1970, 1, 1)


class AmbiguousDatesError(MobpredError):
    """Dates that read as well in two orders."""


def settle_order(texts: Iterable[str]) -> str | None:
    """The order that the dates themselves prove, or None if no order would change them."""
    dates = [found for text in texts if (found := NUMERIC.fullmatch(text)) and len(found[1]) < 3]
    firsts, seconds, thirds = ({int(found[at]) for found in dates} for at in (1, 2, 3))
    has_full_years = all(len(found[3]) == 4 for found in dates)
    if has_full_years and all(int(found[1]) == int(found[2]) for found in dates):
        return None
    day_first, month_first = max(firsts) > 12, max(seconds) > 12
    if month_first and not day_first:
        return "mdy"
    # With two-digit years the first number could be the year, unless it changes more often.
    if day_first and not month_first and (has_full_years or len(firsts) > len(thirds)):
        return "dmy"
    raise AmbiguousDatesError(
        f"some dates have the day first and some the month, as in {dates[0][0]}. Write them alike."
        if day_first and month_first
        else f"the date {dates[0][0]} could have the day or the month first. Say which with "
        "`date_order`: --date-order dmy, mdy or ymd."
    )


def days_since_epoch(text: str, order: str | None) -> int | None:
    """None for what is not a whole date."""
    try:
        if found := NUMERIC.fullmatch(text):
            order = "ymd" if len(found[1]) > 2 else order or "dmy"
            part = dict(zip(order, map(int, found.groups()), strict=True))
            century = 0 if part["y"] > 99 else 1900 if part["y"] > 68 else 2000
            return (date(century + part["y"], part["m"], part["d"]) - EPOCH).days
        if not re.search(r"[A-Za-z]{3}|^\d{8}$", text) or len(text) > 60:
            return None
        # A part that the text lacks would come from the default, so two defaults expose it.
        one, other = (
            parser.parse(
                text, default=datetime(*default), ignoretz=True, yearfirst=order == "ymd"
            ).date()
            for default in [(2000, 1, 1), (2004, 3, 2)]
        )
    except (ValueError, OverflowError):
        return None
    return (one - EPOCH).days if one == other else None
