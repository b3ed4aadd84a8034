"""Weighted votes for places, as steps × voters × votes. A weight of 0 ends a voter's votes."""

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top


def elected(const long long[:, :, ::1] places, const float[:, :, ::1] weights, int count):
    """Each step's `count` places with the most weight, filled up with -1."""
    result = np.full((places.shape[0], count), -1, np.int64)
    cdef long long[:, ::1] winners = result
    cdef long long[::1] named = np.empty(places.shape[1] * places.shape[2], np.int64)
    cdef float[::1] totals = np.empty(named.shape[0], np.float32), top = np.empty(count, np.float32)
    cdef int[::1] slots = np.empty(count, np.intc)
    cdef int step, voter, vote, at, used, kept
    for step in range(places.shape[0]):
        used = kept = 0
        for voter in range(places.shape[1]):
            for vote in range(places.shape[2]):
                if weights[step, voter, vote] == 0:
                    break
                named[used], totals[used], at = places[step, voter, vote], 0, 0
                while named[at] != named[used]:
                    at += 1
                totals[at] += weights[step, voter, vote]
                used += at == used
        for at in range(used):
            if named[at] >= 0:
                kept = keep_top(totals[at], at, top, slots, kept)
        for at in range(kept):
            winners[step, at] = named[slots[at]]
    return result


def shares(const long long[:, :, ::1] places, const float[:, :, ::1] weights, const long long[:, ::1] options, bint is_net):
    """Steps × options × voters: each option's weight, and if `is_net`, less that of those not on offer."""
    result = np.zeros((options.shape[0], options.shape[1], places.shape[1]), np.float32)
    cdef float[:, :, ::1] share = result
    cdef float[::1] rest = np.empty(places.shape[1], np.float32)
    cdef int step, voter, vote, at, count = options.shape[1]
    cdef long long place
    for step in range(places.shape[0]):
        for voter in range(places.shape[1]):
            rest[voter] = 0
            for vote in range(places.shape[2]):
                if weights[step, voter, vote] == 0:
                    break
                place = places[step, voter, vote]
                at = 0 if place >= 0 else count
                while at < count and options[step, at] != place:
                    at += 1
                if at < count:
                    share[step, at, voter] += weights[step, voter, vote]
                else:
                    rest[voter] += weights[step, voter, vote]
        for at in range(count if is_net else 0):
            for voter in range(places.shape[1]):
                share[step, at, voter] -= rest[voter]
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
