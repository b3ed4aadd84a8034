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
# Names as `simplified` leaves them. Where a file has several, the first listed wins.
_NAMES = {
    "user": """user userid uid individuallocalidentifier individualid individual participant
        participantid person personid subject subjectid username patientid animalid studentid
        respondentid subscriberid beiweid pid deviceid device taglocalidentifier tagid vehicleid
        taxiid mmsi indident""",
    "device": "deviceid device devicetag devicename phoneid imei",
    "time": f"""timestamp datetime trackedat time utctime timeutc timestamputc datetimeutc
        utcdatetime utctimestamp timestampms unixtime unixtimestamp epoch epochtime gpstime fixtime
        recordedat checkintime localtime startedat starttime dateandtime ts t {STARTS}""",
    "date": "date utcdate dateutc localdate startdate arrivaldate",
    "end": """end finishedat leavingdatetime endtime endedat endtimestamp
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
    "location": """location locationid loc locid place placeid cell cellid tower towerid
        antenna antennaid venue venueid poi poiid symbol venuename placename locationname
        poiname""",
    "offset": """utcoffset timezoneoffset tzoffset gmtoffset offset offsetminutes utcoffsetminutes
        timezoneoffsetminutes utcoffsetseconds utcoffsethours timezone tz""",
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
MOVEBANK = (
    r"\b(individuallocal|taglocal|indident)|(?=.*\blocationl(at)?\b).*\b(event|individual)id\b"
)
SHAPEFILE_LETTERS = 10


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
    is_placed = roles.keys() & {"point", "point_lat_lon", "location"}
    for role in (role for role in NAMES if role not in {*roles, *chosen}):
        loose = [at for at in sorted(free.values()) if _rank(names[at], role) < len(NAMES[role])]
        if loose and not (is_placed and role in ("lat", "lon")):
            roles[role] = free.pop(simple[min(loose, key=lambda at: _rank(names[at], role))])
    return roles


@lru_cache(maxsize=65536)
def _rank(name: str, role: str) -> int:
    """Of the usual name that it has after a prefix, as value.time does, or that a shapefile cut."""
    last = simplified(re.split(r"[.:/]|[_ ](?=(?i:latitude|longitude))", name)[-1])
    cut = simplified(name) if len(name) == SHAPEFILE_LETTERS and role not in ("lat", "lon") else "?"
    fits = [usual == last or (len(cut) > 6 and usual.startswith(cut)) for usual in NAMES[role]]
    return [*fits, True].index(True)


def trace_roles(names: Sequence[str], chosen: Mapping[Any, str]) -> dict[str, int]:
    """The columns of a table of fixes, or an error that says which is missing."""
    roles = match_roles(names, chosen)
    has = listing(names)
    named = {role for role, name in chosen.items() if name.lower() != NO_COLUMN}
    is_only_ids = "location" in named and "lat" not in named
    if points := named & {"point", "point_lat_lon"}:
        place = points
    elif is_only_ids or not roles.keys() & {"lat", "lon", "point"}:
        place = {"location"}
    else:
        place = {"lat", "lon"} if roles.keys() & {"lat", "lon"} else {"point"}
    if place == {"location"} and "location" not in roles:
        raise NotATraceError(
            f"no columns for a time and a position (latitude and longitude, or a location id). {has} "
            "Name them with `columns`, as in --columns time=WHEN,lat=Y,lon=X or --columns "
            "time=WHEN,location=WHERE. If the file has no header, add --no-header and give numbers."
        )
    if "time" not in roles and "date" in roles:
        roles["time"] = roles.pop("date")
    if "end" not in {*roles, *chosen} and "end_date" in roles:
        roles["end"] = roles.pop("end_date")
    for role in sorted({"time", *place, *named} - roles.keys(), key=lambda role: role != "time"):
        wanted = f" `{chosen[role]}`" if role in chosen else ""
        raise (MobpredError if "time" in roles else NotATraceError)(
            f"no {role} column{wanted}. {has} Name it with `columns` (--columns {role}=NAME)."
        )
    simple = [simplified(name) for name in names]
    for role in sorted((place | {"time", "user"} & roles.keys()) - chosen.keys()):
        name = names[roles[role]]
        is_loose = role in ("lat", "lon") and simplified(name) not in NAMES[role]
        rivals = sum(_rank(each, role) < len(NAMES[role]) for each in names) if is_loose else 0
        rivals += 2 * (len(name) == SHAPEFILE_LETTERS and f"{name[:8]}_1" in names)  # both were cut
        if rivals > 1 or (role != "user" and simple.count(simplified(name)) > 1):
            raise MobpredError(
                f"two columns could be the {role}. {has} Choose one with `columns` "
                f"(--columns {role}=NUMBER)."
            )
    used = {"user", "time", "date", "offset", "trajectory", *place, *named}
    if "location" not in place:
        used |= {"device", "accuracy", "north_south", "east_west"}
    # Beside a time of its own and a start, an end is that of the whole trip or session.
    starts = {at for at, name in enumerate(simple) if name.removesuffix("utc") in STARTS.split()}
    if roles["time"] in starts or not starts:
        used |= {"end", "end_date"}
    return {role: at for role, at in roles.items() if role in used | {"valid", "outlier"}}


def listing(names: Sequence[str]) -> str:
    return f"Its columns are: {', '.join(name[:40] for name in names[:30])}."


def zone_by_name(names: Sequence[str], at: int) -> str | None:
    """The zone of a column of times, if its name or Movebank's definition of it gives one."""
    if found := re.search(r"(?i)(?:utc|gmt) ?(?:([-+])(\d\d?):?(\d\d)?)?", names[at]):
        return f"UTC{found[1]}{found[2]:0>2}:{found[3] or '00'}" if found[1] else "UTC"
    is_movebank = re.search(MOVEBANK, " ".join(map(simplified, names)))
    is_cut = len(names[at]) == SHAPEFILE_LETTERS and re.search(r"_(u|ut)$", names[at].lower())
    return "UTC" if is_cut or (is_movebank and simplified(names[at]) == "timestamp") else None


def require_header(names: Sequence[str], chosen: Mapping[Any, str]) -> None:
    """Names end up in the results, so a row of data must never be taken for them."""
    numbers = [int(name) for name in names if re.fullmatch(r"-?\d{1,20}", name)]
    is_value = re.search(r"(?<![-+\d])\d+:\d\d|\d[.,]\d{3}|\d{4}-\d\d-\d\d|\d{8}", " ".join(names))
    is_id = not all(0 <= number <= len(names) or 1900 < number < 2100 for number in numbers)
    by_name = {role: name for role, name in chosen.items() if not name.isdecimal()}
    if (is_value or is_id) and len(match_roles(names, by_name)) < 2:
        raise NotATraceError(
            "its first row looks like data, so it needs a header, or --no-header and the columns' "
            "numbers, as in --columns user=1,time=2,lat=3,lon=4."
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
    return "user" in {*roles, *chosen} or row_id_column(names, roles) is not None
