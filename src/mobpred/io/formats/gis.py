"""GeoJSON, KML, GeoPackage and shapefiles: one point a feature, in any declared CRS.

GDAL reads only the last two. In text it would reinterpret times and ids, and follow links.
"""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.extras import optional
from mobpred.io.file_errors import broken_as_no_trace, not_xml
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.tables.parts import stack_parts
from mobpred.io.tables.roles import read_table
from mobpred.io.tables.tabular import Tabular
from mobpred.io.text import Text
from mobpred.io.values.positions import parse_degrees, parse_points, require_mostly_points
from mobpred.io.values.projections import in_degrees

GEOJSON = rb'(?s)(\xef\xbb\xbf)?\s*\{.*"type"\s*:\s*"Feature'
# GDAL goes by content, and some of its formats point to other files and to servers.
SIGNATURES = {".json": GEOJSON, ".gpkg": rb"SQLite format 3\0", ".shp": rb"\0\0\x27\x0a"}
SUFFIXES = (".geojson", ".gpkg", ".shp", ".kml")
SIDECARS = (".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".shp.xml")
KML_FIELDS = {"when": "timestamp"} | {tag: tag for tag in ("name", "description", "begin", "end")}
HEAD_BYTES = 4096


def recognise(files: list[InputFile]) -> list[InputFile]:
    found = [
        file._replace(bytes_per_fix=120, names_people=True, sidecars=_sidecars(file))
        for file in files
        if file.suffix in SUFFIXES or (file.suffix == ".json" and _has_signature(file))
    ]
    sidecars = {path for file in found for path in file.sidecars}
    return found + [file._replace(is_companion=True) for file in files if file.path in sidecars]


@file_by_file
def read(file: InputFile, settings: ReadSettings, notes: Notes) -> Iterator[pa.Table]:
    if file.suffix in (".gpkg", ".shp"):
        return read_table(_through_gdal(file, settings), file, settings, notes)
    content = b"".join(Text(file.path).blocks())
    table = _kml(content) if file.suffix == ".kml" else _geojson(content, notes)
    return read_table(table, file, settings, notes)


def _geojson(content: bytes, notes: Notes) -> Tabular:
    """Numbers stay text, so that each means what it would in a CSV file."""
    with broken_as_no_trace(ValueError, RecursionError, AttributeError, TypeError, LookupError):
        root = json.loads(content, parse_int=str, parse_float=lambda text: text.removesuffix(".0"))
        entries = root.get("features", [root])
        features = [each for each in entries if "geometry" in (each or {})]
        rows = [{"id": each.get("id"), **(each.get("properties") or {})} for each in features]
        shapes = [(each.get("geometry") or {}).get("coordinates") or [] for each in features]
        points = [each[0] if len(each) == 1 else each for each in shapes]  # a multipoint of one
        crs = dict((root.get("crs") or {}).get("properties") or {})
    notes.drop("GeoJSON entry that is not a Feature", len(entries) - len(features))
    if crs and not isinstance(crs.get("name"), str):
        raise MobpredError(
            "its `crs` is a link, and mobpred fetches nothing. Save it in EPSG:4326."
        )
    name = re.sub(r".*CRS84$", "OGC:CRS84", crs.get("name", "CRS84"))
    return _from_text("GeoJSON", rows, points, name)


def _kml(content: bytes) -> Tabular:
    if b"<!DOCTYPE" in content:
        raise MobpredError("it has a DOCTYPE, which KML does not use, and which can be a bomb.")
    try:
        root = ElementTree.fromstring(content.decode().lstrip())
    except ElementTree.ParseError as error:
        raise not_xml(error) from None
    rows, points = [], list[list]()
    for folder, mark in ((each, m) for each in root.iter() for m in each.iterfind("{*}Placemark")):
        row = {name: mark.findtext(f".//{{*}}{tag}") for tag, name in KML_FIELDS.items()}
        row |= {d.get("name", ""): d.findtext("{*}value") for d in mark.iterfind(".//{*}Data")}
        row |= {d.get("name", ""): d.text for d in mark.iterfind(".//{*}SimpleData")}
        point = mark.findtext(".//{*}Point/{*}coordinates")
        rows.append(row | {"layer": point and folder.findtext("{*}name")})
        points.append(point.split(",") if point else [[]])
    timed = {row["layer"] for row in rows if row["timestamp"] or row["begin"]}  # not waypoints
    kept = [at for at, row in enumerate(rows) if row["layer"] in timed or not timed]
    return _from_text("KML", [rows[at] for at in kept], [points[at] for at in kept], None)


def _from_text(format_name: str, rows: list[dict], points: list[list], crs: str | None) -> Tabular:
    is_other = np.array([any(isinstance(part, list) for part in each) for each in points])
    require_mostly_points(is_other)
    pairs = [each if len(each) > 1 and isinstance(each[0], str) else ["", ""] for each in points]
    lon, lat = (
        parse_degrees(pa.array([str(each[at]) for each in pairs], pa.string())) for at in (0, 1)
    )
    frame = pd.DataFrame(rows, dtype=object).dropna(axis=1, how="all").astype("str")
    columns = {name: pa.array(values) for name, values in frame.items()}
    return _tabular(format_name, columns, in_degrees(lat, lon, crs))


def _through_gdal(file: InputFile, settings: ReadSettings) -> Tabular:
    format_name = "shapefile" if file.suffix == ".shp" else "GeoPackage"
    if not _has_signature(file):
        raise NotATraceError(f"it is not a {format_name}, as its name says.")
    pyogrio = optional("pyogrio")
    errors = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeDecodeError
    with (
        TemporaryDirectory() as links,
        broken_as_no_trace(*errors),
        warnings.catch_warnings(action="ignore"),
    ):
        parts = {Path(each).suffix.lower(): each for each in (file.path, *file.sidecars)}
        for suffix, part in parts.items():
            Path(links, f"a{suffix}").symlink_to(part)  # pyogrio takes a ! for an archive's
        path = Path(links, f"a{file.suffix}")
        is_undeclared = file.suffix == ".shp" and pyogrio.read_info(path)["encoding"] != "UTF-8"

        def open_layer(name: str) -> Tabular:
            meta, rows = pyogrio.read_arrow(
                path, name, "cp1252" if is_undeclared else None, datetime_as_string=True
            )
            if meta["geometry_type"] is None:
                raise NotATraceError("it has no features with a geometry.")
            columns = dict(zip(rows.column_names, rows.columns, strict=True))
            shapes = columns.pop(meta["geometry_name"] or "wkb_geometry").combine_chunks()
            points = in_degrees(*parse_points(getattr(shapes, "storage", shapes)), meta["crs"])
            return _tabular(format_name, columns, points)

        layers = [name for name, _ in pyogrio.list_layers(path)]
        return stack_parts(layers, open_layer, "layer", settings)


def _tabular(format_name: str, columns: dict[Any, Any], points: pa.Array) -> Tabular:
    if not len(points):
        raise NotATraceError("it has no features with a geometry.")
    named = columns | {"geometry": points}
    rows = pa.table({str(at): values for at, values in enumerate(named.values())})
    return Tabular(format_name, list(named), lambda some: [lambda: rows.select([*map(str, some)])])


def _sidecars(file: InputFile) -> tuple[str, ...]:
    paths = (file.path[:-4] + end for suffix in SIDECARS for end in (suffix, suffix.upper()))
    return tuple(path for path in paths if file.suffix == ".shp" and Path(path).exists())


def _has_signature(file: InputFile) -> bool:
    with suppress(FileNotFoundError, PermissionError), Path(file.path).open("rb") as stream:
        return bool(re.match(SIGNATURES[file.suffix], stream.read(HEAD_BYTES)))
    return file.suffix != ".json"  # the reader will say why it cannot be opened
