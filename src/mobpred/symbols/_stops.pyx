"""Stop detection: one pass for the breaks, and a selection for each median."""

from libc.math cimport INFINITY, M_PI, cos, fabs, floor, nextafter, sin

import numpy as np

cdef double RADIANS = M_PI / 180


cdef inline double wrapped(double degrees) noexcept nogil:
    return degrees if fabs(degrees) <= 180 else degrees - 360 * floor(degrees / 360 + 0.5)


cdef inline bint is_far(double lat1, double lat2, double east, double angle) noexcept nogil:
    """Whether the haversine distance exceeds `angle`. All in radians."""
    cdef double north = lat2 - lat1
    # Two bounds settle nearly every pair with no trigonometry.
    if fabs(north) > angle:
        return True
    if north * north + east * east < 0.99 * angle * angle and angle < 0.1:
        return False
    return sin(north / 2) ** 2 + cos(lat1) * cos(lat2) * sin(east / 2) ** 2 > sin(angle / 2) ** 2


cdef inline Py_ssize_t move_down(
    double[::1] values, Py_ssize_t low, Py_ssize_t high, double limit
) noexcept nogil:
    """Move the values below `limit` to the front, with no branch. Returns where the rest start."""
    cdef Py_ssize_t i
    cdef double value
    for i in range(low, high):
        value = values[i]
        values[i] = values[low]
        values[low] = value
        low += value < limit
    return low


cdef inline double median(double[::1] values, Py_ssize_t count) noexcept nogil:
    """Quickselect on `values[:count]`."""
    cdef Py_ssize_t i, cut, low = 0, high = count, middle = count // 2
    cdef unsigned long long draw = 1
    cdef double pivot, lower, a, b, c
    while True:
        draw = draw * 6364136223846793005ULL + 1442695040888963407ULL
        a, b, c = values[low], values[high - 1], values[low + ((draw >> 32) * (high - low) >> 32)]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = move_down(values, low, high, pivot)
        if cut == low:  # the pivot is the least: set all its equals aside
            cut = move_down(values, low, high, nextafter(pivot, INFINITY))
            if middle < cut:
                break
        low, high = (low if middle < cut else cut), (cut if middle < cut else high)
    if count % 2:
        return pivot
    lower = values[0]
    for i in range(1, middle):
        lower = max(lower, values[i])
    return (lower + pivot) / 2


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
                position[0, count] = median(scratch, i - first)
                # Longitudes are taken about the first, so a stop may straddle the date line.
                for j in range(first, i):
                    scratch[j - first] = wrapped(lon[j] - lon[first])
                position[1, count] = wrapped(lon[first] + median(scratch, i - first))
                count += 1
            first = i
    return (*ends[:, :count], *positions[:, :count])
