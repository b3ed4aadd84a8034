"""What to do with a file that no format reads."""

_BY_KIND = {
    ".fit .tcx .nmea .nma .igc .gdb .kmz": "Convert it to GPX, for example with GPSBabel.",
    ".db .sqlite .sqlite3 .sql .mdb .accdb": "Export the table of positions as CSV.",
    ".rds .rda .rdata": "Load it in R, and save it with write.csv.",
    ".sav .dta .sas7bdat .pkl .pickle .feather .arrow .h5 .hdf5 .jsonl .ndjson": (
        "Load it with pandas, and give the DataFrame to mobpred or save it with to_parquet."
    ),
    ".gml .fgb .tab .mif .geojsonl": "Convert it to GeoPackage, for example with QGIS or ogr2ogr.",
    ".dbf .shx .prj .cpg": "It is one part of a shapefile: give the .shp file.",
    ".tar .tgz .7z .rar .xz .zst": "Unpack it, and give the folder.",
}
ADVICE = {suffix: advice for suffixes, advice in _BY_KIND.items() for suffix in suffixes.split()}


def how_to_convert(suffix: str) -> str:
    return ADVICE.get(suffix, "Save it as CSV, with the columns user, time, lat and lon.")
