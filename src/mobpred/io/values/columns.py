"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from mobpred.core.errors import MobpredError, NotATraceError

# Names as `simplified` leaves them. Where a file has several, the first listed wins.
_NAMES = {
    "user": """user userid uid individuallocalidentifier individualid individual participant
        participantid person personid subject subjectid username patientid animalid studentid
        respondentid subscriberid beiweid pid deviceid device taglocalidentifier tagid vehicleid
        taxiid""",
    "time": """timestamp datetime trackedat time utctime timeutc timestamputc datetimeutc
        utcdatetime utctimestamp timestampms unixtime unixtimestamp epoch epochtime gpstime fixtime
        recordedat checkintime localtime startedat starttime dateandtime ts t""",
    "date": "date utcdate dateutc localdate",
    "lat": "lat latitude locationlat doublelatitude gpslat gpslatitude latdeg decimallatitude",
    "lon": """lon lng long longitude locationlong doublelongitude gpslon gpslng gpslongitude
        londeg decimallongitude""",
    "point": "geom geometry wkt",
    "location": """location locationid loc locid place placeid cell cellid tower towerid antenna
        antennaid venue venueid poi poiid symbol""",
    "trajectory": "trajectory trajectoryid trajid tid",
    "kind": "kind",
    "peer": "peer",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """Lower-case letters and digits only, without a unit in brackets."""
    name = unicodedata.normalize("NFKD", name).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"(?<=.)[(\[].*[)\]]", "", name))


def match_roles(names: Sequence[str], chosen: Mapping[Any, str]) -> dict[str, int]:
    """Each role's column: the one chosen by name or number, or else one with a usual name."""
    simple = [simplified(name) for name in names]
    roles = {}
    for role, name in chosen.items():
        if name in names:
            roles[role] = names.index(name)
        elif name.isdecimal() and 1 <= int(name) <= len(names):
            roles[role] = int(name) - 1
        elif simplified(name) in simple:
            roles[role] = simple.index(simplified(name))
    free = {name: at for at, name in reversed(list(enumerate(simple))) if at not in roles.values()}
    for role, usual in NAMES.items():
        if role not in chosen and (name := next((name for name in usual if name in free), "")):
            roles[role] = free[name]
    return roles


def trace_roles(names: Sequence[str], chosen: Mapping[Any, str]) -> dict[str, int]:
    """The columns of a table of fixes, or an error that says which is missing."""
    roles = match_roles(names, chosen)
    has = f"Its columns are: {', '.join(name[:40] for name in names[:30])}."
    if "location" in chosen or not roles.keys() & {"lat", "lon", "point"}:
        place = {"location"}
    else:
        place = {"lat", "lon"} if roles.keys() & {"lat", "lon"} else {"point"}
    if place == {"location"} and not ("location" in roles and roles.keys() & {"time", "date"}):
        raise NotATraceError(
            f"no columns for a time and a position (latitude and longitude, or a location id). "
            f"{has} Name them with `columns` (--columns time=WHEN,lat=Y,lon=X); if the file has no "
            "header, set `header` to false (--no-header) and give their numbers."
        )
    if "time" not in roles and "date" in roles:
        roles["time"] = roles.pop("date")
    for role in sorted({"time", *place, *chosen} - roles.keys()):
        wanted = f" `{chosen[role]}`" if role in chosen else ""
        raise MobpredError(
            f"no {role} column{wanted}. {has} Name it with `columns` (--columns {role}=NAME)."
        )
    simple = [simplified(name) for name in names]
    for role in sorted((place | {"time"}) - chosen.keys()):
        if simple.count(simple[roles[role]]) > 1:
            raise MobpredError(
                f"two columns could be the {role}. {has} Choose one with `columns` "
                f"(--columns {role}=NUMBER)."
            )
    used = {"user", "time", "date", "trajectory", *place}
    return {role: at for role, at in roles.items() if role in used}


def event_roles(names: Sequence[str]) -> dict[str, int]:
    """The columns of a table of events."""
    roles = match_roles(names, {})
    if missing := [role for role in ("user", "time", "kind") if role not in roles]:
        raise MobpredError(
            f"no {missing[0]} column. An event table has the columns user, time, kind and peer."
        )
    return {role: roles[role] for role in ("user", "time", "date", "kind", "peer") if role in roles}


def row_id_column(names: Sequence[str], roles: Mapping[str, int]) -> int | None:
    """A free column called `id`, which may number the rows or name the people."""
    free = (at for at in range(len(names)) if at not in roles.values())
    return next((at for at in free if simplified(names[at]) == "id"), None)


def may_name_people(names: Sequence[str], chosen: Mapping[Any, str]) -> bool:
    roles = match_roles(names, chosen)
    return "user" in roles or row_id_column(names, roles) is not None
