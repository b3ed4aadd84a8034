"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from mobpred.core.errors import MobpredError, NotATraceError

STARTS = """startedat starttime start starttimestamp startdatetime timestart begin begintime
    arrival arrivaltime arrivedat arrived entertime entrytime"""
# Ids that name places even beside a position. The last two do so only if their values bear it out.
PLACES = """locationid locationi locid placeid venueid venue poiid poi spotid businessid
    location place"""
_SIDES = "dir direction hem hemi hemisphere ref sign indicator ns ew"
# Names as `simplified` leaves them. Where a file has several, the first listed wins. A shapefile
# cuts its names to ten characters, as in finished_a.
_NAMES = {
    "user": """user userid uid individuallocalidentifier individualid individual participant
        participantid person personid subject subjectid username patientid animalid studentid
        respondentid subscriberid beiweid pid deviceid device taglocalidentifier tagid vehicleid
        taxiid""",
    "device": "deviceid device devicetag devicename phoneid imei",
    "time": f"""timestamp datetime trackedat time utctime timeutc timestamputc datetimeutc
        utcdatetime utctimestamp timestampms unixtime unixtimestamp epoch epochtime gpstime fixtime
        recordedat checkintime localtime startedat starttime dateandtime ts t {STARTS}""",
    "date": "date utcdate dateutc localdate startdate arrivaldate",
    "end": """end finishedat finisheda leavingdatetime leavingda endtime endedat endtimestamp
        enddatetime timeend finish finishtime stoptime departure departuretime departedat departed
        leavetime leavingtime leftat exittime checkouttime""",
    "end_date": "enddate departuredate",
    "lat": """lat latitude locationlat doublelatitude gpslat gpslatitude latdeg decimallatitude
        latitudee7 late7""",
    "lon": """lon lng long longitude locationlong doublelongitude gpslon gpslng gpslongitude
        londeg decimallongitude longitudee7 lnge7 lone7""",
    "north_south": "ns nsindicator northsouth "
    + " ".join(f"lat{side} latitude{side} gpslatitude{side}" for side in _SIDES.split()),
    "east_west": "ew ewindicator eastwest "
    + " ".join(f"lon{s} lng{s} long{s} longitude{s} gpslongitude{s}" for s in _SIDES.split()),
    "point": "geom geometry wkt",
    "location": """location locationid locationi loc locid place placeid cell cellid tower towerid
        antenna antennaid venue venueid poi poiid symbol venuename placename locationname
        poiname""",
    "trajectory": "trajectory trajectoryid trajid tid",
    "accuracy": """accuracy horizontalaccuracy accuracym accuracymeters accuracymetres haccuracy
        hacc horizontalaccuracym horizontalaccuracymeters doubleaccuracy gpsaccuracy
        locationaccuracy positionaccuracy horizontalerror locationerror errorradius uncertainty
        coordinateuncertaintyinmeters eobshorizontalaccuracyestimate locationerrornumerical
        argoserrorradius""",
    "valid": "visible valid isvalid validfix fixvalid",
    "outlier": "outlier isoutlier outlierflag invalid isinvalid",
    "kind": "kind",
    "peer": "peer",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
NO_COLUMN = "none"  # in the setting `columns`: no column plays this role
MOVEBANK = {"individuallocalidentifier", "taglocalidentifier", "eventid", "individualid"}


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
        if name.lower() == NO_COLUMN:
            continue
        if name in names:
            roles[role] = names.index(name)
        elif name.isdecimal() and 1 <= int(name) <= len(names):
            roles[role] = int(name) - 1
        elif simplified(name) in simple:
            roles[role] = simple.index(simplified(name))
    free = {name: at for at, name in reversed(list(enumerate(simple))) if at not in roles.values()}
    for role, usual in NAMES.items():
        spellings = [*usual, *(f"{name}utc" for name in usual if role in ("time", "end"))]
        if role not in chosen and (name := next((name for name in spellings if name in free), "")):
            roles[role] = free.pop(name)
    return roles


def trace_roles(names: Sequence[str], chosen: Mapping[Any, str]) -> dict[str, int]:
    """The columns of a table of fixes, or an error that says which is missing."""
    roles = match_roles(names, chosen)
    has = listing(names)
    named = {role for role, name in chosen.items() if name.lower() != NO_COLUMN}
    is_only_ids = "location" in named and "lat" not in named
    if is_only_ids or not roles.keys() & {"lat", "lon", "point"}:
        place = {"location"}
    else:
        place = {"lat", "lon"} if roles.keys() & {"lat", "lon"} else {"point"}
    if place == {"location"} and not ("location" in roles and roles.keys() & {"time", "date"}):
        raise NotATraceError(
            f"no columns for a time and a position (latitude and longitude, or a location id). "
            f"{has} Name them with `columns`, as in --columns time=WHEN,lat=Y,lon=X or --columns "
            "time=WHEN,location=WHERE. If the file has no header, set `header` to false "
            "(--no-header) and give their numbers."
        )
    if "time" not in roles and "date" in roles:
        roles["time"] = roles.pop("date")
    if "end" not in {*roles, *chosen} and "end_date" in roles:
        roles["end"] = roles.pop("end_date")
    for role in sorted({"time", *place, *named} - roles.keys()):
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
    used = {"user", "time", "date", "trajectory", *place, *named}
    if "location" not in place:
        used |= {"device", "accuracy", "north_south", "east_west"}
    # Beside a time of its own and a start, an end is that of the whole trip or session.
    starts = {at for at, name in enumerate(simple) if name.removesuffix("utc") in STARTS.split()}
    if roles["time"] in starts or not starts:
        used |= {"end", "end_date"}
    return {role: at for role, at in roles.items() if role in used | {"valid", "outlier"}}


def listing(names: Sequence[str]) -> str:
    return f"Its columns are: {', '.join(name[:40] for name in names[:30])}."


def says_utc(names: Sequence[str], at: int) -> bool:
    """Whether a column of times is in UTC by its name, or by Movebank's definition of it."""
    simple = set(map(simplified, names))
    is_movebank = "locationlat" in simple and bool(simple & MOVEBANK)
    return bool(re.search(r"(?i)utc|gmt", names[at])) or (
        is_movebank and simplified(names[at]) == "timestamp"
    )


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
