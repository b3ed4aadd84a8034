"""The rows of a PLT file.

With Arrow's parser in its place, `benchmarks/readers.py` read Geolife 1.6 times as fast as fastmob,
and the goal is 2.
"""

from libc.math cimport NAN
from libc.stdlib cimport strtod
from libc.string cimport memchr

import numpy as np

cdef enum:
    HEADER_LINES = 6
    SHORTEST_ROW = 7  # bytes: six commas and a line end
    EXACT_DIGITS = 15  # up to here, digits / 10 ** decimals is the nearest double

cdef double[EXACT_DIGITS + 1] POWERS = [10.0**power for power in range(EXACT_DIGITS + 1)]


cdef inline bint is_digit(char byte) noexcept nogil:
    return c'0' <= byte <= c'9'


cdef inline const char* decimal(const char* start, double* value) noexcept nogil:
    """Returns the end of the number. With no number there, that is `start`, and the value NaN."""
    cdef const char* at = start + (start[0] == c'-')
    cdef const char* first = at
    cdef const char* point
    cdef char* end
    cdef unsigned long long digits = 0
    while is_digit(at[0]):
        digits, at = 10 * digits + (at[0] - c'0'), at + 1
    cdef Py_ssize_t whole = at - first
    point = at = at + (at[0] == c'.')
    while is_digit(at[0]):
        digits, at = 10 * digits + (at[0] - c'0'), at + 1
    if not whole + (at - point):
        value[0] = NAN
        return start
    if whole + (at - point) > EXACT_DIGITS or at[0] | 0x20 == c'e':
        value[0] = strtod(start, &end)
        return end
    value[0] = (-1 if first > start else 1) * <double>digits / POWERS[at - point]
    return at


cdef inline const char* field_end(const char* at, const char* line_end) noexcept nogil:
    while at < line_end and at[0] != c',':
        at += 1
    return at


def parse(bytes content):
    """Latitudes, longitudes and day counts, and the number of the first broken line, or 0."""
    cdef const char* at = content  # bytes end in a NUL, which stops every scan
    cdef const char* file_end = at + len(content)
    cdef const char* end
    cdef Py_ssize_t line = 0, count = 0, field, broken = 0
    result = np.empty((len(content) // SHORTEST_ROW + 1, 3))
    cdef double[:, ::1] rows = result
    with nogil:
        while at < file_end and not broken:
            line += 1
            end = <const char*>memchr(at, c'\n', file_end - at)
            end = end if end else file_end
            if line > HEADER_LINES and end - at > (at[0] == c'\r'):
                # lat, lon, 0, feet, days, date, time. The days say all that the last two say.
                for field in range(6):
                    if field < 2 or field == 4:
                        at = decimal(at, &rows[count, min(field, 2)])
                    else:
                        at = field_end(at, end)
                    if at[0] != c',':
                        broken = line
                        break
                    at += 1
                if memchr(at, c',', end - at):
                    broken = line
                count += 1
            at = end + 1
    return result[:count].copy(), broken or (line if 1 < line < HEADER_LINES else 0)
