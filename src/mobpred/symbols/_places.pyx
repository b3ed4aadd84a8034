"""The places so far, kept by the box of space that each lies in, so that a search takes constant time."""

from libc.math cimport INFINITY, floor, sqrt
from libc.stdlib cimport free, malloc
from libc.string cimport memset

import numpy as np


cdef inline double squared(Spot* a, Spot* b) noexcept nogil:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2


cdef class Places:
    def __cinit__(self, Py_ssize_t room, double radius_m):
        self.room, self.radius_m, self.box_m = room + 1, radius_m, max(8 * radius_m, 400)
        self.spots = <Spot*> malloc(self.room * sizeof(Spot))
        self.heads = <int*> malloc(3 * sizeof(int) * self.room)
        if not self.spots or not self.heads:
            raise MemoryError
        self.links, self.linked = self.heads + self.room, self.heads + 2 * self.room
        self.clear(room)

    def __dealloc__(self):
        free(self.spots)
        free(self.heads)

    cdef void clear(self, Py_ssize_t most) noexcept nogil:
        """Forget all, and get ready for at most that many points."""
        self.buckets, self.spot_count, self.link_count, self.place_count = most + 1, 0, 0, 0
        memset(self.heads, -1, self.buckets * sizeof(int))

    cdef Spot* nearest(self, Spot* point) noexcept nogil:
        """Within reach, or NULL. A spot's doubt counts for no more than three times the point's."""
        cdef double far_m = sqrt(reach_squared(self.radius_m, 4 * point.variance))
        cdef double apart, doubt, least = INFINITY
        cdef long long x, y, z, axis
        cdef long long low[3]
        cdef long long high[3]
        cdef Spot* spot
        cdef Spot* found = NULL
        cdef int link
        for axis in range(3):
            low[axis] = <long long> floor(((&point.x)[axis] - far_m) / self.box_m)
            high[axis] = <long long> floor(((&point.x)[axis] + far_m) / self.box_m) + 1
        for x in range(low[0], high[0]):
            for y in range(low[1], high[1]):
                for z in range(low[2], high[2]):
                    link = self.heads[self._bucket(x, y, z)]
                    while link >= 0:
                        spot, link = &self.spots[self.linked[link]], self.links[link]
                        apart = squared(spot, point)
                        doubt = point.variance + min(spot.variance, 3 * point.variance)
                        if apart < least and apart <= reach_squared(self.radius_m, doubt):
                            found, least = spot, apart
        return found

    cdef Spot* add(self, Spot* point) noexcept nogil:
        """The point's spot. A measured point refines the centre, and an exact one extends the place."""
        cdef Spot* spot = self.nearest(point)
        cdef double pull
        cdef int bucket
        if spot and point.variance:
            pull, bucket = spot.variance / (spot.variance + point.variance), self._bucket_of(spot)
            spot.x += pull * (point.x - spot.x)
            spot.y += pull * (point.y - spot.y)
            spot.z += pull * (point.z - spot.z)
            spot.variance *= 1 - pull
            if self._bucket_of(spot) != bucket:
                self._link(spot)
        elif not spot or squared(spot, point) > (self.radius_m / 5) ** 2:
            point.place = spot.place if spot else self.place_count
            self.place_count += not spot
            spot = &self.spots[self.spot_count]
            spot[0] = point[0]
            self.spot_count += 1
            self._link(spot)
        return spot

    cdef void _link(self, Spot* spot) noexcept nogil:
        cdef int bucket = self._bucket_of(spot)
        self.links[self.link_count] = self.heads[bucket]
        self.linked[self.link_count] = spot - self.spots
        self.heads[bucket] = self.link_count
        self.link_count += 1

    cdef int _bucket(self, long long x, long long y, long long z) noexcept nogil:
        cdef unsigned int mixed = x * 0x9E3779B1ULL + y * 0x85EBCA77ULL + z * 0xC2B2AE3DULL
        return (<unsigned long long> mixed * self.buckets) >> 32

    cdef int _bucket_of(self, Spot* spot) noexcept nogil:
        return self._bucket(
            <long long> floor(spot.x / self.box_m),
            <long long> floor(spot.y / self.box_m),
            <long long> floor(spot.z / self.box_m),
        )


def so_far(const double[:, ::1] points_m, const double[::1] error_m, double radius_m):
    """Each point's place, from the points before it alone."""
    result = np.empty(points_m.shape[0], np.intc)
    cdef int[::1] place = result
    cdef Places places = Places(points_m.shape[0], radius_m)
    cdef Spot point
    cdef Py_ssize_t i
    with nogil:
        for i in range(points_m.shape[0]):
            point = Spot(points_m[i, 0], points_m[i, 1], points_m[i, 2], error_m[i] ** 2, 0)
            place[i] = places.add(&point).place
    return result
