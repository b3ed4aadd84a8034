"""A conditional logit that learns as it goes, by online Newton steps."""

from libc.math cimport exp

import numpy as np

from mobpred.core._wide cimport wide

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


cdef wide newton_step(
    double* weights, double* spread, double* gradient, const double* drift, double* step, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t j, k
    cdef double factor, damping = 1
    for k in range(size):
        step[k] = 0
    for j in range(size):
        factor = gradient[j]
        if factor:
            for k in range(size):
                step[k] += factor * spread[j * size + k]
    for j in range(size):
        damping += gradient[j] * step[j]
    for j in range(size):
        factor = step[j] / damping
        weights[j] += factor
        for k in range(size):
            spread[j * size + k] -= factor * step[k]
        spread[j * size + j] += drift[j]


cdef wide weigh(
    const float* features,
    int offered,
    int chosen,
    const double* weights,
    double* chance,
    double* gradient,
    Py_ssize_t size,
) noexcept nogil:
    """Fill in one choice's chances, and add its slope and its surprise to the gradient."""
    cdef Py_ssize_t option, j
    cdef double total = 1, surprise
    for option in range(offered):
        chance[option] = dot(weights, &features[option * size], size)
    for option in range(offered):
        chance[option] = exp(min(chance[option], 50))
        total += chance[option]
    total = 1 / total
    for option in range(offered):
        chance[option] *= total
        surprise = (option == chosen) - chance[option]
        for j in range(size):
            gradient[j] += surprise * features[option * size + j]
    gradient[size] += 1 - (chance[chosen] if chosen < offered else total)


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
    cdef Py_ssize_t i, size = features.shape[2]
    result = np.zeros((features.shape[0], features.shape[1]))
    cdef double[:, ::1] chance = result
    cdef double[::1] step = np.empty(size)
    with nogil:
        for i in range(features.shape[0]):
            weigh(&features[i, 0, 0], offered[i], chosen[i], &weights[0], &chance[i, 0], &gradient[0], size)
            if gradient[size] >= WORTH_A_STEP:
                newton_step(&weights[0], &spread[0, 0], &gradient[0], &drift[0], &step[0], size)
                gradient[:] = 0
    return result
