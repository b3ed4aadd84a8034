"""Numbers integers by first appearance. Every sequence passes through here, most of them short and
full of runs, where pandas' `factorize` takes several times as long."""

import numpy as np


cdef inline Py_ssize_t slot(
    long long value, const int[::1] table, int bits, const long long[::1] distinct
) noexcept nogil:
    """Where the value's code + 1 is, or would go."""
    cdef unsigned long long mixed = <unsigned long long>value * 0x9E3779B97F4A7C15ULL
    cdef Py_ssize_t at = ((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15ULL) >> (64 - bits)
    while table[at] and distinct[table[at] - 1] != value:
        at = (at + 1) & (table.shape[0] - 1)
    return at


def number(const long long[::1] values):
    cdef Py_ssize_t i, k, at, n = values.shape[0]
    result = np.empty(n, np.intc)
    cdef int[::1] codes = result
    cdef long long[::1] distinct = np.empty(n, np.longlong)
    cdef int bits = 11, count = 0, code = 0
    cdef int[::1] table = np.zeros(1 << bits, np.intc)
    for i in range(n):
        if i == 0 or values[i] != values[i - 1]:
            at = slot(values[i], table, bits, distinct)
            if not table[at]:
                distinct[count] = values[i]
                count += 1
                table[at] = count
            code = table[at] - 1
            if 2 * count > table.shape[0]:
                bits += 2
                table = np.zeros(1 << bits, np.intc)
                for k in range(count):
                    table[slot(distinct[k], table, bits, distinct)] = k + 1
        codes[i] = code
    return result
