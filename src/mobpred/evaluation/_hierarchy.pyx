"""One level of a context model: counts that are discounted towards the level below."""

from libc.math cimport exp, fabs, log

import numpy as np

# The prior matters on short sequences. It is normal in the discount and the log of the strength.
cdef double DISCOUNT_MEAN = 0.5, DISCOUNT_PRECISION = 16, LOG_MEAN = 0.5, LOG_PRECISION = 0.44


def count(const int[::1] context, const int[::1] pair):
    """By step: how often its pair occurs, how often its context, and with how many distinct pairs.

    `pair` numbers each distinct (context, symbol). Both are codes, and so lie below the length.
    """
    cdef Py_ssize_t i, n = context.shape[0]
    cdef int[:, ::1] sums = np.zeros((3, n), np.intc)
    result = np.empty((3, n))
    cdef double[:, ::1] found = result
    for i in range(n):
        sums[2, context[i]] += sums[0, pair[i]] == 0
        sums[0, pair[i]] += 1
        sums[1, context[i]] += 1
    for i in range(n):
        found[0, i], found[1, i], found[2, i] = sums[0, pair[i]], sums[1, context[i]], sums[2, context[i]]
    return result


def blend(
    const double[:, ::1] counted,
    double discount,
    double strength,
    const double[:, :] counts,
    const double[:, :] below,
    const unsigned char[:, :] is_own,
    bint hold_out,
):
    """By step, the probabilities of symbols with those `counts`. `counted` is what `count` gave."""
    cdef Py_ssize_t i, k
    result = np.empty((counts.shape[0], counts.shape[1]))
    cdef double[:, ::1] found = result
    cdef double escape, total
    for i in range(counts.shape[0]):
        escape = strength + discount * (counted[2, i] - (hold_out and counted[0, i] == 1))
        total = counted[1, i] - hold_out + strength
        for k in range(counts.shape[1]):
            found[i, k] = (max(counts[i, k] - (is_own[i, k] & hold_out) - discount, 0) + escape * below[i, k]) / total
    return result


def fit_smoothing(
    const double[::1] count, const double[::1] total, const double[::1] kinds, const double[::1] below
):
    """The least summed log loss, the prior's included, and the discount and strength that give it.

    Step i saw its own symbol `count[i]` times among `total[i]` others in its context, of `kinds[i]`
    distinct symbols. The level below gave it the probability `below[i]`. This is Newton's method,
    with the products of the steps' gradients for the curvature.
    """
    cdef Py_ssize_t i
    cdef double discount = DISCOUNT_MEAN, scale = LOG_MEAN, least = 1e300, reach = 1
    cdef double best_d = 0, best_s = 0, step_d = 0, step_s = 0
    cdef double strength, nats, product, mass, inverse, share, seen, d, s, by_d, by_s, dd, ds, ss
    for _ in range(30):
        strength, product, dd, ds, ss = exp(scale), 1, DISCOUNT_PRECISION, 0, LOG_PRECISION
        by_d, by_s = dd * (DISCOUNT_MEAN - discount), ss * (LOG_MEAN - scale)
        nats = (by_d * by_d / dd + by_s * by_s / ss) / 2
        for i in range(count.shape[0]):
            seen, share = count[i] > 0, 1 / (total[i] + strength)
            mass = count[i] - discount * seen + (strength + discount * kinds[i]) * below[i]
            inverse = 1 / mass
            d, s = (kinds[i] * below[i] - seen) * inverse, (below[i] * inverse - share) * strength
            by_d, by_s, dd, ds, ss = by_d + d, by_s + s, dd + d * d, ds + d * s, ss + s * s
            product *= mass * share
            if product < 1e-200:  # one logarithm for many steps
                nats, product = nats - log(product), 1
        nats -= log(product)
        if fabs(nats - least) < 0.01:
            break
        reach = 1 if nats < least else reach / 3
        if nats < least:
            least, best_d, best_s = nats, discount, scale
            step_d = min(max((ss * by_d - ds * by_s) / (dd * ss - ds * ds), -discount), 0.98 - discount)
            step_s = min(max((by_s - ds * step_d) / ss, -2), 2)
        discount, scale = best_d + reach * step_d, best_s + reach * step_s
    return least, best_d, exp(best_s)
