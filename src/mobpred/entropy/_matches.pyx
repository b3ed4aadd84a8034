"""Match lengths in linear time, from a suffix automaton that grows behind the match.

The automaton holds only the symbols before position i, so a match cannot overlap i.
Most states have one edge, kept in the state. The others own a small hash table in a shared pool.
"""

cimport cython

import numpy as np


cdef struct State:
    int length
    int link
    int symbol  # the only edge's symbol; NO_EDGE; or -(edges << 5 | log2 of the table's size)
    int target  # the only edge's target, or the table's offset in the pool

cdef struct Edge:
    int symbol
    int target  # 0 in a free slot: no edge leads to the root

cdef enum:
    NO_EDGE = -1

STATE = np.dtype([(name, np.intc) for name in ("length", "link", "symbol", "target")])
EDGE = np.dtype([("symbol", np.intc), ("target", np.intc)])


@cython.final
cdef class Automaton:
    cdef State[::1] states
    cdef Edge[::1] pool
    cdef int state_count, pool_used, last
    cdef int match_state, match_length

    def __init__(self, Py_ssize_t capacity):
        # Edges beyond each state's first number at most n. A table is over 3/8 full, and its
        # outgrown copies take as much again, so 6n slots suffice. Untouched pages cost nothing.
        self.states = np.empty(2 * capacity + 1, STATE)
        self.pool = np.empty(6 * capacity + 8, EDGE)
        self.states[0] = State(0, -1, NO_EDGE, 0)
        self.state_count = 1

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
        if node.symbol == symbol:
            return &node.target
        if node.symbol >= NO_EDGE:
            return NULL
        found = &self.pool[self.slot(node.target, -node.symbol & 31, symbol)]
        return &found.target if found.target else NULL

    cdef inline int new_table(self, int bits) noexcept nogil:
        cdef int at, offset = self.pool_used
        self.pool_used += 1 << bits
        for at in range(offset, self.pool_used):
            self.pool[at].target = 0
        return offset

    cdef inline void add_edge(self, int state, int symbol, int target) noexcept nogil:
        cdef State* node = &self.states[state]
        cdef int bits = 2, edges = 2, offset, at
        if node.symbol == NO_EDGE:
            node.symbol, node.target = symbol, target
            return
        if node.symbol >= 0:
            offset = self.new_table(bits)
            self.pool[self.slot(offset, bits, node.symbol)] = Edge(node.symbol, node.target)
        else:
            bits, edges, offset = -node.symbol & 31, (-node.symbol >> 5) + 1, node.target
            if 4 * edges > 3 << bits:
                offset = self.new_table(bits + 1)
                for at in range(node.target, node.target + (1 << bits)):
                    if self.pool[at].target:
                        self.pool[self.slot(offset, bits + 1, self.pool[at].symbol)] = self.pool[at]
                bits += 1
        self.pool[self.slot(offset, bits, symbol)] = Edge(symbol, target)
        node.symbol, node.target = -(edges << 5 | bits), offset

    cdef inline int split(self, int state, int length) noexcept nogil:
        """Move the strings of `state` up to `length` into a new state with the same edges."""
        cdef int at, size, clone = self.state_count
        cdef State copy = self.states[state]
        self.state_count += 1
        if copy.symbol < NO_EDGE:
            size = 1 << (-copy.symbol & 31)
            for at in range(size):
                self.pool[self.pool_used + at] = self.pool[copy.target + at]
            copy.target = self.pool_used
            self.pool_used += size
        copy.length = length
        self.states[clone] = copy
        self.states[state].link = clone
        if self.match_state == state and self.match_length <= length:
            self.match_state = clone
        return clone

    cdef inline void append(self, int symbol) noexcept nogil:
        cdef int new = self.state_count, state = self.last, old, clone
        cdef int* target = NULL
        self.state_count += 1
        self.states[new] = State(self.states[state].length + 1, 0, NO_EDGE, 0)
        self.last = new
        while state >= 0:
            target = self.edge(state, symbol)
            if target:
                break
            self.add_edge(state, symbol, new)
            state = self.states[state].link
        if state < 0:
            return
        old = target[0]
        if self.states[old].length == self.states[state].length + 1:
            self.states[new].link = old
            return
        clone = self.split(old, self.states[state].length + 1)
        self.states[new].link = clone
        while target[0] == old:
            target[0] = clone
            state = self.states[state].link
            if state < 0:
                break
            target = self.edge(state, symbol)


def match_lengths(const int[::1] codes):
    cdef Py_ssize_t i, n = codes.shape[0]
    cdef Automaton past = Automaton(n)
    cdef int* target
    cdef int shorter
    result = np.empty(n, np.intc)
    cdef int[::1] lengths = result
    with nogil:
        for i in range(n):
            while i + past.match_length < n:
                target = past.edge(past.match_state, codes[i + past.match_length])
                if not target:
                    break
                past.match_state = target[0]
                past.match_length += 1
            lengths[i] = past.match_length + 1
            past.append(codes[i])
            if past.match_length:
                past.match_length -= 1
                shorter = past.states[past.match_state].link
                if past.match_length <= past.states[shorter].length:
                    past.match_state = shorter
    return result
