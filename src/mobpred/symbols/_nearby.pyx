"""Single passes over unit vectors that ask what lies nearby, among the earlier ones only."""

import numpy as np


cdef inline double squared(const double* a, const double* b) noexcept nogil:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2


def anchors(const double[:, ::1] points, double chord):
    """For each point, the first of its run. A run lasts while points lie within `chord` of its mean."""
    result = np.empty(points.shape[0], np.intp)
    cdef Py_ssize_t[::1] anchor = result
    cdef Py_ssize_t i, axis, first = 0
    cdef double mean[3]
    mean[:] = [0, 0, 0]
    with nogil:
        for i in range(points.shape[0]):
            if squared(&points[i, 0], mean) > chord * chord:
                first = i
            for axis in range(3):
                mean[axis] += (points[i, axis] - mean[axis]) / (i - first + 1)
            anchor[i] = first
    return result


def places_so_far(const double[:, ::1] points, const double[::1] chords):
    """Each point takes the place of the nearest earlier one within its chord, or else a new place.

    A point that is very near an earlier one adds nothing to its place, and is not kept.
    """
    result = np.empty(points.shape[0], np.intc)
    cdef int[::1] place = result, kept_place = np.empty(points.shape[0], np.intc)
    cdef double[:, ::1] kept = np.empty((points.shape[0], 3))
    cdef Py_ssize_t i, j, count = 0
    cdef int places = 0
    cdef double nearest, apart
    with nogil:
        for i in range(points.shape[0]):
            nearest, place[i] = chords[i] ** 2, places
            for j in range(count):
                apart = squared(&points[i, 0], &kept[j, 0])
                if apart <= nearest:
                    nearest, place[i] = apart, kept_place[j]
            places += place[i] == places
            if nearest > chords[i] ** 2 / 25:
                kept[count, :] = points[i, :]
                kept_place[count] = place[i]
                count += 1
    return result
