"""Stays from every fix: one pass gathers fixes into spells, and a second decides which were stays."""

from libc.math cimport M_PI, atan2, cos, sin, sqrt
from libc.stdlib cimport free, malloc

from mobpred.symbols._fixes cimport (
    Fixes, apart_m, east_scale, minutes, north_m, screen, variance_of, wrapped
)
from mobpred.symbols._places cimport Places, Spot, reach_squared

import numpy as np

cdef double BRIEF_MINUTES = 11  # any longer wait is a silence, and any longer absence is real
cdef double LONGEST_DWELL_MINUTES = 5  # that one fix is weighted for
cdef double WAKING_M = 1500, DOOR_M = 25, MAX_BLUR_M = 200
cdef double WALK_M_PER_MINUTE = 80, RIDE_M_PER_MINUTE = 400, BOARDING_MINUTES = 4
cdef double RADIANS = M_PI / 180, RADIUS_M = north_m(1 / RADIANS)
cdef Py_ssize_t LOOK_BACK = 16  # spells


cdef struct Rules:
    double radius_m, least_minutes, gap_minutes


cdef struct Spell:  # fixes in a row at one spot
    Py_ssize_t first, last, fixes
    double lat, lon, east_scale  # the centre, and its metres per degree of longitude
    double dwell, weight, spread  # sums of minutes, of minutes / variance, and of their product
    double scatter, hops  # the sum of the squared hops here, each over its variance, and their number


cdef packed struct Stay:
    long long first, last, fixes, start_us, end_us
    double lat, lon, error_m


STAY = np.dtype(
    [(name, "i8") for name in ("first", "last", "fixes", "start_us", "end_us")]
    + [(name, "f8") for name in ("lat", "lon", "error_m")]
)


cdef inline double squared_m(Spell* spell, double lat, double lon) noexcept nogil:
    return north_m(lat - spell.lat) ** 2 + (wrapped(lon - spell.lon) * spell.east_scale) ** 2


cdef inline double doubt(Fixes* fixes, Spell* spell, Spell* site) noexcept nogil:
    """The variance of the centre. The hops at the `site` may show it to be noisier than the rest."""
    cdef double shrinking = spell.spread / (spell.weight * spell.dwell)  # 1 / n, for n like fixes
    cdef double noisiness = max(site.scatter / (4 * site.hops), 1) if site.hops >= 4 else 1
    return noisiness * spell.dwell / spell.weight * (fixes.lasting + (1 - fixes.lasting) * shrinking)


cdef inline void absorb(Spell* spell, Spell* later) noexcept nogil:
    cdef double pull = later.weight / (spell.weight + later.weight)
    spell.lat += pull * (later.lat - spell.lat)
    spell.lon += pull * wrapped(later.lon - spell.lon)
    spell.last, spell.fixes = later.last, spell.fixes + later.fixes
    spell.dwell, spell.weight = spell.dwell + later.dwell, spell.weight + later.weight
    spell.spread += later.spread
    spell.scatter, spell.hops = spell.scatter + later.scatter, spell.hops + later.hops


cdef inline bint are_together(Fixes* fixes, Spell* spell, Spell* later, double radius_m) noexcept nogil:
    cdef double apart = squared_m(spell, later.lat, later.lon)
    return apart <= radius_m ** 2 or apart <= reach_squared(
        radius_m, doubt(fixes, spell, spell) + doubt(fixes, later, spell)
    )


cdef Py_ssize_t rejoin(
    Fixes* fixes, Spell* spells, Py_ssize_t top, Rules* rules, double radius_m
) noexcept nogil:
    """Merge the last spell into a recent one at its spot, and drop those between. Gives the new last."""
    cdef Py_ssize_t back, between
    cdef double apart, scatter, hops, away
    for back in range(top - 1, max(top - LOOK_BACK, 0) - 1, -1):
        if minutes(fixes, spells[back + 1].first, spells[top].first) > BRIEF_MINUTES:
            break
        if minutes(fixes, spells[back].last, spells[back + 1].first) > rules.gap_minutes:
            break
        if are_together(fixes, &spells[back], &spells[top], radius_m):
            scatter = hops = away = 0
            for between in range(back + 1, top):  # near misses are scatter, and far ones absences
                apart = squared_m(&spells[back], spells[between].lat, spells[between].lon)
                if apart < (3 * rules.radius_m) ** 2:
                    scatter += 2 * apart / variance_of(fixes, spells[between].first)
                    hops += 2
                else:
                    away += spells[between].dwell
            if spells[top].dwell < 0.3 * min(away, BRIEF_MINUTES):
                break  # so brief a return may be a stale fix, or one from a device left behind
            spells[back].scatter += scatter
            spells[back].hops += hops
            absorb(&spells[back], &spells[top])
            return back
    return top


cdef inline bint is_first_guess(Fixes* fixes, Spell* spell, Py_ssize_t later) noexcept nogil:
    """Whether a lone fix opened a burst, and the device corrected it within seconds."""
    return (
        spell.first == spell.last
        and minutes(fixes, spell.first, later) < 0.5
        and minutes(fixes, (spell - 1).last, spell.first) > 2
    )


cdef Py_ssize_t gather(Fixes* fixes, Spell* spells, Rules* rules) noexcept nogil:
    """Gives the number of spells. They end readily, as centres tell near spots apart better than fixes."""
    cdef double close_m = 0.6 * rules.radius_m
    cdef Py_ssize_t i, last = 0, top = -1
    cdef Spell fix = Spell(0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0)
    cdef double dwell, hop, precision, last_precision = 0, scaled_at = 1000
    cdef bint is_joined
    for i in range(fixes.count):
        if fixes.verdict[i]:
            continue
        dwell = minutes(fixes, i, min(i + 1, fixes.count - 1))
        fix.dwell = min(dwell, LONGEST_DWELL_MINUTES) + 1 / 60.0
        fix.first, fix.last, fix.lat, fix.lon = i, i, fixes.lat[i], fixes.lon[i]
        precision = 1 / variance_of(fixes, i)
        fix.weight = fix.dwell * precision
        fix.spread = fix.weight * fix.dwell
        is_joined = top >= 0 and minutes(fixes, last, i) <= rules.gap_minutes
        if is_joined and not are_together(fixes, &spells[top], &fix, close_m):
            top, is_joined = rejoin(fixes, spells, top, rules, rules.radius_m), False
        if is_joined:
            absorb(&spells[top], &fix)
            hop = north_m(fix.lat - fixes.lat[last]) ** 2
            hop += (wrapped(fix.lon - fixes.lon[last]) * spells[top].east_scale) ** 2
            spells[top].scatter += hop * min(precision, last_precision)
            spells[top].hops += 1
        else:
            if abs(fix.lat - scaled_at) > 0.02:
                scaled_at, fix.east_scale = fix.lat, east_scale(fix.lat)
            if top > 0 and is_first_guess(fixes, &spells[top], i):
                fix.first, top = spells[top].first, top - 1
            spells[top + 1] = fix
            top = rejoin(fixes, spells, top + 1, rules, close_m)
        last, last_precision = i, precision
    return rejoin(fixes, spells, top, rules, rules.radius_m) + 1


cdef inline double wait_after(Fixes* fixes, Spell* spell) noexcept nogil:
    return minutes(fixes, spell.last, spell[1].first)


cdef inline double way_after_m(Spell* spell) noexcept nogil:
    return sqrt(squared_m(spell, spell[1].lat, spell[1].lon))


cdef bint follows_journeys(Fixes* fixes, Spell* spells, Py_ssize_t count) noexcept nogil:
    """Whether most of the way from spell to spell was recorded as it was travelled."""
    cdef double balance_m = 0, way_m
    cdef Py_ssize_t at
    for at in range(count - 1):
        way_m = min(way_after_m(&spells[at]), WAKING_M)
        balance_m += way_m if wait_after(fixes, &spells[at]) <= BRIEF_MINUTES else -way_m
    return balance_m > 0


cdef inline bint lasts(
    Fixes* fixes, Spell* spells, Py_ssize_t at, Py_ssize_t count, Rules* rules
) noexcept nogil:
    """On its own fixes. It began about half a wait before the first, and ended so after the last."""
    cdef double most = rules.least_minutes / 2, edges = 0
    if spells[at].fixes < 2:
        return False
    if at:
        edges += min(wait_after(fixes, &spells[at - 1]), most)
    if at + 1 < count:
        edges += min(wait_after(fixes, &spells[at]), most)
    return minutes(fixes, spells[at].first, spells[at].last) + edges / 2 > 0.97 * rules.least_minutes


cdef inline double hop_m(Fixes* fixes, Py_ssize_t i) noexcept nogil:
    """From the fix before, if both are kept and no silence lies between."""
    if not 0 < i < fixes.count or fixes.verdict[i - 1] or fixes.verdict[i]:
        return 0
    return apart_m(fixes, i - 1, i) if minutes(fixes, i - 1, i) <= BRIEF_MINUTES else 0


cdef void blur(Fixes* fixes, Spell* spell, Stay* stay) noexcept nogil:
    """Allow for a stay that was seen only from its door, or from the way there, before a silence."""
    cdef Py_ssize_t last = spell.first
    if spell.dwell > 3 * LONGEST_DWELL_MINUTES:
        return
    while last + 1 < fixes.count and minutes(fixes, last, last + 1) <= BRIEF_MINUTES:
        if last == spell.last:
            return
        last += 1
    cdef double final_m = hop_m(fixes, last), earlier_m = hop_m(fixes, last - 1), blur_m = DOOR_M
    cdef bint is_unconfirmed = last == spell.last or (spell.fixes == 2 and earlier_m > 0)
    if is_unconfirmed and final_m > max(0.8 * earlier_m, 2 * DOOR_M):
        # Still at full pace, the person went on for up to one more hop.
        blur_m = min(max(0.3 * final_m, DOOR_M), MAX_BLUR_M)
        if minutes(fixes, last - 1, last) < 3:  # a longer hop says little about the way on
            stay.lat += (fixes.lat[last] - fixes.lat[last - 1]) / 3
            stay.lon = wrapped(stay.lon + wrapped(fixes.lon[last] - fixes.lon[last - 1]) / 3)
    stay.error_m = sqrt(stay.error_m ** 2 + blur_m ** 2)


cdef inline Spot spot_of(Stay* stay) noexcept nogil:
    cdef double north = stay.lat * RADIANS, east = stay.lon * RADIANS, ring_m = RADIUS_M * cos(north)
    return Spot(ring_m * cos(east), ring_m * sin(east), RADIUS_M * sin(north), stay.error_m ** 2, 0)


cdef inline void settle(Stay* stay, Places places) noexcept nogil:
    """Add a finished stay to its place. If its own position is unsure, it takes the place's."""
    cdef Spot point = spot_of(stay)
    cdef Spot* spot = places.add(&point)
    if stay.error_m > places.radius_m / 3 and spot.variance < point.variance:
        stay.lat = atan2(spot.z, sqrt(spot.x ** 2 + spot.y ** 2)) / RADIANS
        stay.lon, stay.error_m = atan2(spot.y, spot.x) / RADIANS, sqrt(spot.variance)


cdef inline bint extend(Stay* stay, Stay* later, Spell* spell, Rules* rules) noexcept nogil:
    """Join a stay to the one that it follows at once, if their errors explain the way between."""
    cdef double variance = stay.error_m ** 2 + later.error_m ** 2, pull = stay.error_m ** 2 / variance
    cdef int absences = 3 if later.first == stay.last + 2 else 1  # one stray fix is no outing
    if later.start_us - stay.end_us > absences * BRIEF_MINUTES * 6e7:
        return False
    if squared_m(spell, stay.lat, stay.lon) > reach_squared(rules.radius_m, variance):
        return False
    stay.lat += pull * (later.lat - stay.lat)
    stay.lon = wrapped(stay.lon + pull * wrapped(later.lon - stay.lon))
    stay.last, stay.end_us, stay.fixes = later.last, later.end_us, stay.fixes + later.fixes
    stay.error_m = min(stay.error_m, later.error_m)
    return True


cdef Py_ssize_t choose(
    Fixes* fixes, Spell* spells, Py_ssize_t count, Rules* rules, Places places, Stay* stays
) noexcept nogil:
    """Gives the number of stays. Times are in minutes. Slack is a wait less the journey that it holds."""
    cdef bint follows = follows_journeys(fixes, spells, count)
    cdef bint is_stay, next_lasts = lasts(fixes, spells, 0, count, rules), owns_after
    cdef double span, wait, way_m, slack, most = rules.least_minutes / 2
    cdef double spare_before = 0, spare_after, early = 0, late, next_early, next_spare
    cdef Py_ssize_t at, found = 0
    cdef Spell* spell
    cdef Stay stay
    cdef Spot point
    places.clear(count)
    for at in range(count):
        spell, is_stay, owns_after = &spells[at], next_lasts, False
        span, slack = minutes(fixes, spell.first, spell.last), 0
        if at + 1 < count:
            next_lasts = lasts(fixes, spells, at + 1, count, rules)
            wait, way_m = wait_after(fixes, spell), way_after_m(spell)
            slack = max(
                wait - min(way_m / WALK_M_PER_MINUTE, BOARDING_MINUTES + way_m / RIDE_M_PER_MINUTE), 0
            )
        spare_after = next_spare = slack
        late = next_early = min(slack / 2, most)
        if (
            follows
            and slack + span >= rules.least_minutes
            and slack > 0
            and BRIEF_MINUTES < wait <= rules.gap_minutes
            and not (is_stay and next_lasts)
            and way_m <= max(WAKING_M, 1.25 * hop_m(fixes, spell[1].first + 1))
        ):  # the device would have seen a journey, so the person stayed
            if next_lasts and span < 2:
                spare_after, late, next_early = 0, 0, slack
            else:
                next_spare, late, next_early, owns_after = 0, slack, 0, True
        if is_stay or owns_after or spare_before + span + spare_after >= rules.least_minutes:
            stay = Stay(
                spell.first,
                spell.last,
                spell.fixes,
                fixes.time_us[spell.first] - <long long> (60 * early) * 1_000_000,
                fixes.time_us[spell.last] + <long long> (60 * late) * 1_000_000,
                spell.lat,
                wrapped(spell.lon),
                sqrt(doubt(fixes, spell, spell)),
            )
            if follows and (is_stay or owns_after):
                blur(fixes, spell, &stay)
            if not (is_stay or owns_after):
                point = spot_of(&stay)
                is_stay = places.nearest(&point) != NULL
            if (is_stay or owns_after) and not (found and extend(&stays[found - 1], &stay, spell, rules)):
                if found:
                    settle(&stays[found - 1], places)
                stays[found] = stay
                found += 1
        spare_before, early = next_spare, next_early
    if found:
        settle(&stays[found - 1], places)
    return found


def find(
    const long long[::1] time_us,
    const double[::1] lat,
    const double[::1] lon,
    const double[::1] accuracy_m,
    const long long[::1] bounds,
    double radius_m,
    double least_minutes,
    double gap_minutes,
):
    """The stays of the people whose rows lie between `bounds`, and each fix's verdict."""
    cdef Py_ssize_t person, i, start, count, found = 0, longest = np.diff(bounds).max()
    result, verdicts = np.empty(time_us.shape[0], STAY), np.zeros(time_us.shape[0], np.uint8)
    cdef Stay[::1] stays = result
    cdef unsigned char[::1] verdict = verdicts
    cdef Rules rules = Rules(radius_m, least_minutes, gap_minutes)
    cdef Places places = Places(longest, radius_m)
    cdef Fixes fixes
    cdef Spell* spells = <Spell*> malloc(longest * sizeof(Spell))
    if not spells:
        raise MemoryError
    with nogil:
        for person in range(bounds.shape[0] - 1):
            start, count = bounds[person], bounds[person + 1] - bounds[person]
            fixes = Fixes(count, &time_us[start], &lat[start], &lon[start], NULL, &verdict[start], 1, 0)
            if accuracy_m is not None:
                fixes.accuracy_m = &accuracy_m[start]
            screen(&fixes)
            count = gather(&fixes, spells, &rules)
            count = choose(&fixes, spells, count, &rules, places, &stays[found])
            for i in range(found, found + count):
                stays[i].first += start
                stays[i].last += start
            found += count
    free(spells)
    return result[:found].copy(), verdicts
