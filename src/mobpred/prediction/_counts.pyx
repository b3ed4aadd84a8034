"""Running counts per context. Item i of a result depends on nothing after what it says."""

import numpy as np


def leaders(const int[::1] contexts, const int[::1] pairs, const int[::1] symbols):
    """The most frequent symbol in item i's context among the items before i, or -1.

    The symbol seen last wins a tie. `pairs` numbers each distinct (context, symbol).
    """
    cdef Py_ssize_t i, n = symbols.shape[0]
    result, work = np.empty(n, np.intc), np.zeros((3, n + 1), np.intc)
    cdef int[::1] before = result
    cdef int[:, ::1] table = work
    cdef int[::1] count = table[0], top_count = table[1], leader = table[2]
    with nogil:
        for i in range(n):
            before[i] = leader[contexts[i]] if top_count[contexts[i]] else -1
            count[pairs[i]] += 1
            if count[pairs[i]] >= top_count[contexts[i]]:
                top_count[contexts[i]] = count[pairs[i]]
                leader[contexts[i]] = symbols[i]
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
