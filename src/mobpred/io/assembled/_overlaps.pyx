"""One pass over everyone's rows for signs of being in two places at once."""

from libc.math cimport fabs

import numpy as np

from mobpred.io.values.positions import METRES_PER_DEGREE

cdef double DEGREE_M = METRES_PER_DEGREE, TURN_SECONDS = 21 * 60, TURN_M_S = 4, SAME_M = 200


cdef inline double apart_m(const double* lat, const double* lon, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """At most."""
    return (fabs(lat[a] - lat[b]) + fabs(lon[a] - lon[b])) * DEGREE_M


def leaps(
    const long long[::1] time_us,
    const double[::1] lats,
    const double[::1] lons,
    const long long[:, ::1] spans,
    double least_m,
    double most_m_s,
):
    """For each span of rows: its leaps that are too fast, its sharp turns, those like clockwork, and their seconds.

    A device that was left behind pulls the trace back to one spot at even intervals.
    """
    result = np.zeros((4, spans.shape[0]), np.int64)
    cdef long long[:, ::1] counts = result
    cdef const double* lat = &lats[0]
    cdef const double* lon = &lons[0]
    cdef Py_ssize_t person, i, near, far
    cdef Py_ssize_t turns[4]
    cdef double leap_m, seconds, back_seconds, beat_us
    with nogil:
        for person in range(spans.shape[0]):
            for i in range(spans[person, 0] + 1, spans[person, 1]):
                if not (leap_m := apart_m(lat, lon, i - 1, i)) > least_m:
                    continue
                seconds = (time_us[i] - time_us[i - 1]) * 1e-6
                counts[0, person] += leap_m > most_m_s * seconds
                if i + 1 == spans[person, 1] or not apart_m(lat, lon, i - 1, i + 1) < leap_m / 5:
                    continue
                back_seconds = (time_us[i + 1] - time_us[i]) * 1e-6
                if seconds + back_seconds > TURN_SECONDS or leap_m < TURN_M_S * min(seconds, back_seconds):
                    continue
                if counts[1, person] >= 4:
                    near, far = turns[(counts[1, person] + 2) % 4], turns[counts[1, person] % 4]
                    beat_us = time_us[i] - time_us[near]
                    if (
                        beat_us * 1e-6 <= 2 * TURN_SECONDS  # rarer ones pass as stray fixes
                        and 10 * fabs(beat_us - (time_us[near] - time_us[far])) < beat_us
                        and max(apart_m(lat, lon, i, near), apart_m(lat, lon, i, far)) < SAME_M
                    ):
                        counts[2, person] += 1
                        counts[3, person] += <long long>(beat_us * 1e-6 / 2)
                turns[counts[1, person] % 4] = i
                counts[1, person] += 1
    return result
