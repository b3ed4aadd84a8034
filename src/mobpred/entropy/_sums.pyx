"""Single passes over a coded sequence or its match lengths."""

import numpy as np


def prefix_sums(const int[::1] lengths, const double[::1] weights, const long long[::1] ends):
    """For each end, the weighted sum of the match lengths that the prefix alone would have.

    Cutting a sequence only shortens the matches that ran past the cut, and as a match's end never
    moves back, those are the last ones. `ends` must ascend.
    """
    result = np.empty(ends.shape[0])
    cdef double[::1] sums = result
    cdef Py_ssize_t k, i, whole = 0
    cdef double whole_sum = 0, cut_sum
    with nogil:
        for k in range(ends.shape[0]):
            while whole < ends[k] and whole + lengths[whole] - 1 <= ends[k]:
                whole_sum += lengths[whole] * weights[whole]
                whole += 1
            cut_sum = 0
            for i in range(whole, ends[k]):
                cut_sum += (ends[k] - i + 1) * weights[i]
            sums[k] = whole_sum + cut_sum
    return result


def most_successors(const int[::1] codes, int distinct):
    """The largest number of distinct successors that any symbol has."""
    cdef int[::1] latest = np.full(distinct, -1, np.intc)
    cdef int[::1] counted_for = np.full(distinct, -1, np.intc)
    cdef int[::1] previous = np.empty(codes.shape[0], np.intc)
    cdef int i, symbol, count, most = 0
    with nogil:
        for i in range(codes.shape[0] - 1):
            previous[i] = latest[codes[i]]
            latest[codes[i]] = i
        for symbol in range(distinct):
            count, i = 0, latest[symbol]
            while i >= 0:
                count += counted_for[codes[i + 1]] != symbol
                counted_for[codes[i + 1]] = symbol
                i = previous[i]
            most = max(most, count)
    return most
