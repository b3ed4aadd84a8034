"""The private page, on which to check the visits by eye. It shows positions, so it is no result."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from mobpred.core.atomic import whole
from mobpred.core.clock import wall_minutes
from mobpred.core.errors import MobpredError
from mobpred.core.person import Person
from mobpred.core.units import SECOND_US
from mobpred.results.folder import DESCRIPTION, ResultsFolder, shared_folder_around
from mobpred.results.settings import StudySettings
from mobpred.symbols.codes import changes
from mobpred.symbols.diary import diary_of
from mobpred.symbols.earth import RADIUS_M
from mobpred.symbols.period import Period, PeriodSettings
from mobpred.symbols.zones import local_times, zone_of

OPENING = b"<!doctype html><!-- mobpred's private page -->"
MAX_FIXES = 20_000  # of one person


def require_private(path: Path, settings: StudySettings) -> None:
    """Refuse a path in a results folder, or of a file that is not an earlier such page."""

    def may_be_shared(folder: ResultsFolder) -> bool:
        is_chosen = settings.results is not None and folder.path == settings.results.resolve()
        return is_chosen or folder.marker.exists() or (folder.path / DESCRIPTION).exists()

    if shared := shared_folder_around(path, may_be_shared):
        raise MobpredError(
            f"{shared} is a results folder, which must stay safe to share. The page shows "
            "positions, so put it somewhere else."
        )
    if path.exists() and not is_private_page(path):
        raise MobpredError(f"{path} is not a page that mobpred wrote. Choose another name.")


def is_private_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(OPENING)) == OPENING


def write_private_page(
    people: Iterable[Person], everyone: int, settings: StudySettings, path: Path
) -> None:
    import jinja2

    script, template = (
        files(__package__).joinpath(n).read_text("utf-8") for n in ("page.js", "page.html")
    )
    page = jinja2.Template(template, autoescape=True).render(
        people=sorted((_drawn(person, settings) for person in people), key=lambda own: own["user"]),
        everyone=everyone,
        is_synthetic=settings.synthetic,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with whole(path) as partial:
        partial.touch(0o600)
        partial.write_bytes(OPENING + page.encode())


def _drawn(person: Person, settings: StudySettings) -> dict[str, Any]:
    """Times are local minutes since 1970, and positions are metres from the person's middle."""
    period, zone = Period(person, PeriodSettings.of(settings)), zone_of(person, settings.timezone)
    diary, rows = diary_of(period), _thinned(person.time_us)

    def minutes(time_us: np.ndarray) -> list[int]:
        return wall_minutes(local_times(np.ascontiguousarray(time_us), zone)).tolist()

    def metres(lat: np.ndarray, lon: np.ndarray) -> dict[str, list[int]]:
        if not person.has_positions:
            return {"x": [], "y": []}
        lat0, lon0 = (np.quantile(axis, 0.5, method="lower") for axis in (person.lat, person.lon))
        east = ((lon - lon0 + 180) % 360 - 180) * np.cos(np.radians(lat0))
        x, y = (np.radians([east, lat - lat0]) * RADIUS_M).round().astype(int).tolist()
        return {"x": x, "y": y}

    shown = person.take(rows)
    return {
        "user": person.user,
        "zone": str(zone),
        "kind": period.kind,
        "rows": len(person.time_us),
        "accounted": float(np.nan_to_num(period.accounted_share)),
        "fixes": {
            "minute": minutes(shown.time_us),
            "ignored": np.flatnonzero(period.stays[1][rows]).tolist() if period.finds_stays else [],
            **metres(shown.lat, shown.lon),
        },
        "visits": {
            "start": minutes(diary["time"]),
            "end": minutes(np.maximum(diary["time"], diary["end"])),
            **{name: np.nan_to_num(diary[name]).tolist() for name in ("place", "rows", "inferred")},
            **metres(diary["lat"], diary["lon"]),
        },
        "gaps": dict(zip(("start", "end"), map(minutes, period.gaps_us), strict=True)),
    }


def _thinned(time_us: np.ndarray) -> np.ndarray:
    rows, width_us = np.arange(len(time_us)), 5 * SECOND_US
    while len(rows) > MAX_FIXES:
        rows, width_us = rows[changes(time_us[rows] // width_us)], 2 * width_us
    return rows
