"""Finds earlier states that are like the present one."""

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top


def nearest_earlier(const float[:, ::1] states, int count, int look_back):
    """For each column of four rows of `states`, the `count` nearest before it, or -1."""
    result = np.full((states.shape[1], count), -1, np.intc)
    cdef int[:, ::1] found = result
    cdef float[::1] squares = np.empty(look_back, np.float32), top = np.empty(count, np.float32)
    cdef int[::1] slots = np.empty(count, np.intc)
    cdef Py_ssize_t at, first, now
    cdef int kept
    cdef float worst, a, b, c, d
    for now in range(states.shape[1]):
        first, kept, worst = max(now - look_back, 0), 0, 1e30
        a, b, c, d = states[0, now], states[1, now], states[2, now], states[3, now]
        for at in range(first, now):
            squares[at - first] = (
                square(states[0, at] - a) + square(states[1, at] - b)
                + square(states[2, at] - c) + square(states[3, at] - d)
            )
        for at in range(now - 1, first - 1, -1):
            if squares[at - first] < worst:
                kept = keep_top(-squares[at - first], at, top, slots, kept)
                worst = -top[kept - 1] if kept == count else worst
        for at in range(kept):
            found[now, at] = slots[at]
    return result


cdef inline float square(float value) noexcept nogil:
    return value * value
