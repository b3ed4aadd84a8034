"""Running counts per context. Item i of a result depends on nothing after what it says."""

import numpy as np


def leaders(const int[::1] contexts, const int[::1] pairs, const int[::1] symbols, int top):
    """The `top` most frequent symbols in item i's context among the items before i, and their shares.

    The symbol seen last wins a tie, and -1 fills a row up. `pairs` numbers each distinct
    (context, symbol).
    """
    cdef Py_ssize_t i, k, at, n = symbols.shape[0], size = np.max(contexts, initial=0) + 1
    result = np.empty((n, top), np.intc), np.empty((n, top))
    cdef int[:, ::1] before = result[0]
    cdef double[:, ::1] share = result[1]
    cdef int[:, ::1] leader = np.full((size, top), -1, np.intc), lead = np.zeros((size, top), np.intc)
    cdef int[::1] count = np.zeros(n, np.intc), total = np.zeros(size, np.intc)
    with nogil:
        for i in range(n):
            at = contexts[i]
            for k in range(top):
                before[i, k], share[i, k] = leader[at, k], lead[at, k] / <double>max(total[at], 1)
            count[pairs[i]] += 1
            total[at] += 1
            k = 0
            while k < top - 1 and leader[at, k] != symbols[i]:
                k += 1
            if count[pairs[i]] >= lead[at, k]:
                while k and count[pairs[i]] >= lead[at, k - 1]:
                    leader[at, k], lead[at, k] = leader[at, k - 1], lead[at, k - 1]
                    k -= 1
                leader[at, k], lead[at, k] = symbols[i], count[pairs[i]]
    return result


def tallies(const int[::1] contexts, const unsigned char[::1] outcomes, double decay):
    """Successes and trials in item i's context among the items before i.

    Each new trial multiplies the context's earlier ones by `decay`.
    """
    cdef Py_ssize_t i, n = contexts.shape[0]
    result = np.empty((2, n))
    cdef double[:, ::1] before = result
    cdef double[:, ::1] total = np.zeros((np.max(contexts, initial=0) + 1, 2))
    with nogil:
        for i in range(n):
            before[0, i], before[1, i] = total[contexts[i], 0], total[contexts[i], 1]
            total[contexts[i], 0] = before[0, i] * decay + outcomes[i]
            total[contexts[i], 1] = before[1, i] * decay + 1
    return result
