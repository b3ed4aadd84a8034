"""GeoJSON, GeoPackage, shapefiles and KML, through GDAL: one point a feature, in any declared CRS."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

import msgspec
import pyarrow as pa

from mobpred.core.errors import MobpredError, NotATraceError
from mobpred.core.notes import Notes
from mobpred.core.settings import ReadSettings
from mobpred.io.extras import optional
from mobpred.io.file_errors import broken_as_no_trace
from mobpred.io.protocol import InputFile, file_by_file
from mobpred.io.tables.parts import stack_parts
from mobpred.io.tables.roles import read_table
from mobpred.io.tables.tabular import Block, Tabular
from mobpred.io.values.positions import parse_points
from mobpred.io.values.projections import in_degrees

# GDAL goes by content, and some of its formats point to other files and to servers.
GEOJSON = rb'(?s)(\xef\xbb\xbf)?\s*\{.*"type"\s*:\s*"Feature'
SIGNATURES = {
    ".geojson": ("GeoJSON", GEOJSON),
    ".json": ("GeoJSON", GEOJSON),
    ".gpkg": ("GeoPackage", rb"SQLite format 3\0"),
    ".shp": ("shapefile", rb"\0\0\x27\x0a"),
    ".kml": ("KML", rb"(?s)(\xef\xbb\xbf)?\s*(<\?.*?\?>\s*|<!--.*?-->\s*)*+<(\w+:)?kml\b"),
}
SUFFIXES = (".geojson", ".gpkg", ".shp", ".kml")
SIDECARS = (".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".shp.xml")
HEAD_BYTES = 4096
LINKED_CRS = re.compile(rb'(?i)"crs"\s*:\s*\{[^}]*"(href|url)"')
# GDAL has no switch for its network access, but every request fails on a proxy of no known kind.
OFFLINE = dict.fromkeys(["GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY"], "offline://offline")


class Collection(msgspec.Struct):
    features: list[msgspec.Raw] = []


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
    format_name = SIGNATURES[file.suffix][0]
    if not _has_signature(file):
        raise NotATraceError(f"it has no features, or is not {format_name} as its name says.")
    features = _count_features(file.path) if format_name == "GeoJSON" else 0
    with _gdal() as pyogrio:

        def open_layer(name: str) -> Tabular:
            meta, rows = pyogrio.read_arrow(file.path, layer=name, datetime_as_string=True)
            notes.drop("GeoJSON entry that is not a Feature", max(0, features - len(rows)))
            return _as_table(rows, meta, format_name)

        layers = [name for name, _ in pyogrio.list_layers(file.path)]
        table = stack_parts(layers, open_layer, "layer", settings)
    return read_table(table, file, settings, notes)


def _sidecars(file: InputFile) -> tuple[str, ...]:
    if file.suffix != ".shp":
        return ()
    paths = (file.path[:-4] + end for suffix in SIDECARS for end in (suffix, suffix.upper()))
    return tuple(path for path in paths if Path(path).exists())


def _has_signature(file: InputFile) -> bool:
    with suppress(FileNotFoundError, PermissionError), Path(file.path).open("rb") as stream:
        return bool(re.match(SIGNATURES[file.suffix][1], stream.read(HEAD_BYTES)))
    return file.suffix != ".json"  # the reader will say why it cannot be opened


def _count_features(path: str) -> int:
    """GDAL passes over malformed features in silence. It takes NaN, which leaves the count at 0."""
    content = Path(path).read_bytes()
    if LINKED_CRS.search(content):
        raise MobpredError(
            "its `crs` is a link, and mobpred fetches nothing. Save it in EPSG:4326, with no `crs`."
        )
    with suppress(msgspec.DecodeError, RecursionError):
        return len(msgspec.json.decode(content, type=Collection).features)
    return 0


@contextmanager
def _gdal() -> Iterator[ModuleType]:
    pyogrio = optional("pyogrio")
    before = {name: pyogrio.get_gdal_config_option(name) for name in OFFLINE}
    pyogrio.set_gdal_config_options(OFFLINE)
    errors = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError
    try:
        with broken_as_no_trace(*errors), warnings.catch_warnings(action="ignore"):
            yield pyogrio
    finally:
        pyogrio.set_gdal_config_options(before)


def _as_table(rows: pa.Table, meta: dict, format_name: str) -> Tabular:
    if meta["geometry_type"] is None or not len(rows):
        raise NotATraceError("it has no features with a geometry.")
    geometry = meta["geometry_name"] or "wkb_geometry"
    shapes = rows[geometry].combine_chunks()
    points = in_degrees(*parse_points(getattr(shapes, "storage", shapes)), meta["crs"])
    # GDAL gives every KML layer the fields timestamp, begin and end, whether it uses them or not.
    columns = {
        name: values
        for name, values in zip(rows.column_names, rows.columns, strict=True)
        if name != geometry and (format_name != "KML" or values.null_count < len(rows))
    } | {"geometry": points}
    arrays = list(columns.values())

    def blocks(wanted: Mapping[int, str]) -> list[Block]:
        return [lambda: pa.table({str(at): arrays[at] for at in wanted})]

    return Tabular(format_name, list(columns), blocks)
