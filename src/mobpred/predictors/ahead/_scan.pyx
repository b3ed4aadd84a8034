"""Weighs a person's earlier items by how like the target they are, in several ways at once."""

import numpy as np

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

cdef extern from *:
    int bits "__builtin_popcountll"(uint64_t) nogil

cdef enum:
    WAYS = 16
    MOST_TRAITS = 16
    LAGGED = 0  # the trait: whether the item followed the present place as the target does
    DAYS = 4  # the trait: how alike the two days' recorded half hours are
    ITEM = 0  # the columns of a question
    FIRST = 1
    LAST = 2
    STRIDE = 3
    TRAITS = 4


cdef class Scan:
    """A trait of a question less that of an item is a row of `factors`. A weight is their product."""

    cdef const int[::1] codes
    cdef const int64_t[::1] minutes
    cdef const uint64_t[::1] days  # the half hours that have an item, on each item's day
    cdef const int[:, ::1] traits
    cdef const int64_t[:, ::1] questions
    cdef const int[:, ::1] asked
    cdef float[:, ::1] by_code
    cdef int[:, ::1] seen  # by code: 1 + how often, and at which item last
    cdef int[::1] met
    cdef int met_count
    cdef const int64_t[::1] first_items  # by code
    cdef float[2] rates  # at this lead: of being at the same place, and at a new one

    def __init__(self, codes, minutes, days, traits, questions, asked):
        self.codes, self.minutes, self.days, self.traits = codes, minutes, days, traits
        self.questions, self.asked = questions, asked
        self.first_items = np.unique(codes, return_index=True)[1]
        size = len(self.first_items)
        self.by_code, self.seen = np.zeros((size, WAYS), "f"), np.zeros((size, 2), "i")
        self.met = np.empty(size, "i")

    def offer(self, const int64_t[::1] chosen, const float[:, ::1] factors, int width):
        """For each question, the present place and those with the most weight; -1 fills up.

        Also their weights, the total weights, `seen` and `rates`.
        """
        cdef Py_ssize_t n = chosen.shape[0], i, k, w, at
        result = (
            np.full((n, width), -1, "i"), np.zeros((n, width, WAYS), "f"), np.zeros((n, WAYS), "f"),
            np.zeros((n, width, 2), "i"), np.empty((n, 2), "f"),
        )
        cdef int[:, ::1] places = result[0]
        cdef float[:, :, ::1] weights = result[1]
        cdef float[:, ::1] totals = result[2]
        cdef int[:, :, ::1] seen = result[3]
        cdef float[:, ::1] rates = result[4]
        cdef float[::1] merits = np.empty(width, "f")
        cdef float merit
        cdef float[WAYS] unit
        cdef int code
        for i in range(n):
            self.walk(chosen[i], &factors[0, 0], NULL, NULL)
            for k in range(self.met_count):
                for w in range(WAYS):
                    totals[i, w] += self.by_code[self.met[k], w]
            for w in range(WAYS):
                unit[w] = 1 / (totals[i, w] + 1e-20)
            merits[:] = -1
            places[i, 0], rates[i, 0], rates[i, 1] = self.met[0], self.rates[0], self.rates[1]
            for k in range(1, self.met_count):
                code, merit, at = self.met[k], 0, width
                for w in range(WAYS):
                    merit += self.by_code[code, w] * unit[w]
                while at > 1 and merit > merits[at - 1]:
                    at -= 1
                    if at + 1 < width:
                        merits[at + 1], places[i, at + 1] = merits[at], places[i, at]
                if at < width:
                    merits[at], places[i, at] = merit, code
            for k in range(min(width, self.met_count)):
                code = places[i, k]
                seen[i, k, 0], seen[i, k, 1] = self.seen[code, 0], self.seen[code, 1]
                for w in range(WAYS):
                    weights[i, k, w] = self.by_code[code, w]
            self.forget()
        return result

    def slopes(
        self, const int64_t[::1] chosen, const float[:, ::1] factors, const int[:, ::1] places,
        const float[:, :, ::1] by_place, const float[:, ::1] by_total,
    ):
        """Of a loss, by the logarithms of the factors, given those by the weights of `offer`."""
        result = np.zeros((factors.shape[0], WAYS), "f")
        cdef float[:, ::1] found = result
        cdef Py_ssize_t i, k, w
        for i in range(chosen.shape[0]):
            for k in range(places.shape[1]):
                for w in range(WAYS if places[i, k] >= 0 else 0):
                    self.by_code[places[i, k], w] = by_place[i, k, w]
            self.walk(chosen[i], &factors[0, 0], &by_total[i, 0], &found[0, 0])
            self.forget()
        return result

    cdef void walk(
        self, Py_ssize_t q, const float *factors, const float *by_total, float *slopes
    ) noexcept:
        """Adds each item's weights to `by_code`, or else its share of the slopes to `slopes`."""
        cdef int64_t item = self.questions[q, ITEM], first = self.questions[q, FIRST]
        cdef int64_t last = self.questions[q, LAST], stride = self.questions[q, STRIDE]
        cdef int64_t lead = self.minutes[item] - self.minutes[last], lagged = last
        cdef int64_t j = last - (stride - (item - last) % stride) % stride
        cdef int traits = self.questions[q, TRAITS], here = self.codes[last]
        cdef int t, w, code, likeness = 0, stays = 0, news = 0, trials = 0
        cdef uint64_t day = 0
        cdef int[MOST_TRAITS] rows
        cdef float[WAYS] weight
        cdef float *own
        cdef const float *factor
        self.met[0], self.met_count, self.seen[here, 0], self.seen[here, 1] = here, 1, 1, last
        while j >= first:
            code = self.codes[j]
            if not self.seen[code, 0]:
                self.met[self.met_count], self.seen[code, 0], self.seen[code, 1] = code, 1, j
                self.met_count += 1
            for t in range(traits):
                rows[t] = self.asked[q, t] - self.traits[j, t]
            while lagged >= first and self.minutes[lagged] > self.minutes[j] - lead:
                lagged -= 1
            if lagged >= first:
                rows[LAGGED] += 1 + (self.codes[lagged] == here)
                stays, trials = stays + (self.codes[lagged] == code), trials + 1
                news += self.first_items[code] > lagged
            if traits > DAYS:
                if day != self.days[j]:
                    day, likeness = self.days[j], _likeness(self.days[item], self.days[j])
                rows[DAYS] += likeness
            for w in range(WAYS):
                weight[w] = 1
            for t in range(traits):
                factor = factors + rows[t] * WAYS
                for w in range(WAYS):
                    weight[w] *= factor[w]
            own = &self.by_code[code, 0]
            if slopes == NULL:
                for w in range(WAYS):
                    own[w] += weight[w]
                self.seen[code, 0] += 1
            else:
                for w in range(WAYS):
                    weight[w] *= own[w] + by_total[w]
                for t in range(traits):
                    own = slopes + rows[t] * WAYS
                    for w in range(WAYS):
                        own[w] += weight[w]
            j -= stride
        self.rates[0], self.rates[1] = (stays + 0.5) / (trials + 1), (news + 0.5) / (trials + 1)

    cdef void forget(self) noexcept:
        cdef int k
        for k in range(self.met_count):
            memset(&self.by_code[self.met[k], 0], 0, WAYS * sizeof(float))
            self.seen[self.met[k], 0] = 0


cdef inline int _likeness(uint64_t a, uint64_t b) noexcept:
    """From 0 to 16. A half hour counts half if the other day has only one beside it."""
    cdef int near = bits(a & (b | b << 1 | b >> 1)) + bits(b & (a | a << 1 | a >> 1))
    return 8 * (2 * bits(a & b) + near) // (bits(a) + bits(b))
