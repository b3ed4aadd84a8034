"""The sampling clock of Smith et al.: which fix each tick takes."""

import numpy as np


cdef inline long long tick_after(long long time, long long origin, long long step) noexcept nogil:
    cdef long long phase = (time - origin) % step
    return time + step - (phase + step if phase < 0 else phase)


def sample(
    const long long[::1] time,
    const long long[::1] starts,
    long long step,
    bint lagging,
    bint near_only,
    Py_ssize_t capacity,
):
    """Indices of the sampled fixes. Trajectory k is `time[starts[k]:starts[k + 1]]`."""
    result = np.empty(capacity, np.int64)
    cdef long long[::1] taken = result
    cdef Py_ssize_t k, i, nearest, count = 1, count_before = 0
    cdef long long tick, origin = time[0]
    taken[0] = 0
    with nogil:
        for k in range(starts.shape[0] - 1):
            tick = tick_after(time[starts[k]], origin, step)
            for i in range(starts[k] + 1, starts[k + 1]):
                while tick < time[i]:
                    nearest = i - 1 if tick - time[i - 1] <= time[i] - tick else i
                    if near_only and 2 * max(tick - time[nearest], time[nearest] - tick) > step:
                        # Leap over the gap, which may be years long.
                        tick = tick_after(max(tick, time[i] - step), origin, step)
                        continue
                    taken[count] = nearest
                    count += 1
                    tick += step
                    if lagging:
                        break
            if lagging and count - count_before < 2:
                count = count_before
            count_before = count
    return result[:count]
