"""Finds repeats at a fixed distance, from the past alone."""

from libc.math cimport sqrt

import numpy as np

from mobpred.core._wide cimport wide

cdef enum:
    LONGEST = 512  # steps
    SEARCHES_PER_DOUBLING = 8
    SHORTEST_STREAK = 8
    STANDARD_ERRORS = 4  # are taken off a lag's rate of matches, as there are many lags to choose from


cdef wide count_matches(int* matches, const int* earlier, int symbol, Py_ssize_t reach) noexcept nogil:
    cdef Py_ssize_t lag
    for lag in range(1, reach + 1):
        matches[lag] += earlier[lag] == symbol


def find(const int[::1] codes):
    """After each item, the likeliest lag and the likeliest period so far, or 0.

    A lag copies one earlier item, and a period holds at all its multiples. The shortest lags match
    only because people stay, so the search starts where the matches first fall to their usual rate.
    """
    cdef Py_ssize_t at, lag, multiple, reach, first, n = codes.shape[0], next_search = 0
    result = np.zeros((2, n), np.intc)
    cdef int[:, ::1] found = result
    cdef const int[::1] backwards = np.asarray(codes)[::-1].copy()
    cdef int[::1] matches = np.zeros(LONGEST + 1, np.intc)
    cdef int best_lag = 0, best_period = 0
    cdef double usual, doubt, hits, trials, score, lag_score, period_score
    with nogil:
        for at in range(1, n):
            reach = min(at, LONGEST)
            count_matches(&matches[0], &backwards[n - 1 - at], codes[at], reach)
            if at >= next_search:
                next_search = at + 1 + at // SEARCHES_PER_DOUBLING
                hits = trials = best_lag = best_period = 0
                for lag in range(1, reach + 1):
                    hits, trials = hits + matches[lag], trials + at + 1 - lag
                usual, first = hits / trials, 1
                while first < reach and matches[first] > usual * (at + 1 - first):
                    first += 1
                lag_score = period_score = usual
                doubt = STANDARD_ERRORS * sqrt(usual * (1 - usual))
                for lag in range(first + 1, reach + 1):
                    hits = trials = 0
                    multiple = lag
                    while multiple <= reach:
                        hits, trials = hits + matches[multiple], trials + at + 1 - multiple
                        multiple += lag
                    score = hits / trials - doubt / sqrt(trials)
                    if score > period_score:
                        best_period, period_score = lag, score
                    trials = at + 1 - lag
                    score = matches[lag] / trials - doubt / sqrt(trials)
                    if score > lag_score:
                        best_lag, lag_score = lag, score
            found[0, at], found[1, at] = best_lag, best_period
    return result


def exact_repeats(const int[::1] codes):
    """After each item, a lag at which the latest items repeat exactly, and how many times over, or 0."""
    cdef int at, lag, n = codes.shape[0], best = 0, streak = 0, length
    result = np.zeros(n, np.intc), np.zeros(n, np.float32)
    cdef int[::1] lags = result[0], moved_here_before = np.empty(n, np.intc)
    cdef int[::1] latest = np.full(np.max(codes) + 1, -1, np.intc)
    cdef float[::1] times = result[1]
    cdef int earlier, needed
    with nogil:
        for at in range(1, n):
            if best and codes[at] == codes[at - best]:
                streak += 1
            else:
                best = streak = 0
            if codes[at] != codes[at - 1]:
                earlier = moved_here_before[at] = latest[codes[at]]
                latest[codes[at]] = at
                while earlier >= 0 and at - earlier <= LONGEST and streak < LONGEST:
                    lag = at - earlier
                    needed = max(streak + 1, lag, SHORTEST_STREAK)
                    if needed <= earlier + 1 and codes[at + 1 - needed] == codes[earlier + 1 - needed]:
                        length = 0
                        while length <= earlier and codes[at - length] == codes[earlier - length]:
                            length += 1
                        if length >= needed:
                            best, streak = lag, length
                    earlier = moved_here_before[earlier]
            if best:
                lags[at], times[at] = best, streak / <float>best
    return result
