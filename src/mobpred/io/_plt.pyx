"""The rows of a PLT file. Files are small and many, where a general CSV parser spends most of its
time setting up."""

from libc.math cimport NAN
from libc.stdlib cimport strtod
from libc.string cimport memchr

import numpy as np

cdef enum:
    HEADER_LINES = 6
    SHORTEST_ROW = 24  # commas, date and time
    EXACT_DIGITS = 15  # up to here, digits / 10 ** decimals is the nearest double

cdef double[EXACT_DIGITS + 1] POWERS = [10.0**power for power in range(EXACT_DIGITS + 1)]


cdef inline const char* number(const char* start, double* value) noexcept nogil:
    """Parse one field. Returns the start of the next, or NULL if this is no number and comma."""
    cdef const char* at = start + (start[0] == c'-')
    cdef const char* first = at
    cdef const char* point
    cdef char* end
    cdef unsigned long long digits = 0
    while c'0' <= at[0] <= c'9':
        digits, at = 10 * digits + (at[0] - c'0'), at + 1
    point = at = at + (at[0] == c'.')
    while c'0' <= at[0] <= c'9':
        digits, at = 10 * digits + (at[0] - c'0'), at + 1
    if at[0] == c',' and digits and at - first <= EXACT_DIGITS + 1 and at - point <= EXACT_DIGITS:
        value[0] = (-1 if first > start else 1) * <double>digits / POWERS[at - point]
        return at + 1
    if start[0] == c',':
        value[0] = NAN
        return start + 1
    if start[0] == c'\r' or start[0] == c'\n':
        return NULL
    value[0] = strtod(start, &end)
    return end + 1 if end[0] == c',' and end > start else NULL


cdef inline const char* after_comma(const char* at, const char* end) noexcept nogil:
    while at < end and at[0] != c',':
        at += 1
    return at + 1 if at < end else NULL


def parse(bytes content):
    """Rows of latitude, longitude and day count, and the first broken line's number, or 0."""
    cdef const char* at = content  # bytes end in a NUL, which stops every scan
    cdef const char* file_end = at + len(content)
    cdef const char* end
    cdef Py_ssize_t line = 0, count = 0, broken = 0
    result = np.empty((3, len(content) // SHORTEST_ROW + 1))
    cdef double[:, ::1] rows = result
    with nogil:
        while at < file_end:
            line += 1
            end = <const char*>memchr(at, c'\n', file_end - at)
            end = end if end else file_end
            if line > HEADER_LINES and end - at > (at[0] == c'\r'):
                at = number(at, &rows[0, count]) if end - at >= SHORTEST_ROW else NULL
                at = number(at, &rows[1, count]) if at else NULL
                at = after_comma(at, end) if at else NULL
                at = after_comma(at, end) if at else NULL
                at = number(at, &rows[2, count]) if at else NULL
                # What remains is "2008-10-23,02:53:04", and perhaps a carriage return.
                if not at or not 19 <= end - at <= 21 or at[10] != c',':
                    broken = line
                    break
                count += 1
            at = end + 1
    return result[:, :count], broken or (line if 0 < line < HEADER_LINES else 0)
