"""Weighted votes for places, as steps × voters × votes. A weight of 0 ends a voter's votes."""

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top


cdef inline int slot_of(long long place, const long long* places, int count, int* hints) noexcept nogil:
    """Its position among the first `count` places, or else `count`. `hints` mostly spare the search."""
    cdef int at = hints[place & 255]
    if at < 0 or places[at] == place:
        return at if at >= 0 else count
    at = 0
    while at < count and places[at] != place:
        at += 1
    return at


def elected(const long long[:, :, ::1] places, const float[:, :, ::1] weights, int count):
    """Each step's `count` places with the most weight, filled up with -1."""
    result = np.full((places.shape[0], count), -1, np.int64)
    cdef long long[:, ::1] winners = result
    cdef long long[::1] named = np.empty(places.shape[1] * places.shape[2], np.int64)
    cdef float[::1] totals = np.empty(named.shape[0], np.float32), top = np.empty(count, np.float32)
    cdef int[::1] slots = np.empty(count, np.intc), hints = np.full(256, -1, np.intc)
    cdef int step, voter, vote, at, used, kept
    for step in range(places.shape[0]):
        used = kept = 0
        for voter in range(places.shape[1]):
            for vote in range(places.shape[2]):
                if weights[step, voter, vote] == 0:
                    break
                at = slot_of(places[step, voter, vote], &named[0], used, &hints[0])
                if at == used:
                    named[at], totals[at], used = places[step, voter, vote], 0, used + 1
                    hints[named[at] & 255] = at
                totals[at] += weights[step, voter, vote]
        for at in range(used):
            hints[named[at] & 255] = -1
            if named[at] >= 0:
                kept = keep_top(totals[at], at, top, slots, kept)
        for at in range(kept):
            winners[step, at] = named[slots[at]]
    return result


def shares(const long long[:, :, ::1] places, const float[:, :, ::1] weights, const long long[:, ::1] options):
    """Steps × options × voters: the weight of each option. One more option has that of all the rest."""
    result = np.zeros((options.shape[0], options.shape[1] + 1, places.shape[1]), np.float32)
    cdef float[:, :, ::1] share = result
    cdef int[::1] hints = np.full(256, -1, np.intc)
    cdef int step, voter, vote, at, count = options.shape[1]
    for step in range(places.shape[0]):
        for at in range(count):
            hints[options[step, at] & 255] = at
        for voter in range(places.shape[1]):
            for vote in range(places.shape[2]):
                if weights[step, voter, vote] == 0:
                    break
                at = slot_of(places[step, voter, vote], &options[step, 0], count, &hints[0])
                share[step, at if places[step, voter, vote] >= 0 else count, voter] += weights[step, voter, vote]
        for at in range(count):
            hints[options[step, at] & 255] = -1
    return result


def distinct(const long long[:, ::1] places, const long long[::1] barred, int count):
    """Each row's first `count` different places but the one that is barred, filled up with -1."""
    result = np.full((places.shape[0], count), -1, np.int64)
    cdef long long[:, ::1] kept = result
    cdef int step, column, at, used
    for step in range(places.shape[0]):
        used = 0
        for column in range(places.shape[1]):
            if used < count and 0 <= places[step, column] != barred[step]:
                at = 0
                while at < used and kept[step, at] != places[step, column]:
                    at += 1
                kept[step, at] = places[step, column]
                used += at == used
    return result
