"""Each person's data in brief: what it supports, and else why not and which setting would help."""

import math

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.regression import RegressionLimit
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, LARGE_COUNT, TEXT, numbers
from mobpred.core.units import DAY_US
from mobpred.symbols.bins import bin_numbers
from mobpred.symbols.codes import changes
from mobpred.symbols.grid import GridSettings
from mobpred.symbols.period import Period, PeriodSettings, covered_period
from mobpred.symbols.sampling import supports

ROUND_MINUTES = (20, 30, 45, 60, 120, 180, 240, 360, 720, 1440, 2880, 10_080)


TABLES = {
    "people": per_person(
        fixes=LARGE_COUNT,
        **numbers("span_days", "interval_minutes", "coverage", "covered_days"),
        timezone=LABEL,
        streams=LABEL,
        stops=COUNT,
        has_bounds=FLAG,
        has_prediction=FLAG,
        reason=TEXT,
        remedy=TEXT,
    )
}


class PeopleSettings(PeriodSettings, GridSettings, RegressionLimit):
    pass


def rows(prepared: Prepared, settings: PeopleSettings) -> Rows:
    person, period = prepared.person, prepared.period(settings)
    bins, interval = bin_numbers(person.time_us, settings.bin_minutes), period.interval_minutes
    stops = len(period.visits.place) if period.qualifies else None
    reason, remedy = _obstacle(period) if stops is None else _partial_obstacle(stops, settings)
    row = {
        "fixes": len(bins),
        "span_days": round((person.time_us[-1] - person.time_us[0]) / DAY_US, 2),
        "interval_minutes": round(interval, 3) if math.isfinite(interval) else None,
        "coverage": changes(bins).sum() / (bins[-1] - bins[0] + 1),
        "covered_days": period.days,
        "timezone": prepared.zone,
        "streams": " ".join(person.events.streams) or None,
        "stops": stops,
        "has_bounds": supports(interval, max(settings.minutes)),
        "has_prediction": period.qualifies,
    }
    yield "people", row | {"reason": reason, "remedy": remedy}


def _obstacle(period: Period) -> tuple[str, str | None]:
    """Why the person has no prediction results, and settings under which they would."""
    settings, time_us = period.settings, period.person.time_us
    steps = [settings.bin_minutes, *(m for m in ROUND_MINUTES if m > settings.bin_minutes)]
    minutes = next((m for m in steps if supports(period.interval_minutes, m)), None)
    if minutes is None or len(set(bin_numbers(time_us[[0, -1]], minutes))) < 2:
        return "too few fixes", None
    changed: dict[str, float] = {} if minutes == settings.bin_minutes else {"bin_minutes": minutes}
    reason = (
        "fixes further apart than the time bins"
        if changed
        else "no long enough well-covered period"
    )
    # Give up as little coverage as admits half of the days that the person could have.
    wanted_days = min(settings.min_days, (time_us[-1] - time_us[0]) / DAY_US) / 2
    for coverage in (
        settings.min_coverage,
        *(c for c in (0.75, 0.5, 0.25, 0) if c < settings.min_coverage),
    ):
        binned, days = covered_period(period.person, minutes, coverage)
        if days >= wanted_days and len(binned.time_us) > 1:
            break
    if coverage < settings.min_coverage:
        changed["min_coverage"] = coverage
    if days < settings.min_days:
        changed["min_days"] = math.floor(days)
    return reason, " ".join(f"{name}={value:g}" for name, value in changed.items())


def _partial_obstacle(stops: int, settings: RegressionLimit) -> tuple[str | None, str | None]:
    if stops < 2:
        return "under two stops, so no next place", None
    if stops > settings.max_regression_stops:
        return "too many stops for the regression", f"max_regression_stops={stops}"
    return None, None


ANALYSIS = Analysis(rows, PeopleSettings, TABLES, uses_events=True)
