cdef inline int keep_top(
    float score, int slot, float[::1] scores, int[::1] slots, int kept
) noexcept nogil:
    """Put a slot among the `kept` best so far, if it belongs there, and say how many there are now."""
    cdef int at, room = scores.shape[0]
    if kept == room and score <= scores[kept - 1]:
        return kept
    at = min(kept, room - 1)
    while at and scores[at - 1] < score:
        scores[at], slots[at] = scores[at - 1], slots[at - 1]
        at -= 1
    scores[at], slots[at] = score, slot
    return min(kept + 1, room)
