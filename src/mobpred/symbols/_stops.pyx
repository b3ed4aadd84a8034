"""The stops of Cuttone et al.: one pass for the breaks, and a selection for each median."""

from libc.math cimport M_PI, cos, fabs, sin

from mobpred.symbols._fixes cimport wrapped
from mobpred.symbols._median cimport median

import numpy as np

cdef double RADIANS = M_PI / 180


cdef inline bint is_far(double lat1, double lat2, double east, double angle) noexcept nogil:
    """Whether the haversine distance exceeds `angle`. All in radians."""
    cdef double north = lat2 - lat1
    # Two bounds settle nearly every pair with no trigonometry.
    if fabs(north) > angle:
        return True
    if north * north + east * east < 0.99 * angle * angle and angle < 0.1:
        return False
    return sin(north / 2) ** 2 + cos(lat1) * cos(lat2) * sin(east / 2) ** 2 > sin(angle / 2) ** 2


def find(
    const long long[::1] time,
    const double[::1] lat,
    const double[::1] lon,
    const unsigned char[::1] is_new_person,
    double angle,
    long long max_gap,
    long long min_duration,
):
    """Each stop's first fix, last fix, median latitude and median longitude."""
    cdef Py_ssize_t n = time.shape[0], i, j, first = 0, count = 0
    ends, positions = np.empty((2, n // 2), np.int64), np.empty((2, n // 2))
    cdef long long[:, ::1] end = ends
    cdef double[:, ::1] position = positions
    cdef double[::1] scratch = np.empty(n)
    with nogil:
        for i in range(1, n + 1):
            if i < n and not is_new_person[i] and time[i] - time[i - 1] <= max_gap and not is_far(
                lat[i - 1] * RADIANS, lat[i] * RADIANS, wrapped(lon[i] - lon[i - 1]) * RADIANS, angle
            ):
                continue
            if i - first > 1 and time[i - 1] - time[first] > min_duration:
                end[0, count], end[1, count] = first, i - 1
                for j in range(first, i):
                    scratch[j - first] = lat[j]
                position[0, count] = median(&scratch[0], i - first)
                # Longitudes are taken about the first, so a stop may straddle the date line.
                for j in range(first, i):
                    scratch[j - first] = wrapped(lon[j] - lon[first])
                position[1, count] = wrapped(lon[first] + median(&scratch[0], i - first))
                count += 1
            first = i
    return (*ends[:, :count], *positions[:, :count])
