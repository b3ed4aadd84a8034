cdef struct Spot:
    double x, y, z  # in metres from the centre of the Earth
    double variance  # of that position, in square metres
    int place


cdef class Places:
    cdef Spot* spots
    cdef int* heads
    cdef int* links
    cdef int* linked
    cdef int room, buckets, spot_count, link_count, place_count
    cdef double radius_m, box_m

    cdef void clear(self, Py_ssize_t most) noexcept nogil
    cdef Spot* nearest(self, Spot* point) noexcept nogil
    cdef Spot* add(self, Spot* point) noexcept nogil
    cdef void _link(self, Spot* spot) noexcept nogil
    cdef int _bucket(self, long long x, long long y, long long z) noexcept nogil
    cdef int _bucket_of(self, Spot* spot) noexcept nogil


cdef inline double reach_squared(double radius_m, double variance) noexcept nogil:
    """How far apart two positions at one spot may seem: the radius, widened by three times the noise."""
    return radius_m * radius_m + 9 * variance
