"""What followed each context before, as features of the few places that are likeliest to come next.

An outcome is either a place, or a recency rank: 0 for staying, 1 for the place before this one, and
so on. Counts of ranks carry over from place to place. Each context keeps its commonest outcomes
only, so a step takes a bounded time.
"""

cimport cython
from libc.math cimport logf
from libc.string cimport memset

import numpy as np

cdef enum:
    OPTIONS = 8
    FAR = 16  # the rank of a known place that is further back
    NEW = 17  # the rank of a first visit

cdef enum:
    KEPT = 5  # outcomes for each context
    PROPOSED = 2  # how many of those it votes for
    CYCLES = 24  # how many periods back to look

cdef enum:
    CONSTANT, HERE, STAYING, VISITS, ABSENCE, DESTINATION, ONE_LAG_AGO, PERIOD, REPEAT, TODAY, EXTRAS

EXTRA_NAMES = (
    "constant here staying visits absence destination one_lag_ago period repeat today"
).split()

cdef float SLIGHT = 0.01  # a chance or a count that is next to nothing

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
    """`contexts` is steps × kinds of context, the first `place_kinds` of which count places.

    `repeats` says how often each step's outcome has come in its context, that step included.
    """

    cdef const int[::1] codes, ranks, days, exact_lags
    cdef const int[:, ::1] contexts, periods
    cdef const float[:, ::1] repeats
    cdef const float[::1] decays, exact_times
    cdef Tally[::1] tallies
    cdef int[::1] recent, visits, last_seen, option_of, proposed
    cdef float[::1] votes
    cdef int kinds, place_kinds, proposals, step, stays

    def __init__(self, codes, ranks, days, periods, exact, contexts, repeats, decays, int place_kinds):
        self.codes, self.ranks, self.days, self.periods = codes, ranks, days, periods
        self.contexts, self.repeats, self.decays = contexts, repeats, decays
        self.exact_lags, self.exact_times = exact
        self.kinds, self.place_kinds = len(decays), place_kinds
        self.tallies = np.zeros(contexts.max() + 1, TALLY)
        self.recent = np.full(FAR, -1, np.intc)
        self.visits, self.last_seen, self.proposed = np.zeros((3, codes.max() + 1), np.intc)
        self.option_of = np.full(codes.max() + 1, -1, np.intc)
        self.votes = np.zeros(codes.max() + 1, np.float32)

    cdef inline int place_of(self, int outcome, bint is_rank) noexcept nogil:
        return outcome if not is_rank else self.recent[outcome] if outcome < FAR else -1

    cdef inline void propose(self, int place, float votes) noexcept nogil:
        if place >= 0 and votes > 0:
            if self.votes[place] == 0:
                self.proposed[self.proposals] = place
                self.proposals += 1
            self.votes[place] += votes

    cdef inline void propose_from(self, Tally* tally, bint is_rank, float weight) noexcept nogil:
        cdef int at
        weight /= tally.total + 1
        for at in range(PROPOSED):
            if tally.count[at] == 0:
                break
            self.propose(self.place_of(tally.outcome[at], is_rank), weight * tally.count[at])

    cdef inline int elect(self, int* places) noexcept nogil:
        """Fill in the places with the most votes, and say how many there are."""
        cdef int at, slot, place, count = 0
        for at in range(self.proposals):
            place = self.proposed[at]
            if count < OPTIONS or self.votes[place] > self.votes[places[count - 1]]:
                count = min(count + 1, OPTIONS)
                slot = count - 1
                while slot and self.votes[places[slot - 1]] < self.votes[place]:
                    places[slot], slot = places[slot - 1], slot - 1
                places[slot] = place
        for at in range(self.proposals):
            self.votes[self.proposed[at]] = 0
        self.proposals = 0
        return count

    cdef inline void describe(
        self, Tally* tally, bint is_rank, int offered, float* shares, int stride
    ) noexcept nogil:
        """Each option's share of the context's outcomes, less the share of "none of these"."""
        cdef int at, place, option
        cdef float rest = tally.total, unit = 1 / (tally.total + 1)
        for at in range(KEPT):
            if tally.count[at] == 0:
                break
            place = self.place_of(tally.outcome[at], is_rank)
            option = self.option_of[place] if place >= 0 else -1
            if option >= 0:
                shares[option * stride] = tally.count[at] * unit
                rest -= tally.count[at]
        for option in range(offered):
            shares[option * stride] -= rest * unit

    def gather(self, const int[:, ::1] destinations, const double[:, ::1] chances, const int[::1] rows):
        """The places on offer at the next steps, padded with -1, and their features.

        `rows` gives each step's row of likely `destinations` and their `chances`.
        """
        cdef int width = EXTRAS + self.kinds, at, kind, option, offered, now, here, place, lag, row
        cdef int repeated
        result = (
            np.full((rows.shape[0], OPTIONS), -1, np.intc),
            np.zeros((rows.shape[0], OPTIONS, width), np.float32),
        )
        cdef int[:, ::1] places = result[0]
        cdef float[:, :, ::1] features = result[1]
        cdef float going[OPTIONS]
        cdef float elsewhere
        cdef Tally* tally
        cdef float* own
        cdef Tally cycle
        cdef Py_ssize_t done
        with nogil:
            for done in range(rows.shape[0]):
                now, row = self.step, rows[done]
                here, self.step = self.codes[now], now + 1
                move_to_front(&self.recent[0], here)
                self.visits[here], self.last_seen[here] = self.visits[here] + 1, now
                self.stays += self.ranks[now] == 0

                memset(&cycle, 0, sizeof(Tally))
                lag = self.periods[1, now]
                for at in range(min(CYCLES, (now + 1) // lag) if lag else 0, 0, -1):
                    note(&cycle, self.codes[now + 1 - at * lag], 1, 1)
                lag = self.periods[0, now]
                repeated = self.codes[now + 1 - self.exact_lags[now]] if self.exact_lags[now] else -1
                self.propose(here, self.kinds)
                self.propose(repeated, self.kinds)
                self.propose(self.codes[now + 1 - lag] if lag else -1, 2)
                self.propose_from(&cycle, False, 3)
                for at in range(destinations.shape[1]):
                    self.propose(destinations[row, at], 6 * chances[row, at])
                for kind in range(self.kinds):
                    self.propose_from(&self.tallies[self.contexts[now, kind]], kind >= self.place_kinds, 1)
                offered = self.elect(&places[done, 0])

                elsewhere = 1 + SLIGHT
                for option in range(offered):
                    self.option_of[places[done, option]], going[option] = option, SLIGHT
                for at in range(destinations.shape[1]):
                    place = destinations[row, at]
                    if place >= 0 and self.option_of[place] >= 0:
                        going[self.option_of[place]] += chances[row, at]
                        elsewhere -= chances[row, at]
                for option in range(offered):
                    place, own = places[done, option], &features[done, option, 0]
                    own[CONSTANT], own[HERE] = 1, place == here
                    if place == here:  # the log odds of a stay so far
                        own[STAYING] = logf((self.stays + SLIGHT) / (now - self.stays + 1))
                    own[VISITS] = logf(self.visits[place] / <float>(now + 1)) / 4 + 0.5
                    own[ABSENCE] = logf(1 + now - self.last_seen[place]) / 4
                    own[DESTINATION] = logf((1 if place == here else going[option]) / elsewhere)
                    own[ONE_LAG_AGO] = lag > 0 and place == self.codes[now + 1 - lag]
                    own[TODAY] = place != here and self.days[self.last_seen[place]] == self.days[now]
                    own[REPEAT] = (place == repeated) * min(self.exact_times[now], 4)
                own = &features[done, 0, 0]
                self.describe(&cycle, False, offered, own + PERIOD, width)
                for kind in range(self.kinds):
                    tally = &self.tallies[self.contexts[now, kind]]
                    self.describe(tally, kind >= self.place_kinds, offered, own + EXTRAS + kind, width)
                for option in range(offered):
                    self.option_of[places[done, option]] = -1

                # Only now is the next item looked at.
                for kind in range(self.kinds):
                    place = self.codes[now + 1] if kind < self.place_kinds else self.ranks[now + 1]
                    note(&self.tallies[self.contexts[now, kind]], place, self.repeats[now, kind], self.decays[kind])
        return result
