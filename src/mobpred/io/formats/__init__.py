"""One module a format. A file belongs to the first that recognises it."""

from typing import cast

from mobpred.core.registry import modules
from mobpred.io.protocol import Format

FORMATS = cast(
    dict[str, Format],
    modules(__name__, "studentlife", "plt", "delimited", "parquet", "gpx", "google"),
)
KNOWN_SUFFIXES = ", ".join(suffix for each in FORMATS.values() for suffix in each.SUFFIXES)
