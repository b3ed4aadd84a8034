"""A conditional logit that learns as it goes, by online Newton steps."""

from libc.math cimport exp

import numpy as np

# A Newton step costs the square of the number of features. Choices that were as good as foreseen,
# such as most stays, are put by until their surprises add up to this.
cdef double WORTH_A_STEP = 0.3


cdef inline double dot(const double* weights, const float* values, Py_ssize_t size) noexcept nogil:
    """In four sums, as one would wait on each addition."""
    cdef double a = 0, b = 0, c = 0, d = 0
    cdef Py_ssize_t j = 0
    while j + 4 <= size:
        a, b = a + weights[j] * values[j], b + weights[j + 1] * values[j + 1]
        c, d = c + weights[j + 2] * values[j + 2], d + weights[j + 3] * values[j + 3]
        j += 4
    for j in range(j, size):
        a += weights[j] * values[j]
    return a + b + c + d


def chances(
    const float[:, :, ::1] features,
    const int[::1] offered,
    const int[::1] chosen,
    double[::1] weights,
    double[:, ::1] spread,
    double[::1] gradient,
    const double[::1] drift,
):
    """Each option's probability, from the choices before it alone.

    Choice i is among its first `offered[i]` options, and one more with all features 0, which has
    the number `offered[i]`. The weights, their covariance `spread`, and the `gradient` that is put by
    are updated in place. Its last item is the surprise.
    Each step adds `drift` to the weights' variances, so that they never settle for good.
    """
    cdef Py_ssize_t i, option, j, k, size = features.shape[2]
    result = np.zeros((features.shape[0], features.shape[1]))
    cdef double[:, ::1] chance = result
    cdef double[::1] step = np.empty(size)
    cdef double total, surprise, damping
    with nogil:
        for i in range(features.shape[0]):
            total = 1
            for option in range(offered[i]):
                chance[i, option] = exp(min(dot(&weights[0], &features[i, option, 0], size), 50))
                total += chance[i, option]
            total = 1 / total
            for option in range(offered[i]):
                chance[i, option] *= total
            for option in range(offered[i]):
                surprise = (option == chosen[i]) - chance[i, option]
                for j in range(size):
                    gradient[j] += surprise * features[i, option, j]
            gradient[size] += 1 - (chance[i, chosen[i]] if chosen[i] < offered[i] else total)
            if gradient[size] < WORTH_A_STEP:
                continue
            step[:] = 0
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
                spread[j, j] += drift[j]
            gradient[:] = 0
    return result
