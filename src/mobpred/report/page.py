"""report.html: one page that needs no network."""

import base64
import hashlib
import io
import platform
import re
from collections.abc import Callable, Iterable
from importlib.metadata import version
from importlib.resources import files
from numbers import Integral
from typing import Any

import pandas as pd
from markupsafe import Markup, escape

from mobpred.core.threads import all_in_threads
from mobpred.plotting.style import STYLE
from mobpred.report.cautions import cautions
from mobpred.report.grid import grids
from mobpred.report.headline import headline, how_to_read
from mobpred.report.methods import methods
from mobpred.report.omissions import omissions
from mobpred.report.people import missing, packed, people_table, scored_models
from mobpred.report.questions import replies
from mobpred.report.references import as_text
from mobpred.report.scorecard import scorecards
from mobpred.report.sections import PARTS, SHORT_TITLES, sections
from mobpred.report.terms import Glossary
from mobpred.report.topics import ALL_TOPICS
from mobpred.report.words import people_text
from mobpred.summaries.claims import RULE
from mobpred.summaries.tables import Tables

MAX_BYTES = 4_900_000  # the table of people gets what the rest of the page leaves of this
LEAST_PEOPLE_BYTES = 500_000
MAX_ROWS = 100  # of any other table
PEOPLE_AT_ONCE = 25
PEOPLE_SLOT = "<!-- people -->"  # no text of a user's can hold it, as theirs is escaped
PACKAGES = (
    "mobility-predictability",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "hpgeom",
    "scikit-learn",
    "matplotlib",
)


def render(results: Tables, png_of: Callable[[str], bytes], is_in_folder: bool = False) -> str:
    """`png_of` gives a figure's bytes from its name. In a results folder, the page links to files."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"cell": _cell, "people": people_text, "code": _with_code}
    script, people, inputs = _resource("page.js"), people_table(results), results["inputs"]
    shown = [name for section in results.once(sections) for name in section.captions]
    shown += ["answer"] * (ALL_TOPICS["answer"].obstacle(results) is None)
    page = environment.from_string(_resource("page.html")).render(
        results=results,
        is_in_folder=is_in_folder,
        style=Markup(_resource("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        prose=prose,
        headline=headline(results),
        replies=replies(results),
        how_to_read=how_to_read(results),
        cautions=cautions(results),
        answer=ALL_TOPICS["answer"],
        parts=PARTS,
        short_titles=SHORT_TITLES,
        # In a study of one's own data the papers are background, unless they are all that it has.
        is_folded=results.settings.dataset is None and results.has("accuracy"),
        sections=results.once(sections),
        glossary=Glossary(),
        images=dict(zip(shown, all_in_threads(_image, map(png_of, shown)), strict=True)),
        grids=grids,
        people=people,
        missing=(reasons := missing(results)),
        people_models=scored_models(results),
        people_at_once=PEOPLE_AT_ONCE,
        people_slot=Markup(PEOPLE_SLOT),
        scorecards=scorecards(results),
        rule=RULE,
        omissions=omissions(results),
        methods=results.once(methods),
        as_text=as_text,
        inputs=inputs.set_axis(["File or folder", "Files", "Bytes", "SHA-256"], axis=1),
        checksum=hashlib.sha256("".join(inputs["sha256"]).encode()).hexdigest(),
        versions={"Python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        max_rows=MAX_ROWS,
    )
    room = max(MAX_BYTES - len(page.encode()), LEAST_PEOPLE_BYTES)
    return page.replace(PEOPLE_SLOT, packed(pd.concat([people, reasons], axis=1), room))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _image(png: bytes) -> dict[str, Any]:
    """With a palette of 256 colours, a figure looks the same in a third of the room."""
    from PIL import Image  # which Matplotlib needs too

    image = Image.open(io.BytesIO(png)).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The background's entry is a mean with the palest greys, and would show against the page.
    image.putpalette([255 if level >= 252 else level for level in image.getpalette() or []])
    image.save(smaller := io.BytesIO(), "png")
    data, inches = base64.b64encode(smaller.getvalue()).decode(), image.width / STYLE["figure.dpi"]
    return {"data": data, "width": image.width, "height": image.height, "inches": inches}


def prose(paragraphs: Iterable[str]) -> Markup:
    html = []
    for paragraph in paragraphs:
        first, *items = map(_with_code, paragraph.split("\n- "))
        listed = "".join(f"<li>{item}</li>" for item in items)
        html.append(f"<p>{first}</p>" + f"<ul>{listed}</ul>" * bool(items))
    return Markup("\n".join(html))


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, str | bool):
        return str(value)
    return f"{value:,.0f}" if isinstance(value, Integral) or abs(value) >= 1000 else f"{value:.4g}"
