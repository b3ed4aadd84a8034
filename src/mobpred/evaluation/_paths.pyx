"""Two measures of how alike two paths are. Row i of `apart` is the i-th guess, and columns are the truth."""

import numpy as np

from libc.math cimport INFINITY, exp, pow

cdef enum:
    LONGEST_RUN = 3


def geobleu(const double[:, ::1] apart, double unit):
    """Two points match by exp(-apart / unit). Of equal pairs of runs, the earliest is taken first."""
    cdef Py_ssize_t size = apart.shape[0], runs = min(size, LONGEST_RUN), n, i, j, k, count, pair
    cdef double[:, ::1] cost = np.zeros((size, size))
    cdef Py_ssize_t[::1] nearest = np.empty(size, np.intp)
    cdef unsigned char[:, ::1] is_used = np.empty((2, size), np.uint8)
    cdef double product = 1, total
    for n in range(runs):
        count, total = size - n, 0
        is_used[:, :] = 0
        nearest[:] = 0
        for i in range(count):
            for j in range(count):
                cost[i, j] += apart[i + n, j + n]
                if cost[i, j] < cost[i, nearest[i]]:
                    nearest[i] = j
        for pair in range(count):
            k = -1
            for i in range(count):
                if is_used[0, i]:
                    continue
                if is_used[1, nearest[i]]:
                    for j in range(count):
                        if not is_used[1, j] and (
                            is_used[1, nearest[i]] or cost[i, j] < cost[i, nearest[i]]
                        ):
                            nearest[i] = j
                if k < 0 or cost[i, nearest[i]] < cost[k, nearest[k]]:
                    k = i
            total += exp(-cost[k, nearest[k]] / unit)
            is_used[0, k] = is_used[1, nearest[k]] = 1
        product *= total / count
    return pow(product, 1.0 / runs)


def dtw(const double[:, ::1] apart):
    """Every guess must be used, and the start of the truth may be skipped for nothing."""
    cdef Py_ssize_t size = apart.shape[1], i, j
    cdef double[::1] cost = np.zeros(size + 1)
    cdef double diagonal
    for i in range(apart.shape[0]):
        diagonal, cost[0] = cost[0], INFINITY
        for j in range(size):
            diagonal, cost[j + 1] = cost[j + 1], apart[i, j] + min(diagonal, cost[j], cost[j + 1])
    return cost[size]
