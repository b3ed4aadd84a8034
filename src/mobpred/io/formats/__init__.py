"""One module a format. A file belongs to the first that recognises it."""

from typing import cast

from mobpred.core.registry import modules
from mobpred.io.protocol import Format

FORMATS = cast(
    dict[str, Format],
    modules(
        __name__,
        "studentlife",
        "takeout",
        "plt",
        "delimited",
        "parquet",
        "excel",
        "gpx",
        "gis",
        "google",
    ),
)
KNOWN_SUFFIXES = ", ".join(
    sorted({suffix for each in FORMATS.values() for suffix in each.SUFFIXES})
)
