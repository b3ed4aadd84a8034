"""A person's visits as a table, with what each rests on."""

import numpy as np

from mobpred.symbols.period import Period

NO_TIME = np.iinfo(np.int64).min


def diary_of(period: Period) -> dict[str, np.ndarray]:
    """The columns of `mobpred.visits`. A visit has the position of its first stop."""
    visits, time_us = period.visits, period.person.time_us
    stops, ends_us, count = period.stops.take(visits.stop), period.departures_us, len(visits.stop)
    unknown = np.full(count, np.nan)
    until_us = (
        np.append(visits.arrival_us[1:] - 1, time_us[-1])[:count] if ends_us is None else ends_us
    )
    first, stop = (
        np.searchsorted(time_us, visits.arrival_us),
        np.searchsorted(time_us, until_us, "right"),
    )
    is_found = period.kind == "fixes" and ends_us is not None
    return {
        "place": visits.place,
        "time": visits.arrival_us,
        "end": np.full(count, NO_TIME) if ends_us is None else ends_us,
        "lat": stops.lat if stops.has_positions else unknown,
        "lon": stops.lon if stops.has_positions else unknown,
        "error_m": np.asarray(stops.accuracy_m) if period.finds_stays else unknown,
        "source": np.full(count, period.kind),
        "rows": stop - first
        if is_found
        else np.diff(visits.stop, append=len(period.stops.time_us)),
        "inferred": _silent_share(period, visits.arrival_us, until_us) if is_found else unknown,
    }


def _silent_share(period: Period, starts_us: np.ndarray, ends_us: np.ndarray) -> np.ndarray:
    time_us = period.person.time_us
    waits_us = np.diff(time_us, prepend=time_us[0])
    silent_us = np.cumsum(waits_us * (waits_us > 1.5 * period.usual_wait_us))
    before, after = (np.interp(each, time_us, silent_us) for each in (starts_us, ends_us))
    return ((after - before) / np.maximum(ends_us - starts_us, 1)).round(6)
