"""Noise around one spot is not movement."""

from dataclasses import replace

from mobpred.core.person import Person
from mobpred.symbols._nearby import anchors
from mobpred.symbols.earth import chord, unit_vectors


def steadied(person: Person, noise_m: float) -> Person:
    """A position holds until a fix lies over `noise_m` from the mean of the fixes since it was taken."""
    if not noise_m or not person.has_positions:
        return person
    held = anchors(unit_vectors(person.lat, person.lon), chord(noise_m))
    return replace(person, lat=person.lat[held], lon=person.lon[held])
