"""A digest of all that a job could run. Snakemake sees only the job's script."""

import hashlib
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


@cache
def source_digest(script: Path, modules: tuple[str, ...] = ()) -> str:
    files = [script, *(f for f in PACKAGE.rglob("*.*") if f.is_file() and f.suffix != ".pyc")]
    needed = [line for line in requires("mobility-predictability") or [] if "extra ==" not in line]
    versions = [version(re.split(r"[^\w.-]", line)[0]).encode() for line in needed]
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests + versions)).hexdigest()[:16]
