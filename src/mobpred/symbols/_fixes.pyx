"""What each fix is worth: how noisy the device is, and which fixes cannot be believed."""

from libc.math cimport exp2, log2, round, sqrt

from mobpred.symbols._median cimport median

cdef enum:
    SAMPLES = 96

cdef double MAX_NOISE_M = 150, STILL_M = 300, SHORT_LAG_MINUTES = 2, LONG_LAG_MINUTES = 55
cdef double MEDIAN_PRODUCT = 1.2  # of (b - a) · (b - c), for three fixes with a noise of 1
cdef double GROUND_M_PER_MINUTE = 4200, AIR_M_PER_MINUTE = 20_000, BOARDING_MINUTES = 20
cdef double LONGEST_JUMP_MINUTES = 1440
cdef double LEAST_LASTING = 0.15


cdef double apart_m(Fixes* fixes, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """On a flat map, which is near enough to tell a step from a journey."""
    cdef double east_m = wrapped(fixes.lon[a] - fixes.lon[b]) * east_scale(fixes.lat[a])
    return sqrt(east_m ** 2 + north_m(fixes.lat[a] - fixes.lat[b]) ** 2)


cdef void screen(Fixes* fixes) noexcept nogil:
    """Set each fix's verdict, which starts as KEPT, and the device's noise."""
    fixes.noise_scale = 1
    if fixes.accuracy_m:
        mark_coarse(fixes)
    mark_impossible(fixes)
    cdef double quick = 1, slow = noise_scale(fixes, LONG_LAG_MINUTES)
    if slow > 1:  # what takes an hour to show is drift
        quick = noise_scale(fixes, SHORT_LAG_MINUTES)
    fixes.noise_scale, fixes.lasting = slow, max(1 - sqrt(quick / slow), LEAST_LASTING)


cdef inline Py_ssize_t sampled(Fixes* fixes, unsigned int number) noexcept nogil:
    """Steps of the golden ratio cover the rows evenly, and keep time with no burst."""
    return (<unsigned int> (number * 0x9E3779B9U) * <unsigned long long> fixes.count) >> 32


cdef void mark_coarse(Fixes* fixes) noexcept nogil:
    """A device that has nothing better keeps its usual fixes."""
    cdef double sample[SAMPLES]
    cdef Py_ssize_t i
    for i in range(SAMPLES):
        sample[i] = variance_of(fixes, sampled(fixes, i))
    cdef double limit = max(MAX_NOISE_M ** 2, 4 * median(sample, SAMPLES))
    for i in range(fixes.count):
        if variance_of(fixes, i) > limit:
            fixes.verdict[i] = COARSE


cdef void mark_impossible(Fixes* fixes) noexcept nogil:
    cdef Py_ssize_t i, last = -1
    cdef double wait, most_m, degrees
    for i in range(fixes.count):
        if fixes.verdict[i]:
            continue
        if last >= 0:
            degrees = fabs(fixes.lat[i] - fixes.lat[last]) + fabs(fixes.lon[i] - fixes.lon[last])
            if north_m(degrees) > GROUND_M_PER_MINUTE:  # which spares nearly all hops the rest
                wait = minutes(fixes, last, i) + 1  # times may be rounded to the minute
                most_m = max(GROUND_M_PER_MINUTE * wait, AIR_M_PER_MINUTE * (wait - BOARDING_MINUTES))
                if north_m(degrees) > most_m and apart_m(fixes, last, i) > most_m:
                    mark_briefer_side(fixes, last, i)
        if not fixes.verdict[i]:
            last = i


cdef void mark_briefer_side(Fixes* fixes, Py_ssize_t before, Py_ssize_t after) noexcept nogil:
    """Of a jump's two sides, the briefer one is false if the trace goes there and comes back."""
    cdef double jump_m = apart_m(fixes, before, after)
    cdef Py_ssize_t[2] start = [after, before], end = [after, before], step = [1, -1]
    cdef double[2] lasted = [0, 0]
    cdef Py_ssize_t i
    cdef int side
    while True:
        side = lasted[1] < lasted[0]
        if lasted[side] > LONGEST_JUMP_MINUTES:
            return
        end[side] += step[side]
        if not 0 <= end[side] < fixes.count:
            lasted[side] = 2 * LONGEST_JUMP_MINUTES
        elif fixes.verdict[end[side]] or apart_m(fixes, start[side], end[side]) < jump_m / 3:
            lasted[side] = fabs(minutes(fixes, start[side], end[side]))
        elif apart_m(fixes, start[1 - side], end[side]) < apart_m(fixes, start[side], end[side]):
            break
        else:
            return
    for i in range(min(start[side], end[side] + 1), max(start[side] + 1, end[side])):
        fixes.verdict[i] = fixes.verdict[i] or IMPOSSIBLE


cdef double noise_scale(Fixes* fixes, double lag_minutes) noexcept nogil:
    """How many times the variance exceeds what the fixes state, or what good GPS has.

    Noise takes a fix away from both an earlier and a later one, and movement does not.
    """
    cdef double products[SAMPLES]
    cdef double scale, east_a, east_c, north_a, north_c, near
    cdef Py_ssize_t a, b, c, sample, still = 0, tried = min(SAMPLES, fixes.count)
    for sample in range(tried):
        b = sampled(fixes, sample)
        a, c = lagged(fixes, b, -1, lag_minutes), lagged(fixes, b, 1, lag_minutes)
        if a < 0 or c < 0 or fixes.verdict[b]:
            continue
        scale, near = east_scale(fixes.lat[b]), STILL_M ** 2 + 25 * variance_of(fixes, b)
        east_a = wrapped(fixes.lon[b] - fixes.lon[a]) * scale
        east_c = wrapped(fixes.lon[b] - fixes.lon[c]) * scale
        north_a, north_c = north_m(fixes.lat[b] - fixes.lat[a]), north_m(fixes.lat[b] - fixes.lat[c])
        if max(east_a ** 2 + north_a ** 2, east_c ** 2 + north_c ** 2) < near:
            products[still] = (east_a * east_c + north_a * north_c) / variance_of(fixes, b)
            still += 1
    if still < max(10, tried // 5):
        return 1
    # In steps, so that a little more data seldom changes any earlier stay.
    return exp2(round(2 * log2(max(median(products, still) / MEDIAN_PRODUCT, 1))) / 2)


cdef inline Py_ssize_t lagged(
    Fixes* fixes, Py_ssize_t start, Py_ssize_t step, double lag_minutes
) noexcept nogil:
    """A kept fix that is at least the lag earlier or later, or -1."""
    cdef Py_ssize_t i = start + step
    while 0 <= i < fixes.count:
        if fabs(minutes(fixes, start, i)) >= lag_minutes and not fixes.verdict[i]:
            return i
        i += step + (i - start) // 8
    return -1
