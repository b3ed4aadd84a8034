"""A conditional logit that learns as it goes, by online Newton steps."""

from libc.math cimport exp

import numpy as np


def chances(
    const float[:, :, ::1] features,
    const int[::1] offered,
    const int[::1] chosen,
    double[::1] weights,
    double[:, ::1] spread,
):
    """Each option's probability, from the choices before it alone.

    Choice i is among its first `offered[i]` options, and one more with all features 0, which has
    the number `offered[i]`. A negative `chosen[i]` teaches nothing. The weights and their
    covariance `spread` are updated in place.
    """
    cdef Py_ssize_t i, option, j, k, size = features.shape[2]
    result = np.zeros((features.shape[0], features.shape[1]))
    cdef double[:, ::1] chance = result
    cdef double[::1] gradient = np.empty(size), step = np.empty(size)
    cdef double score, total, surprise, damping
    with nogil:
        for i in range(features.shape[0]):
            total = 1
            for option in range(offered[i]):
                score = 0
                for j in range(size):
                    score += weights[j] * features[i, option, j]
                chance[i, option] = exp(min(score, 50))
                total += chance[i, option]
            for j in range(size):
                gradient[j] = step[j] = 0
            for option in range(offered[i]):
                chance[i, option] /= total
                surprise = (option == chosen[i]) - chance[i, option]
                for j in range(size):
                    gradient[j] += surprise * features[i, option, j]
            if chosen[i] < 0:
                continue
            for j in range(size):
                surprise = gradient[j]
                for k in range(size):
                    step[k] += surprise * spread[j, k]
            damping = 1
            for j in range(size):
                damping += gradient[j] * step[j]
            for j in range(size):
                surprise = step[j] / damping
                weights[j] += surprise
                for k in range(size):
                    spread[j, k] -= surprise * step[k]
    return result
