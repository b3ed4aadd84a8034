"""What followed each context before.

An outcome is either a place, or a recency rank: 0 for staying, 1 for the place before this one, and
so on. Counts of ranks carry over from place to place. Each context keeps its commonest outcomes
only, so a step takes a bounded time.
"""

cimport cython
from libc.string cimport memset

import numpy as np

cdef enum:
    FAR = 16  # the rank of a known place that is further back
    NEW = 17  # the rank of a first visit
    KEPT = 5  # outcomes for each context
    CYCLES = 24  # how many periods back to look

cdef float SLIGHT = 0.01  # a count that is next to nothing

cdef struct Tally:
    float total
    int outcome[KEPT]
    float count[KEPT]  # in descending order, and 0 in a free slot

TALLY = np.dtype([("total", "f"), ("outcome", "i", KEPT), ("count", "f", KEPT)])


cdef inline int move_to_front(int* recent, int place) noexcept nogil:
    """Gives the place's rank until now."""
    cdef int rank, carried = place
    for rank in range(FAR):
        recent[rank], carried = carried, recent[rank]
        if carried == place:
            return rank
    return FAR


def recency_ranks(const int[::1] codes):
    result = np.empty(codes.shape[0], np.intc)
    cdef int[::1] ranks = result, recent = np.full(FAR, -1, np.intc)
    cdef int at, known = 0
    for at in range(codes.shape[0]):
        ranks[at] = move_to_front(&recent[0], codes[at])
        if codes[at] == known:
            ranks[at], known = NEW, known + 1
    return result


cdef inline void note(Tally* tally, int outcome, float least, float decay) noexcept nogil:
    """Count an outcome. If it is not among those kept, it comes with the count `least`."""
    cdef int at, slot = KEPT - 1
    tally.total = tally.total * decay + 1
    if decay < 1:
        for at in range(KEPT):
            tally.count[at] *= decay * (tally.count[at] > SLIGHT)  # so a faded outcome is forgotten
    for at in range(KEPT):
        if tally.outcome[at] == outcome and tally.count[at] > 0:
            slot, least = at, tally.count[at] + 1
            break
    if least >= tally.count[slot]:
        while slot and least >= tally.count[slot - 1]:
            tally.outcome[slot], tally.count[slot] = tally.outcome[slot - 1], tally.count[slot - 1]
            slot -= 1
        tally.outcome[slot], tally.count[slot] = outcome, least


@cython.final
cdef class Counter:
    """It counts what follows the steps `counted`, in the `contexts` that it is given for them.

    Those are steps × kinds, of which the first `place_kinds` count places. `repeats` says how often
    each step's outcome has come in its context, that step included. Below 0, it is not counted.
    """

    cdef const int[::1] codes, ranks, periods
    cdef const long long[::1] counted
    cdef const int[:, ::1] contexts
    cdef const float[:, ::1] repeats
    cdef const float[::1] decays
    cdef Tally[::1] tallies
    cdef int[::1] recent
    cdef int place_kinds, done

    def __init__(self, codes, ranks, periods, counted, contexts, repeats, decays, place_kinds):
        self.codes, self.ranks, self.periods, self.counted = codes, ranks, periods, counted
        self.contexts, self.repeats, self.decays = contexts, repeats, decays
        self.place_kinds, self.recent = place_kinds, np.full(FAR, -1, np.intc)
        self.tallies = np.zeros(contexts.max() + 1, TALLY)

    def votes(self, const long long[::1] steps):
        """At the next of its steps, the commonest places and their shares: by context, then by period."""
        cdef int kinds = self.decays.shape[0], row = 0, kind, at, now, place, lag
        shape = steps.shape[0], kinds + 1, KEPT + 1
        result = np.empty(shape, np.int64), np.empty(shape, np.float32)
        cdef long long[:, :, ::1] places = result[0]
        cdef float[:, :, ::1] shares = result[1]
        cdef float unit, rest
        cdef Tally* tally
        cdef Tally cycle
        while row < steps.shape[0]:
            now = self.counted[self.done]
            move_to_front(&self.recent[0], self.codes[now])
            if now == steps[row]:
                memset(&cycle, 0, sizeof(Tally))
                lag = self.periods[now]
                for at in range(min(CYCLES, (now + 1) // lag) if lag else 0, 0, -1):
                    note(&cycle, self.codes[now + 1 - at * lag], 1, 1)
                for kind in range(kinds + 1):
                    tally = &self.tallies[self.contexts[self.done, kind]] if kind < kinds else &cycle
                    unit, rest = 1 / (tally.total + 1), tally.total
                    for at in range(KEPT):
                        place, rest = tally.outcome[at], rest - tally.count[at]
                        if self.place_kinds <= kind < kinds:
                            place = self.recent[place] if place < FAR else -1
                        places[row, kind, at], shares[row, kind, at] = place, tally.count[at] * unit
                    places[row, kind, KEPT], shares[row, kind, KEPT] = -1, rest * unit
                row += 1
            # Only now is the next item looked at.
            for kind in range(kinds):
                place = self.codes[now + 1] if kind < self.place_kinds else self.ranks[now + 1]
                tally = &self.tallies[self.contexts[self.done, kind]]
                if self.repeats[self.done, kind] > 0:
                    note(tally, place, self.repeats[self.done, kind], self.decays[kind])
            self.done += 1
        return result
