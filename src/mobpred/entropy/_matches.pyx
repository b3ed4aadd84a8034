"""Match lengths in linear time, from a suffix automaton.

After each symbol, the automaton gives the longest suffix that also lies wholly before itself.
Turned around, that says how far the match from each position reaches.

Only strings that have occurred twice get a state. One that has occurred once is known by where it
ended, written as a negative target, and its one edge can be read from the sequence. That halves the
memory.

Nearly all states have one edge or two, kept in the state. The others own a small hash table in a
shared pool, for all their edges but the first.
"""

cimport cython

import numpy as np


cdef struct State:
    int length  # of its longest string
    int link
    int first_end  # how many symbols had been read when its strings first occurred
    # With a table, symbol[1] is -(edges << 5 | log2 of its size), and target[1] its offset.
    int symbol[2]
    int target[2]

cdef struct Edge:
    int symbol
    int target  # 0 in a free slot: no edge leads to the root

cdef enum:
    NO_EDGE = -1


@cython.final
cdef class Automaton:
    cdef const int[::1] codes
    cdef State[::1] states
    cdef Edge[::1] pool
    cdef int state_count, pool_used

    def __init__(self, const int[::1] codes):
        # Edges beyond each state's first number at most n. A table is over 3/8 full, and its
        # outgrown copies take as much again, so 6n slots suffice. Untouched pages cost nothing.
        self.codes = codes
        self.states = np.empty(codes.shape[0] + 1, STATE)
        self.pool = np.empty(6 * codes.shape[0] + 8, EDGE)
        self.new_state(0, 0).link = -1

    cdef inline State* new_state(self, int length, int first_end) noexcept nogil:
        """For strings that have occurred once, and so have one edge."""
        cdef State* node = &self.states[self.state_count]
        self.state_count += 1
        node.length, node.first_end = length, first_end
        node.symbol[0], node.target[0] = self.codes[first_end], -first_end - 1
        node.symbol[1] = NO_EDGE
        return node

    cdef inline int new_table(self, int bits) noexcept nogil:
        cdef Py_ssize_t at, offset = self.pool_used
        self.pool_used += 1 << bits
        for at in range(offset, self.pool_used):
            self.pool[at] = Edge(0, 0)
        return offset

    cdef inline int slot(self, int offset, int bits, int symbol) noexcept nogil:
        cdef unsigned int mask = (1u << bits) - 1
        cdef unsigned int at = (<unsigned int>symbol * 2654435769u) >> (32 - bits)
        while self.pool[offset + at].target and self.pool[offset + at].symbol != symbol:
            at = (at + 1) & mask
        return offset + at

    cdef inline int* edge(self, int state, int symbol) noexcept nogil:
        """Where the edge's target is stored, or NULL if there is no such edge."""
        cdef State* node = &self.states[state]
        cdef Edge* found
        cdef int which = node.symbol[1] == symbol  # an index, as a branch would be mispredicted
        if node.symbol[which] == symbol:
            return &node.target[which]
        if node.symbol[1] >= NO_EDGE:
            return NULL
        found = &self.pool[self.slot(node.target[1], -node.symbol[1] & 31, symbol)]
        return &found.target if found.target else NULL

    cdef inline void add_edge(self, int state, int symbol, int target) noexcept nogil:
        """To a state that has its first edge."""
        cdef State* node = &self.states[state]
        cdef int bits = 2, edges = 2, offset, at, old = node.target[1]
        if node.symbol[1] == NO_EDGE:
            node.symbol[1], node.target[1] = symbol, target
            return
        if node.symbol[1] >= 0:
            offset = self.new_table(bits)
            self.pool[self.slot(offset, bits, node.symbol[1])] = Edge(node.symbol[1], old)
        else:
            bits, edges, offset = -node.symbol[1] & 31, (-node.symbol[1] >> 5) + 1, old
            if 4 * edges > 3 << bits:
                offset = self.new_table(bits + 1)
                for at in range(old, old + (1 << bits)):
                    if self.pool[at].target:
                        self.pool[self.slot(offset, bits + 1, self.pool[at].symbol)] = self.pool[at]
                bits += 1
        self.pool[self.slot(offset, bits, symbol)] = Edge(symbol, target)
        node.symbol[1], node.target[1] = -(edges << 5 | bits), offset

    cdef inline void split(self, int state, int length) noexcept nogil:
        """Move the strings of `state` up to `length` into a new state with the same edges."""
        cdef int at, size
        cdef State* copy = &self.states[self.state_count]
        copy[0] = self.states[state]
        copy.length = length
        if copy.symbol[1] < NO_EDGE:
            size = 1 << (-copy.symbol[1] & 31)
            for at in range(size):
                self.pool[self.pool_used + at] = self.pool[copy.target[1] + at]
            copy.target[1] = self.pool_used
            self.pool_used += size
        self.states[state].link = self.state_count
        self.state_count += 1

    cdef inline int append(self, int state, int end) noexcept nogil:
        """Read symbol `end`, counted from 1. Takes and gives the longest repeated suffix's state."""
        cdef int old, length, clone = self.state_count, symbol = self.codes[end - 1]
        cdef int* target = self.edge(state, symbol)
        while not target:
            self.add_edge(state, symbol, -end)
            state = self.states[state].link
            if state < 0:
                return 0
            target = self.edge(state, symbol)
        old, length = target[0], self.states[state].length + 1
        if old < 0:
            self.new_state(length, -old)
        elif self.states[old].length > length:
            self.split(old, length)
        else:
            return old
        while target[0] == old:
            target[0] = clone
            state = self.states[state].link
            if state < 0:
                break
            target = self.edge(state, symbol)
        self.states[clone].link = target[0] if state >= 0 else 0
        return clone


STATE = np.dtype(
    [("length", "i"), ("link", "i"), ("first_end", "i"), ("symbol", "i", 2), ("target", "i", 2)]
)
EDGE = np.dtype([("symbol", "i"), ("target", "i")])


def match_lengths(const int[::1] codes):
    cdef int n = codes.shape[0], end, repeat = 0, suffix = 0, length = 0, reach = 0
    if not n:
        return np.zeros(0, np.intc)
    cdef Automaton seen = Automaton(codes)
    cdef State[::1] states = seen.states
    result = np.zeros(n + 1, np.intc)
    cdef int[::1] ends = result  # by where a match starts; in the end, the lengths
    with nogil:
        ends[1] = 1  # the root has the first symbol's edge from the start
        for end in range(2, n + 1):
            repeat = seen.append(repeat, end)
            if states[repeat].first_end + states[repeat].length <= end:
                suffix, length = repeat, states[repeat].length
            else:
                # The longest repeated suffix overlaps itself: extend the last one, then shorten.
                if suffix and length <= states[states[suffix].link].length:
                    suffix = states[suffix].link  # its state has just been split
                suffix, length = seen.edge(suffix, codes[end - 1])[0], length + 1
                if suffix < 0:
                    suffix, length = repeat, states[repeat].length
                while end - states[suffix].first_end <= states[states[suffix].link].length:
                    suffix = states[suffix].link
                    length = states[suffix].length
                length = min(length, end - states[suffix].first_end)
            ends[end - length] = end
        for end in range(n):
            reach = max(reach, ends[end], end)
            ends[end] = reach - end + 1
    return result[:n]
