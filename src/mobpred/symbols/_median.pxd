from libc.math cimport INFINITY, nextafter


cdef inline Py_ssize_t move_down(
    double* values, Py_ssize_t low, Py_ssize_t high, double limit
) noexcept nogil:
    """Move the values below `limit` to the front, with no branch. Returns where the rest start."""
    cdef Py_ssize_t i
    cdef double value
    for i in range(low, high):
        value = values[i]
        values[i] = values[low]
        values[low] = value
        low += value < limit
    return low


cdef inline double median(double* values, Py_ssize_t count) noexcept nogil:
    """Quickselect on `values[:count]`."""
    cdef Py_ssize_t i, cut, low = 0, high = count, middle = count // 2
    cdef unsigned long long draw = 1
    cdef double pivot, lower, a, b, c
    while True:
        draw = draw * 6364136223846793005ULL + 1442695040888963407ULL
        a, b, c = values[low], values[high - 1], values[low + ((draw >> 32) * (high - low) >> 32)]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = move_down(values, low, high, pivot)
        if cut == low:  # the pivot is the least: set all its equals aside
            cut = move_down(values, low, high, nextafter(pivot, INFINITY))
            if middle < cut:
                break
        low, high = (low if middle < cut else cut), (cut if middle < cut else high)
    if count % 2:
        return pivot
    lower = values[0]
    for i in range(1, middle):
        lower = max(lower, values[i])
    return (lower + pivot) / 2
