"""Running counts per context. Item i of a result depends on nothing after what it says."""

import numpy as np

cdef struct Leader:
    int symbol  # plus 1, so that 0 is none
    int count
    int context_total  # in a context's first leader only

LEADER = np.dtype([("symbol", "i"), ("count", "i"), ("context_total", "i")])


def leaders(const int[::1] contexts, const int[::1] pairs, const int[::1] symbols, int top):
    """The `top` most frequent symbols in item i's context among the items before i, and their shares.

    The symbol seen last wins a tie, and -1 fills a row up. `pairs` numbers each distinct
    (context, symbol).
    """
    cdef Py_ssize_t i, k, at, n = symbols.shape[0], size = 0
    for i in range(n):
        size = max(size, (contexts[i] + 1) * top)
    result = np.empty((n, top), np.intc), np.empty((n, top))
    cdef int[:, ::1] before = result[0]
    cdef double[:, ::1] share = result[1]
    cdef Leader[::1] leader = np.zeros(size, LEADER)
    cdef int[::1] count = np.zeros(n, np.intc)
    cdef int seen
    cdef double unit
    with nogil:
        for i in range(n):
            at = contexts[i] * top
            unit = 1.0 / max(leader[at].context_total, 1)
            for k in range(top):
                before[i, k], share[i, k] = leader[at + k].symbol - 1, leader[at + k].count * unit
            seen = count[pairs[i]] = count[pairs[i]] + 1
            leader[at].context_total += 1
            k = at
            while k < at + top - 1 and leader[k].symbol != symbols[i] + 1:
                k += 1
            if seen >= leader[k].count:
                while k > at and seen >= leader[k - 1].count:
                    leader[k].symbol, leader[k].count = leader[k - 1].symbol, leader[k - 1].count
                    k -= 1
                leader[k].symbol, leader[k].count = symbols[i] + 1, seen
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


def occurrences(const int[::1] codes):
    """How often item i's code has occurred before i."""
    result = np.empty(codes.shape[0], np.intc)
    cdef int[::1] before = result, count = np.zeros(codes.shape[0], np.intc)
    cdef Py_ssize_t i
    for i in range(codes.shape[0]):
        before[i] = count[codes[i]]
        count[codes[i]] += 1
    return result


def latest(const int[::1] codes, int top):
    """The `top` distinct codes that were seen last, up to and with item i. -1 fills a row up."""
    result = np.full((codes.shape[0], top), -1, np.intc)
    cdef int[:, ::1] row = result
    cdef Py_ssize_t i, k, at
    for i in range(codes.shape[0]):
        row[i, 0], at = codes[i], 1
        for k in range(top if i else 0):
            if at < top and row[i - 1, k] != codes[i]:
                row[i, at] = row[i - 1, k]
                at += 1
    return result
