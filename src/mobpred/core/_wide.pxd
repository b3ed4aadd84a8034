cdef extern from *:
    # In place of `void`, it has a function compiled for wide vectors too: see setup.py.
    ctypedef void wide "WIDE void"
