"""What a person's earlier visits say about each place, given the latest time that is known.

Step i is told the time `told[i]`, and the move into visit k was predicted at step k - 1. So moves
are compared by the time that was known before each. A step looks at a bounded number of visits.
"""

from libc.string cimport memcpy, memset

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top

# Weighted counts of earlier moves to a place.
cdef enum:
    ANY, LAST_FEW, LAST_MANY, LAST_DAYS, LAST_WEEKS, TODAY
    SAME_HOUR, NEAR_HOUR, NEAR_HOUR_LATELY, LIKE_DAY, SAME_WEEKDAY, AHEAD, AHEAD_ON_LIKE_DAY
    LIKE_WAIT, LIKE_TRIP, HERE, HERE_LATELY, HERE_NEAR_HOUR, HERE_ON_LIKE_DAY, HERE_LIKE_WAIT
    HERE_LIKE_TRIP, AFTER_TWO, TO_HERE, SAME_OUTING, LAST_HOURS, SAME_MINUTE, LIKE_ABSENCE
    LEAVING_ON_LIKE_DAY, LEAVING_ON_WEEKDAY, LEAVING_HERE, COUNTS
    # Then totals over the visits to it.
    SEEN = COUNTS
    LAST_VISIT, FIRST_VISIT, STAY_MINUTES, WIDTH

cdef enum:
    LOOK_BACK = 512
    DAY = 1440
    FADED = 60 * 24  # hours
    SLOT = 15  # minutes
    DAY_SLOTS = DAY // SLOT
    WEEK_SLOTS = 7 * DAY_SLOTS

COUNT_NAMES = (
    "any last_few last_many last_days last_weeks today same_hour near_hour near_hour_lately "
    "like_day same_weekday ahead ahead_on_like_day like_wait like_trip here here_lately "
    "here_near_hour here_on_like_day here_like_wait here_like_trip after_two to_here same_outing "
    "last_hours same_minute like_absence leaving_on_like_day leaving_on_weekday leaving_here"
).split()
TOTAL_NAMES = ["visits", "visits_since_last", "visits_since_first", "stay_minutes"]


cdef float[::1] table(values):
    return values.astype(np.float32)


APART = np.minimum(np.arange(DAY), DAY - np.arange(DAY))
cdef float[::1] WITHIN_15 = table(np.exp(-APART / 15))
cdef float[::1] WITHIN_45 = table(np.exp(-0.5 * (APART / 45) ** 2))
cdef float[::1] WITHIN_150 = table(np.exp(-0.5 * (APART / 150) ** 2))
cdef float[::1] WITHIN_90 = table(np.exp(-APART / 90))
cdef float[::1] SOON = table(np.exp(-np.arange(DAY) / 180))
cdef float[::1] OVER_2_DAYS = table(np.exp(-np.arange(FADED + 1) / 48))
cdef float[::1] OVER_21_DAYS = table(np.exp(-np.arange(FADED + 1) / 504))
# By the two weekdays: workdays are alike, more so an even number of days apart, and so are weekends.
KIND = np.array([0, 1, 0, 1, 0, 4, 4])
cdef int[::1] DAY_KIND = np.minimum(KIND, 2).astype(np.intc)
cdef float[:, ::1] LIKENESS = np.choose(abs(KIND[:, None] - KIND), [1, 0.4, 0, 0, 0]).astype(np.float32)


cdef inline float alike(float log_ratio) noexcept nogil:
    """Near 1 for two lengths of time within a third of each other."""
    cdef float square = 1 + 3 * log_ratio * log_ratio
    return 1 / (square * square)


cdef inline int slot_in_week(long long minutes) noexcept nogil:
    """From Monday at midnight."""
    return ((minutes + 3 * DAY) % (7 * DAY) + 7 * DAY) % (7 * DAY) // SLOT


cdef void expect_leaving(
    int i, const int[::1] places, const long long[::1] arrival, const long long[::1] left,
    const int[::1] came, const int[::1] weekday, float* leaving,
) noexcept nogil:
    """When in the week visit i may end: as long after, or at the same hour as, earlier ones like it."""
    cdef int k, slot
    cdef float weight, total = 1e-9, slow = 1
    for k in range(i - 1, max(i - LOOK_BACK, -1), -1):
        weight = WITHIN_90[abs(came[i] - came[k])]
        if places[k] == places[i]:
            weight = slow * (weight + <float>0.01) * (LIKENESS[weekday[i], weekday[k]] + <float>0.05)
        elif weight > 0.5:
            weight *= <float>1e-4  # this counts only at a new place
        else:
            continue
        leaving[slot_in_week(arrival[i] + left[k] - arrival[k])] += weight
        leaving[slot_in_week(arrival[i] + ((left[k] - arrival[i]) % DAY + DAY) % DAY)] += weight
        total, slow = total + 2 * weight, slow * <float>0.99
    for slot in range(WEEK_SLOTS):
        leaving[slot] /= total


cdef void blur(float* slots) noexcept nogil:
    """Spread each slot over its neighbours, by a factor of e for each 45 minutes."""
    cdef float before[WEEK_SLOTS]
    cdef float carried = 0, kept = 0.7165
    cdef int slot, at
    for slot in range(-DAY_SLOTS // 4, WEEK_SLOTS):
        at = (slot + WEEK_SLOTS) % WEEK_SLOTS
        carried = before[at] = max(carried * kept, <float>1e-9) + slots[at]
    carried = 0
    for slot in range(DAY_SLOTS // 4 - 1, -1, -1):
        carried = (carried + slots[slot]) * kept
    for slot in range(WEEK_SLOTS - 1, -1, -1):
        slots[slot], carried = before[slot] + carried, max((carried + slots[slot]) * kept, <float>1e-9)


def gather(
    const int[::1] places,
    const long long[::1] arrival,
    const float[::1] stay,
    const long long[::1] left,
    bint knows_leaving,
    const long long[::1] told,
    const float[::1] log_wait,
    const float[::1] log_trip,
    const int[::1] steps,
    const int[:, ::1] proposed,
    int own_options,
    int other_options,
    bint may_repeat,
):
    """The places on offer at each of `steps`, padded with -1, and their counts and totals.

    Times are local minutes since 1970. `left` is when each visit was over, which step i knows of
    visit i only if `knows_leaving`. A step offers its own likeliest places, and then the first
    of its `proposed` ones that are not among those.
    """
    cdef int options = own_options + other_options
    cdef int distinct = max(np.max(places), np.max(proposed, initial=0)) + 1
    found = np.full((len(steps), options), -1, np.intc), np.zeros((len(steps), options, WIDTH), np.float32)
    cdef int[:, ::1] offer = found[0]
    cdef float[:, :, ::1] evidence = found[1]
    cdef int[::1] slot_of = np.full(distinct, -1, np.intc), place_in = np.empty(LOOK_BACK, np.intc)
    cdef int[::1] top_slot = np.empty(own_options, np.intc)
    cdef float[::1] top_score = np.empty(own_options, np.float32)
    cdef float[:, ::1] tally = np.empty((LOOK_BACK, WIDTH), np.float32)
    cdef const int[::1] minute = np.mod(told, DAY).astype(np.intc)
    cdef const int[::1] came = np.mod(arrival, DAY).astype(np.intc)
    cdef const int[::1] day = np.floor_divide(told, DAY).astype(np.intc)
    cdef const int[::1] weekday = np.mod(np.add(day, 3), 7).astype(np.intc)
    cdef const int[::1] came_day = np.floor_divide(arrival, DAY).astype(np.intc)
    cdef const int[::1] came_weekday = np.mod(np.add(came_day, 3), 7).astype(np.intc)
    cdef int q, i, k, at, slot, used, kept, here, place, hours, apart, later
    cdef float few, many, slow, lately, like, wait, trip, score, absence, interval, leaves
    cdef float* own
    cdef float leaving[WEEK_SLOTS]
    cdef float on_like_day[3][DAY_SLOTS]
    cdef const int[::1] left_slot = np.array([slot_in_week(each) for each in left], np.intc)
    with nogil:
        for q in range(steps.shape[0]):
            i, used = steps[q], 0
            here, few, many, slow, lately = places[i], 1, 1, 1, 1
            memset(leaving, 0, sizeof(leaving))
            memset(on_like_day, 0, sizeof(on_like_day))
            if knows_leaving:
                leaving[left_slot[i]] = 1
            else:
                expect_leaving(i, places, arrival, left, came, came_weekday, leaving)
            blur(leaving)
            for k in range(7):
                for at in range(3):
                    like = 1.2 if at == DAY_KIND[k] else 0.2
                    for slot in range(DAY_SLOTS):
                        on_like_day[at][slot] += like * leaving[k * DAY_SLOTS + slot]
            for k in range(i, max(i - LOOK_BACK, -1), -1):
                place = places[k]
                if slot_of[place] < 0:
                    slot_of[place], place_in[used] = used, place
                    memset(&tally[used, 0], 0, WIDTH * sizeof(float))
                    tally[used, LAST_VISIT] = i - k
                    used += 1
                own = &tally[slot_of[place], 0]
                if own[SEEN] and (may_repeat or place != here):
                    absence = max(told[i] - arrival[i - <int>own[LAST_VISIT]], 0) + 10
                    interval = max(arrival[i - <int>own[FIRST_VISIT]] - arrival[k], 0) + 10
                    own[LIKE_ABSENCE] += slow * alike(4 * (absence - interval) / (absence + interval))
                own[SEEN] += 1
                own[FIRST_VISIT] = i - k
                own[STAY_MINUTES] += stay[k] if k < i else 0
                if place == here and not may_repeat:
                    continue
                hours = <int>min(max(told[i] - arrival[k], 0) // 60, FADED)
                own[ANY] += slow
                own[LAST_FEW] += few
                own[LAST_MANY] += many
                own[LAST_DAYS] += OVER_2_DAYS[hours]
                own[LAST_WEEKS] += OVER_21_DAYS[hours]
                own[LAST_HOURS] += SOON[max(told[i] - arrival[k], 0)] if hours < 24 else 0
                own[TODAY] += came_day[k] == day[i]
                later = came[k] - minute[i]
                later += DAY * (later < 0)
                own[AHEAD] += slow * SOON[later]
                own[AHEAD_ON_LIKE_DAY] += slow * SOON[later] * LIKENESS[weekday[i], came_weekday[k]]
                if k < i:
                    own[TO_HERE] += slow * (places[k + 1] == here)
                if k:
                    apart, like = abs(minute[i] - minute[k - 1]), LIKENESS[weekday[i], weekday[k - 1]]
                    wait, trip = alike(log_wait[i] - log_wait[k - 1]), alike(log_trip[i] - log_trip[k - 1])
                    own[SAME_MINUTE] += many * WITHIN_15[apart]
                    own[SAME_HOUR] += slow * WITHIN_45[apart]
                    own[NEAR_HOUR] += slow * WITHIN_150[apart]
                    own[NEAR_HOUR_LATELY] += OVER_21_DAYS[hours] * many * WITHIN_90[apart]
                    own[LIKE_DAY] += slow * like * WITHIN_90[apart]
                    if weekday[i] == weekday[k - 1] and day[i] != day[k - 1]:
                        own[SAME_WEEKDAY] += slow * WITHIN_90[apart]
                    own[LIKE_WAIT] += slow * wait * WITHIN_150[apart]
                    own[LIKE_TRIP] += slow * trip
                    own[SAME_OUTING] += slow * (k > 1 and places[k - 2] == here)
                    slot = left_slot[k - 1]
                    leaves = slow * on_like_day[DAY_KIND[slot // DAY_SLOTS]][slot % DAY_SLOTS]
                    own[LEAVING_ON_LIKE_DAY] += leaves
                    own[LEAVING_ON_WEEKDAY] += slow * leaving[slot]
                    if places[k - 1] == here:
                        own[LEAVING_HERE] += leaves
                        own[HERE] += slow
                        own[HERE_LATELY] += lately
                        own[HERE_NEAR_HOUR] += slow * WITHIN_150[apart]
                        own[HERE_ON_LIKE_DAY] += slow * like * WITHIN_90[apart]
                        own[HERE_LIKE_WAIT] += slow * wait
                        own[HERE_LIKE_TRIP] += slow * trip
                        own[AFTER_TWO] += slow * (k > 1 and places[k - 2] == places[i - 1])
                        lately *= <float>0.75
                # The floor keeps clear of the tiny numbers that processors are slow with.
                few, many, slow = max(few * <float>0.8, <float>1e-9), many * <float>0.97, slow * <float>0.997
                lately = max(lately, <float>1e-9)

            kept = 0
            for slot in range(used):
                if place_in[slot] == here and not may_repeat:
                    continue
                own = &tally[slot, 0]
                score = (
                    <float>0.1 * own[ANY] + own[LAST_MANY] + 2 * own[LAST_FEW] + own[SAME_WEEKDAY]
                    + <float>0.3 * own[LIKE_DAY] + own[HERE] + own[HERE_LATELY] + <float>0.5 * own[TO_HERE]
                )
                kept = keep_top(score, slot, top_score, top_slot, kept)
            for at in range(kept):
                offer[q, at] = place_in[top_slot[at]]
            for k in range(proposed.shape[1]):
                place, at = proposed[q, k], 0
                while at < kept and offer[q, at] != place:
                    at += 1
                if at == kept < options and place >= 0 and place != here:
                    offer[q, kept] = place
                    kept += 1
            for at in range(kept):
                if slot_of[offer[q, at]] >= 0:
                    memcpy(&evidence[q, at, 0], &tally[slot_of[offer[q, at]], 0], WIDTH * sizeof(float))
            for slot in range(used):
                slot_of[place_in[slot]] = -1
    return found
