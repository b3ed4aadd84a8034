from libc.math cimport M_PI, cos, fabs, floor

cdef enum:
    KEPT, COARSE, IMPOSSIBLE


cdef struct Fixes:  # one person's
    Py_ssize_t count
    const long long* time_us
    const double* lat
    const double* lon
    const double* accuracy_m  # or NULL
    unsigned char* verdict
    double noise_scale  # what each fix's variance is multiplied by
    double lasting  # the share of that variance which no number of fixes averages away


cdef void screen(Fixes* fixes) noexcept nogil


cdef inline double north_m(double degrees) noexcept nogil:
    return degrees * (6371008.8 * M_PI / 180)


cdef inline double east_scale(double lat) noexcept nogil:
    return north_m(cos(lat * (M_PI / 180)))


cdef inline double wrapped(double degrees) noexcept nogil:
    return degrees if fabs(degrees) <= 180 else degrees - 360 * floor(degrees / 360 + 0.5)


cdef inline double minutes(Fixes* fixes, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return (fixes.time_us[end] - fixes.time_us[start]) * (1 / 6e7)


cdef inline double variance_of(Fixes* fixes, Py_ssize_t i) noexcept nogil:
    """Per axis. A stated accuracy is about 1.6 times the noise, and good GPS has 6 m of noise."""
    if fixes.accuracy_m and fixes.accuracy_m[i] > 0:
        return fixes.noise_scale * max(fixes.accuracy_m[i] * (1 / 1.6), 3) ** 2
    return fixes.noise_scale * 36


cdef double apart_m(Fixes* fixes, Py_ssize_t a, Py_ssize_t b) noexcept nogil
