"""Where a person went before, from places and at times like the present ones.

A sequence is seen as its runs: `places[k]` is the k-th, and move k leads into it. Each query looks
at a bounded number of earlier moves, so the time is linear.
"""

from libc.math cimport exp

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top

# The evidence for going to a place: weighted counts of earlier moves to it.
cdef enum:
    ANY, RECENT, NEAR_HOUR, NEAR_HOUR_ON_WEEKDAY, NEAR_HOUR_LATELY, TODAY
    AHEAD, AHEAD_ON_WEEKDAY, NEXT_THAT_DAY, NEXT_THAT_WEEK, THIS_WEEK
    NEXT_ON_LIKE_DAY, HERE_ON_LIKE_DAY, HERE_AFTER_ONE_NEAR_HOUR
    FROM_HERE, HERE_RECENT, HERE_AFTER_ONE, HERE_AFTER_TWO, HERE_NEAR_HOUR, HERE_ON_WEEKDAY
    WAS_LAST, WAS_SECOND_LAST, TO_HERE, COUNTS

cdef enum:
    LOOK_BACK = 256
    LOOK_BACK_FROM_HERE = 128
    DAY_MINUTES = 1440

UNTIMED = [
    ANY, RECENT, FROM_HERE, HERE_RECENT, HERE_AFTER_ONE, HERE_AFTER_TWO, WAS_LAST, WAS_SECOND_LAST, TO_HERE
]
NAMES = (
    "any recent near_hour near_hour_on_weekday near_hour_lately today ahead ahead_on_weekday "
    "next_that_day next_that_week this_week next_on_like_day here_on_like_day "
    "here_after_one_near_hour from_here here_recent here_after_one here_after_two "
    "here_near_hour here_on_weekday was_last was_second_last to_here"
).split()
CANDIDATES = 8


cdef float[::1] fading(minutes, double scale_minutes):
    return np.exp(-minutes / scale_minutes).astype(np.float32)


LATER = np.arange(DAY_MINUTES)
cdef float[::1] SOON = fading(LATER, 180)
cdef float[::1] NEAR = fading(np.minimum(LATER, DAY_MINUTES - LATER), 120)
cdef float[::1] NEARER = fading(np.minimum(LATER, DAY_MINUTES - LATER), 60)

# By weekday and days back. Weekends are alike, and so are workdays an even number of days apart,
# as timetables repeat on Monday, Wednesday and Friday, and on Tuesday and Thursday.
KIND_OF_DAY = np.array([0, 1, 0, 1, 0, 2, 2])
cdef float[:, ::1] LIKENESS = (
    KIND_OF_DAY[:, None] == KIND_OF_DAY[np.subtract.outer(range(7), range(7))]
).astype(np.float32)


def gather(
    const int[::1] places,
    const int[::1] move_day,
    const int[::1] move_minute,
    const int[::1] arrival,
    const int[::1] run_of_query,
    const int[::1] query_day,
    const int[::1] query_minute,
):
    """Each query's likeliest next places, padded with -1, and the evidence for each."""
    cdef Py_ssize_t queries = run_of_query.shape[0], wanted = CANDIDATES, q, k, slot, at, column
    found = np.full((queries, wanted), -1, np.intc), np.zeros((queries, wanted, COUNTS), np.float32)
    cdef int[:, ::1] candidate = found[0]
    cdef float[:, :, ::1] evidence = found[1]
    cdef int distinct = np.max(places) + 1
    cdef int[::1] slot_of = np.full(distinct, -1, np.intc), latest = np.full(distinct, -1, np.intc)
    cdef int[::1] same_place_before = np.empty(places.shape[0], np.intc)
    cdef int[::1] place_in = np.empty(LOOK_BACK + LOOK_BACK_FROM_HERE + 1, np.intc)
    cdef float[:, ::1] tally = np.empty((place_in.shape[0], COUNTS), np.float32)
    cdef float[::1] top_score = np.empty(wanted, np.float32)
    cdef int[::1] top_slot = np.empty(wanted, np.intc)
    cdef int now, here, last, second_last, used, kept, apart, days, looked, clock, ago, ahead, weekday
    cdef float slow, fast, score
    cdef float* counts
    with nogil:
        for k in range(places.shape[0]):
            same_place_before[k] = latest[places[k]]
            latest[places[k]] = k
        for q in range(queries):
            now, used = run_of_query[q], 0
            here, clock = places[now], query_day[q] * DAY_MINUTES + query_minute[q]
            weekday = ((query_day[q] + 3) % 7 + 7) % 7
            last = places[now - 1] if now > 0 else -1
            second_last = places[now - 2] if now > 1 else -1

            slow = fast = 1
            for k in range(now - 1, max(now - LOOK_BACK, 0) - 1, -1):
                if places[k] == here:
                    continue
                counts = &tally[claim(places[k], slot_of, place_in, tally, &used), 0]
                apart, days = abs(query_minute[q] - move_minute[k]), query_day[q] - move_day[k]
                counts[ANY] += slow
                counts[RECENT] += fast
                counts[NEAR_HOUR] += slow * NEAR[apart]
                counts[NEAR_HOUR_ON_WEEKDAY] += NEAR[apart] * (days % 7 == 0 and days > 0)
                counts[NEAR_HOUR_LATELY] += fast * NEAR[apart]
                counts[TODAY] += days == 0
                counts[THIS_WEEK] += days < 7
                ago = clock - arrival[k]
                days, ahead = ago // DAY_MINUTES + 1, DAY_MINUTES - 1 - ago % DAY_MINUTES
                if ago >= 0:
                    counts[AHEAD] += slow * SOON[ahead]
                    counts[AHEAD_ON_WEEKDAY] += SOON[ahead] * (days % 7 == 0)
                    if k and clock - arrival[k - 1 - (k > 1 and places[k - 1] == here)] >= days * DAY_MINUTES:
                        counts[NEXT_THAT_DAY] += 1 / (1 + <float>0.2 * days)
                        counts[NEXT_THAT_WEEK] += (days % 7 == 0) / (1 + <float>0.05 * days)
                        counts[NEXT_ON_LIKE_DAY] += LIKENESS[weekday, days % 7] / (1 + <float>0.05 * days)
                counts[TO_HERE] += slow * (places[k + 1] == here)
                slow *= <float>0.995
                fast *= <float>0.9

            slow = fast = 1
            k = same_place_before[now]
            for looked in range(LOOK_BACK_FROM_HERE):
                if k < 0:
                    break
                counts = &tally[claim(places[k + 1], slot_of, place_in, tally, &used), 0]
                apart = abs(query_minute[q] - move_minute[k + 1])
                days = query_day[q] - move_day[k + 1]
                counts[FROM_HERE] += slow
                counts[HERE_RECENT] += fast
                if k > 0 and places[k - 1] == last:
                    counts[HERE_AFTER_ONE] += slow
                    counts[HERE_AFTER_ONE_NEAR_HOUR] += NEAR[apart]
                    counts[HERE_AFTER_TWO] += slow * (k > 1 and places[k - 2] == second_last)
                counts[HERE_NEAR_HOUR] += slow * NEAR[apart]
                counts[HERE_ON_WEEKDAY] += NEARER[apart] * (days % 7 == 0 and days > 0)
                counts[HERE_ON_LIKE_DAY] += NEARER[apart] * LIKENESS[weekday, max(days, 0) % 7]
                slow *= <float>0.99
                fast *= <float>0.7
                k = same_place_before[k]

            kept = 0
            for slot in range(used):
                slot_of[place_in[slot]] = -1
                counts = &tally[slot, 0]
                counts[WAS_LAST] = place_in[slot] == last
                counts[WAS_SECOND_LAST] = place_in[slot] == second_last
                score = (
                    <float>0.1 * counts[ANY] + counts[RECENT] + counts[NEAR_HOUR_ON_WEEKDAY]
                    + counts[FROM_HERE] + 2 * counts[HERE_RECENT] + 4 * counts[HERE_AFTER_ONE]
                )
                kept = keep_top(score, slot, top_score, top_slot, kept)
            for at in range(kept):
                candidate[q, at] = place_in[top_slot[at]]
                for column in range(COUNTS):
                    evidence[q, at, column] = tally[top_slot[at], column]
    return found


cdef inline int claim(
    int place, int[::1] slot_of, int[::1] place_in, float[:, ::1] tally, int* used
) noexcept nogil:
    """The place's row of `tally`, which is cleared at its first use in a query."""
    cdef Py_ssize_t column
    if slot_of[place] < 0:
        slot_of[place], place_in[used[0]] = used[0], place
        for column in range(COUNTS):
            tally[used[0], column] = 0
        used[0] += 1
    return slot_of[place]
