"""Each person's data in brief: what it supports, and else why not and which setting would help."""

import math

import numpy as np

from mobpred.analyses.prepared import Prepared
from mobpred.analyses.protocol import Analysis, Rows, per_person
from mobpred.analyses.regression import RegressionLimit, stops_by_cost
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, FLAG, LARGE_COUNT, NUMBER, TEXT, numbers
from mobpred.core.units import DAY_US
from mobpred.symbols.bins import bin_numbers
from mobpred.symbols.codes import changes
from mobpred.symbols.grid import GridSettings
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.sampling import supports
from mobpred.symbols.stays import COARSE, IMPOSSIBLE

# To admit someone, these go back to their defaults. The papers' rules are no use with less data.
FILTERS = ("bin_minutes", "min_coverage", "min_days", "silences", "noise_m")
TOO_MANY_STOPS = "too many stops for the regression"
WITHOUT_CELLS = {
    "fixes": "too few regular fixes",
    "stays": "the rows are stays",
    "check-ins": "the rows come at irregular times",
}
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
        visits_from=LABEL,
        places_from=LABEL,
        **numbers("accounted", "longest_stay_days"),
        coarse_fixes=LARGE_COUNT,
        impossible_fixes=LARGE_COUNT,
    )
}


class PeopleSettings(PeriodSettings, GridSettings, RegressionLimit):
    pass


def rows(prepared: Prepared, settings: PeopleSettings) -> Rows:
    person, period, tasks = prepared.person, prepared.period(settings), prepared.tasks(settings)
    bins, interval = bin_numbers(person.time_us, period.step_minutes), period.interval_minutes
    reason, remedy = _obstacle(prepared, settings)
    has_cells = "next_cell" in tasks
    verdicts = period.stays[1] if period.finds_stays else np.empty(0)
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
            "inferred": 1 - period.is_observed.mean() if has_cells else None,
            "visits_from": period.kind,
            "places_from": "positions" if person.location is None else "ids",
            "accounted": period.accounted_share,
            "longest_stay_days": _longest_stay_days(period),
            "coarse_fixes": np.count_nonzero(verdicts == COARSE),
            "impossible_fixes": np.count_nonzero(verdicts == IMPOSSIBLE),
        },
    )


def _longest_stay_days(period: Period) -> float | None:
    if not period.qualifies or (stops := period.stops).end_us is None:
        return None
    return round(np.max(stops.end_us - stops.time_us, initial=0) / DAY_US, 2)


def _obstacle(prepared: Prepared, settings: PeopleSettings) -> tuple[str | None, str | None]:
    """Why the person lacks a prediction result, and settings under which they would have it."""
    period, tasks = prepared.period(settings), prepared.tasks(settings)
    few_visits = f"under {settings.min_items} visits, so no next place"
    if not tasks:
        remedy = _remedy(prepared, settings)
        if period.qualifies:
            return few_visits, remedy
        return (_failed_filter(period) if remedy else "too few fixes"), remedy
    if "next_place" not in tasks:
        return few_visits, None
    if (stops := stops_by_cost(period.visits.place)) > settings.max_regression_stops:
        return TOO_MANY_STOPS, f"max_regression_stops={stops}"
    if "next_cell" in tasks:
        return None, None
    return f"{WITHOUT_CELLS[period.kind]}, so no next cell", None


def _failed_filter(period: Period) -> str:
    days, coverage = period.settings.min_days, period.settings.min_coverage
    if period.days >= days:
        return "fixes further apart than the time step"
    if not coverage:
        return f"under {days:g} days of data"
    return f"no stretch of {days:g} days with a fix in {100 * coverage:g}% of its time steps"


def _remedy(prepared: Prepared, settings: PeopleSettings) -> str | None:
    """The filters that differ from their defaults, if the defaults would admit the person."""
    defaults = {name: PeriodSettings.model_fields[name].default for name in FILTERS}
    changed = {name: value for name, value in defaults.items() if getattr(settings, name) != value}
    if changed and Prepared(prepared.person, "UTC").tasks(settings.model_copy(update=changed)):
        return " ".join(f"{name}={'auto' if to is None else to}" for name, to in changed.items())
    return None


ANALYSIS = Analysis(rows, PeopleSettings, TABLES, uses_events=True)
