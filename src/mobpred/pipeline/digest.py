"""A digest of a script and of all of mobpred that it imports. Snakemake sees only the script."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
# Settings reach a job as values, so a new default or check need not rerun everything.
IGNORED = {"mobpred.settings"}


@cache
def source_digest(script: Path, modules: tuple[str, ...] = ()) -> str:
    """`modules` are those that the script imports by name as it runs."""
    waiting, files = [script, *(file for module in modules for file in _files_of(module))], set()
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _used_by(file)
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _files_of(module: str) -> list[Path]:
    """For Cython, the source and the build: an edit then counts again once it is compiled."""
    path = SOURCE_ROOT.joinpath(*module.split("."))
    found = [] if module in IGNORED else path.parent.glob(f"{path.name}.*")
    return [file for file in found if file.suffix in (".py", ".pyx", ".so", ".pyd")]


@cache
def _used_by(file: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    text = file.read_text(encoding="utf-8")
    data = [file.with_name(name) for name in re.findall(r'"(\w+\.(?:json|html))"', text)]
    imported = [each for module in _imports(text) for each in _files_of(module)]
    return imported + [path for path in data if path.exists()]


def _imports(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("mobpred."):
            yield node.module
            yield from (f"{node.module}.{name.name}" for name in node.names)
