"""One level of a context model: counts that are discounted towards the level below."""

from libc.math cimport log


def held_out_nats(
    const double[::1] count,
    const double[::1] total,
    const double[::1] kinds,
    const double[::1] below,
    double discount,
    double strength,
):
    """The summed log loss, and its gradient by discount and by strength.

    Step i saw its own symbol `count[i]` times among `total[i]` others in its context, of `kinds[i]`
    distinct symbols. The level below gave it the probability `below[i]`.
    """
    cdef Py_ssize_t i
    cdef double nats = 0, by_discount = 0, by_strength = 0, product = 1, mass, seen, inverse, share
    with nogil:
        for i in range(count.shape[0]):
            seen = count[i] > 0
            mass = count[i] - discount * seen + (strength + discount * kinds[i]) * below[i]
            inverse, share = 1 / mass, 1 / (total[i] + strength)
            by_discount -= (kinds[i] * below[i] - seen) * inverse
            by_strength -= below[i] * inverse - share
            product *= mass * share
            if product < 1e-200:  # one logarithm for many steps
                nats, product = nats - log(product), 1
    return nats - log(product), by_discount, by_strength
