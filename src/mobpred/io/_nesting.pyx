"""Follows the brackets of JSON text across blocks, without parsing it."""

cimport cython


@cython.final
cdef class Nesting:
    cdef readonly long long deepest
    cdef long long depth
    cdef bint in_string, is_escaped, first_member_ended

    def scan(self, const unsigned char[::1] block):
        """Just past the block's last whole object in the document's first list, or 0.

        That list is taken to be a member of the top object, as `locations` is in Records.json.
        """
        cdef Py_ssize_t at, end = 0
        cdef unsigned char byte
        with nogil:
            for at in range(block.shape[0]):
                byte = block[at]
                if self.is_escaped:
                    self.is_escaped = False
                elif byte == c'"':
                    self.in_string = not self.in_string
                elif byte | 0x20 < c'{':  # the rest is for [ \ ] { }
                    continue
                elif self.in_string:
                    self.is_escaped = byte == c'\\'
                elif byte == c'{' or byte == c'[':
                    self.depth += 1
                    self.deepest = max(self.deepest, self.depth)
                elif byte == c'}' or byte == c']':
                    self.depth -= 1
                    self.first_member_ended |= self.depth < 2
                    if self.depth == 2 and not self.first_member_ended:
                        end = at + 1
        return end
