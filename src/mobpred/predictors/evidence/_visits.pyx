"""What a person's earlier visits say about each place, given the latest time that is known.

Step i is told the time `told[i]`, and the move into visit k was predicted at step k - 1. So moves
are compared by the time that was known before each. Times are local minutes since 1970.
"""

from libc.string cimport memset

import numpy as np

from mobpred.predictors.evidence._top cimport keep_top

# Weighted counts of earlier moves to a place, and then totals over the visits to it.
cdef enum:
    ANY, LAST_FEW, LAST_MANY, LAST_HOURS, LAST_DAYS, LAST_WEEKS, TODAY
    SAME_MINUTE, SAME_HOUR, NEAR_HOUR, NEAR_HOUR_LATELY, LIKE_DAY, SAME_WEEKDAY, AHEAD
    NEXT_THAT_DAY, NEXT_ON_LIKE_DAY, NEXT_THAT_WEEK
    LIKE_WAIT, HERE_LIKE_WAIT, LIKE_TRIP, HERE_LIKE_TRIP, LIKE_ABSENCE
    LEAVING_ON_LIKE_DAY, LEAVING_ON_WEEKDAY, LEAVING_HERE
    SEEN, SINCE_LAST, SINCE_FIRST, STAY_MINUTES, WIDTH

GROUPS = {
    "recency": "any last_few last_many last_hours last_days last_weeks today",
    "clock": "same_minute same_hour near_hour near_hour_lately like_day same_weekday ahead "
    "next_that_day next_on_like_day next_that_week",
    "durations": "wait here_wait trip here_trip absence "
    "leaving_on_like_day leaving_on_weekday leaving_here",
}
COUNTS = tuple(f"{group}: {name}" for group, names in GROUPS.items() for name in names.split())

cdef enum:
    DAY = 1440
    FADED = 60 * 24  # hours
    SLOT = 15  # minutes
    DAY_SLOTS = DAY // SLOT
    WEEK_SLOTS = 7 * DAY_SLOTS


cdef float[::1] table(values):
    return values.astype(np.float32)


APART, BACK = np.minimum(np.arange(DAY), DAY - np.arange(DAY)), np.arange(512)
# By visits back. The floor keeps clear of the tiny numbers that processors are slow with.
cdef float[::1] FEW = table(0.8**BACK + 1e-9), MANY = table(0.97**BACK), SLOW = table(0.997**BACK)
cdef float[::1] WITHIN_15 = table(np.exp(-APART / 15)), WITHIN_45 = table(np.exp(-0.5 * (APART / 45) ** 2))
cdef float[::1] WITHIN_90 = table(np.exp(-APART / 90)), WITHIN_150 = table(np.exp(-0.5 * (APART / 150) ** 2))
cdef float[::1] SOON = table(np.exp(-np.arange(DAY) / 180))
cdef float[::1] OVER_2_DAYS = table(np.exp(-np.arange(FADED + 1) / 48))
cdef float[::1] OVER_21_DAYS = table(np.exp(-np.arange(FADED + 1) / 504))
# By the two weekdays: workdays are alike, more so an even number of days apart, and so are weekends.
KIND = np.array([0, 1, 0, 1, 0, 4, 4])
cdef float[:, ::1] LIKENESS = np.choose(abs(KIND[:, None] - KIND), [1, 0.4, 0, 0, 0]).astype(np.float32)


cdef inline float alike(float log_ratio) noexcept nogil:
    """Near 1 for two lengths of time within a third of each other."""
    cdef float square = 1 + 3 * log_ratio * log_ratio
    return 1 / (square * square)


cdef inline int slot_in_week(long long minutes) noexcept nogil:
    """From Monday at midnight."""
    return ((minutes + 3 * DAY) % (7 * DAY) + 7 * DAY) % (7 * DAY) // SLOT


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


def likeliest(const int[::1] places, const long long[::1] steps, int count, int look_back):
    """The places that came most often of late, above all next to this one, filled up with -1."""
    result = np.full((steps.shape[0], count), -1, np.intc)
    cdef int[:, ::1] found = result
    cdef float[::1] scores = np.zeros(np.max(places) + 1, np.float32), top = np.empty(count, np.float32)
    cdef int[::1] slots = np.empty(count, np.intc)
    cdef int q, i, k, kept
    cdef float near
    for q in range(steps.shape[0]):
        i, kept = steps[q], 0
        for k in range(i, max(i - look_back, -1), -1):
            near = 2 * (k > 0 and places[k - 1] == places[i]) + 0.5 * (k < i and places[k + 1] == places[i])
            scores[places[k]] += 2 * FEW[i - k] + MANY[i - k] + (near + <float>0.2) * SLOW[i - k]
        for k in range(i, max(i - look_back, -1), -1):
            if scores[places[k]]:
                kept, scores[places[k]] = keep_top(scores[places[k]], places[k], top, slots, kept), 0
        for k in range(kept):
            found[q, k] = slots[k]
    return result


def gather(
    const long long[::1] steps,
    const long long[:, ::1] options,
    const int[::1] places,
    const long long[::1] arrival,
    const long long[::1] told,
    const long long[::1] left,
    const float[::1] log_wait,
    const float[::1] log_trip,
    bint knows_leaving,
    int look_back,
):
    """The counts and totals of the `options` at each of `steps`.

    `left` is when each visit was over, which step i knows of visit i only if it `knows_leaving`.
    """
    found = np.zeros((options.shape[0], options.shape[1], WIDTH), np.float32)
    cdef float[:, :, ::1] evidence = found
    cdef int[::1] option_of = np.full(np.max(places) + 1, -1, np.intc)
    cdef const int[::1] minute = np.mod(told, DAY).astype(np.intc), came = np.mod(arrival, DAY).astype(np.intc)
    cdef const int[::1] weekday = ((np.floor_divide(told, DAY) + 3) % 7).astype(np.intc)
    cdef const int[::1] left_slot = (np.add(left, 3 * DAY) % (7 * DAY) // SLOT).astype(np.intc)
    cdef int q, i, k, at, slot, here, apart, later, hours, days
    cdef long long ago
    cdef bint is_from_here
    cdef float slow, like, wait, trip, absence, interval, leaves, total
    cdef float* own
    cdef float leaving[WEEK_SLOTS]
    cdef float on_like_day[7][DAY_SLOTS]
    for q in range(steps.shape[0]):
        i, total = steps[q], 1e-9
        here = places[i]
        for at in range(options.shape[1]):
            if options[q, at] >= 0:
                option_of[options[q, at]] = at

        # When in the week it may end: as long after, or at the same hour as, earlier visits like it.
        memset(leaving, 0, sizeof(leaving))
        memset(on_like_day, 0, sizeof(on_like_day))
        if knows_leaving:
            leaving[left_slot[i]] = total = 1
        for k in range(i - 1, i if knows_leaving else max(i - look_back, -1), -1):
            like = WITHIN_90[abs(came[i] - came[k])]
            if places[k] == here:
                like = SLOW[i - k] * (like + <float>0.01) * (LIKENESS[weekday[i], weekday[k]] + <float>0.05)
            elif like > 0.5:
                like *= <float>1e-4  # this counts only at a new place
            else:
                continue
            leaving[slot_in_week(arrival[i] + left[k] - arrival[k])] += like
            leaving[slot_in_week(arrival[i] + ((left[k] - arrival[i]) % DAY + DAY) % DAY)] += like
            total += 2 * like
        for slot in range(WEEK_SLOTS):
            leaving[slot] /= total
        blur(leaving)
        for k in range(7):
            for at in range(7):
                like = 1.2 if LIKENESS[at, k] == 1 else 0.2
                for slot in range(DAY_SLOTS):
                    on_like_day[at][slot] += like * leaving[k * DAY_SLOTS + slot]

        for k in range(i, max(i - look_back, -1), -1):
            if option_of[places[k]] < 0:
                continue
            own, slow, ago = &evidence[q, option_of[places[k]], 0], SLOW[i - k], max(told[i] - arrival[k], 0)
            hours = min(ago // 60, FADED)
            if not own[SEEN]:
                own[SINCE_LAST] = i - k
            else:
                absence = max(told[i] - arrival[i - <int>own[SINCE_LAST]], 0) + 10
                interval = max(arrival[i - <int>own[SINCE_FIRST]] - arrival[k], 0) + 10
                own[LIKE_ABSENCE] += slow * alike(4 * (absence - interval) / (absence + interval))
            own[SEEN], own[SINCE_FIRST] = own[SEEN] + 1, i - k
            own[ANY] += slow
            own[LAST_FEW] += FEW[i - k]
            own[LAST_MANY] += MANY[i - k]
            own[LAST_HOURS] += SOON[ago] if ago < DAY else 0
            own[LAST_DAYS] += OVER_2_DAYS[hours]
            own[LAST_WEEKS] += OVER_21_DAYS[hours]
            own[TODAY] += ago <= minute[i]
            later = came[k] - minute[i]
            own[AHEAD] += slow * SOON[later + DAY * (later < 0)]
            if k < i:
                own[STAY_MINUTES] += max(left[k] - arrival[k], 0)
            if not k:
                continue
            apart, like = abs(minute[i] - minute[k - 1]), LIKENESS[weekday[i], weekday[k - 1]]
            days, is_from_here = ago // DAY + 1, places[k - 1] == here
            own[SAME_MINUTE] += MANY[i - k] * WITHIN_15[apart]
            own[SAME_HOUR] += slow * WITHIN_45[apart]
            own[NEAR_HOUR] += slow * WITHIN_150[apart]
            own[LIKE_DAY] += slow * like * WITHIN_90[apart]
            own[NEAR_HOUR_LATELY] += OVER_21_DAYS[hours] * MANY[i - k] * WITHIN_90[apart]
            own[SAME_WEEKDAY] += slow * WITHIN_90[apart] * (weekday[i] == weekday[k - 1] and ago >= DAY)
            if told[i] - arrival[k - 1 - (k > 1 and is_from_here)] >= days * DAY:  # the first after this time
                own[NEXT_THAT_DAY] += 1 / (1 + <float>0.2 * days)
                own[NEXT_ON_LIKE_DAY] += LIKENESS[weekday[i], (weekday[i] + 6 * days) % 7] / (1 + <float>0.05 * days)
                own[NEXT_THAT_WEEK] += (days % 7 == 0) / (1 + <float>0.05 * days)
            slot, trip = left_slot[k - 1], slow * alike(log_trip[i] - log_trip[k - 1])
            leaves = slow * on_like_day[slot // DAY_SLOTS][slot % DAY_SLOTS]
            wait = slow * alike(log_wait[i] - log_wait[k - 1])
            own[LIKE_WAIT] += wait * WITHIN_150[apart]
            own[HERE_LIKE_WAIT] += wait * is_from_here
            own[LIKE_TRIP] += trip
            own[HERE_LIKE_TRIP] += trip * is_from_here
            own[LEAVING_ON_LIKE_DAY] += leaves
            own[LEAVING_ON_WEEKDAY] += slow * leaving[slot]
            own[LEAVING_HERE] += leaves * is_from_here

        for at in range(options.shape[1]):
            if options[q, at] >= 0:
                option_of[options[q, at]] = -1
    return found
