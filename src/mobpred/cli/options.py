"""The options that `run` and `inspect` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[Path | None, Argument(help="A file or folder of traces.", show_default=False)]
Study = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Start from the settings of a packaged study, such as geolife, studentlife or demo. "
        "With no DATA, use that study's data.",
    ),
]
Timezone = Annotated[
    str | None,
    Option(metavar="ZONE", help="The zone of times with no offset, and of hours and weekdays."),
]
Events = Annotated[list[Path] | None, Option(help="A table of calls, SMS and Bluetooth sightings.")]
Columns = Annotated[
    str | None,
    Option(
        metavar="ROLE=NAME,...", help="Name or number the columns, as in time=When,lat=2,lon=3."
    ),
]
NoHeader = Annotated[bool, Option("--no-header", help="The files have no header: use --columns.")]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How to read 04/03/2021.")]
TimeUnit = Annotated[
    str | None, Option(metavar="s|ms|us|ns|excel", help="The unit of numeric times.")
]
OnePerson = Annotated[bool, Option("--one-person", help="All the files in DATA are one person's.")]
Config = Annotated[Path | None, Option(help="A YAML file of settings.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE ...",
        help="Any settings, as in --set min_days=14 orders=12,14.",
    ),
]
