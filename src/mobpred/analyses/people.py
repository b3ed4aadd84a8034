"""Each person's data in brief: what it supports, and else why not and which setting would help."""

import math

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.regression import RegressionLimit
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, LARGE_COUNT, NUMBER, TEXT, numbers
from mobpred.core.units import DAY_US
from mobpred.symbols.bins import bin_numbers
from mobpred.symbols.codes import changes
from mobpred.symbols.grid import GridSettings
from mobpred.symbols.period import PeriodSettings
from mobpred.symbols.sampling import supports

# To admit someone, these go back to their defaults. The papers' rules are no use with less data.
FILTERS = ("bin_minutes", "min_coverage", "min_days", "silences", "noise_m")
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
        step_minutes=COUNT,
        inferred=NUMBER,
    )
}


class PeopleSettings(PeriodSettings, GridSettings, RegressionLimit):
    pass


def rows(prepared: Prepared, settings: PeopleSettings) -> Rows:
    person, period, tasks = prepared.person, prepared.period(settings), prepared.tasks(settings)
    bins, interval = bin_numbers(person.time_us, period.step_minutes), period.interval_minutes
    reason, remedy = _obstacle(prepared, settings)
    has_cells = "next_cell" in tasks
    yield (
        "people",
        {
            "fixes": len(bins),
            "span_days": round((person.time_us[-1] - person.time_us[0]) / DAY_US, 2),
            "interval_minutes": round(interval, 3) if math.isfinite(interval) else None,
            "coverage": changes(bins).sum() / (bins[-1] - bins[0] + 1),
            "covered_days": period.days,
            "timezone": prepared.zone,
            "streams": " ".join(person.events.streams) or None,
            "stops": len(period.visits.place) if period.qualifies else None,
            "has_bounds": supports(interval, max(settings.minutes)),
            "has_prediction": bool(tasks),
            "reason": reason,
            "remedy": remedy,
            "step_minutes": period.step_minutes if has_cells else None,
            "inferred": period.inferred_share if has_cells else None,
        },
    )


def _obstacle(prepared: Prepared, settings: PeopleSettings) -> tuple[str | None, str | None]:
    """Why the person lacks a prediction result, and settings under which they would have it."""
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    if not period.qualifies:
        is_short = period.days < settings.min_days
        reason = (
            "no long enough well-covered period"
            if is_short
            else "fixes further apart than the time bins"
        )
        defaults = {name: PeriodSettings.model_fields[name].default for name in FILTERS}
        if not Prepared(prepared.person, "UTC").tasks(settings.model_copy(update=defaults)):
            return "too few fixes", None
        changed = (name for name, value in defaults.items() if getattr(settings, name) != value)
        return reason, " ".join(
            f"{name}={'auto' if defaults[name] is None else defaults[name]}" for name in changed
        )
    if "next_place" not in tasks:
        return f"under {settings.min_items} visits, so no next place", None
    if (stops := len(period.visits.place)) > settings.max_regression_stops:
        return "too many stops for the regression", f"max_regression_stops={stops}"
    return (None if "next_cell" in tasks else "too few regular fixes, so no next cell"), None


ANALYSIS = Analysis(rows, PeopleSettings, TABLES, uses_events=True)
