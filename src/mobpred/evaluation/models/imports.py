"""Models that a setting names by import path, such as `my_models:Nearest`."""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

from mobpred.core.errors import MobpredError
from mobpred.evaluation.models.blame import blamed

IMPORT_PATH = re.compile(r"(?P<module>\w[\w.]*?)(?:\.py)?[:.](?P<name>\w+)")


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """As for a script that runs there: modules and files are looked for in that folder."""
    if not folder.is_dir():
        raise MobpredError(f"The setting `models_from` names {folder}, which is not a folder.")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    invalidate_caches()
    with chdir(folder):
        yield


def imported(path: str, folder: Path) -> Any:
    module, name = _parts(path)
    # Python would take an edit of the same length, within the same second, for no edit.
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with working_in(folder), blamed(path, f"to load from {folder} or the installed packages"):
            return getattr(import_module(module), name)
    finally:
        sys.dont_write_bytecode = was_off


def source_digests(path: str, folder: Path) -> list[str]:
    """What changes when the model is edited: its file, and the files beside it that it imports.

    An installed package counts by its version. Nothing is run.
    """
    module = _parts(path)[0]
    package = module.partition(".")[0]
    spec = PathFinder.find_spec(package, [str(folder), *sys.path])
    if spec is None:  # a hook imports it, as for an editable install, or it is missing
        imported(path, folder)
        spec = sys.modules[package].__spec__
    assert spec is not None
    root = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent
    if root == Path(sysconfig.get_path("purelib")):
        return [version(name) for name in packages_distributions().get(package, [])]
    return [
        hashlib.sha256(file.read_bytes()).hexdigest()
        for file in sorted(_sources(module, root, set()))
    ]


def _sources(module: str, root: Path, found: set[Path]) -> set[Path]:
    """The standard `modulefinder` fails on a folder that has no `__init__.py`."""
    parts = module.split(".")
    packages = (root.joinpath(*parts[:depth], "__init__.py") for depth in range(1, len(parts) + 1))
    for file in (*packages, root.joinpath(*parts[:-1], f"{parts[-1]}.py")):
        if file in found or not file.is_file():
            continue
        found.add(file)
        with blamed(module, f"to load from {file}"):
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                levels = getattr(node, "level", 0)
                above = file.relative_to(root).parts[:-levels] if levels else ()
                within = [*above, *filter(None, [getattr(node, "module", None)])]
                for alias in node.names:
                    _sources(".".join(within), root, found)
                    _sources(".".join([*within, alias.name]), root, found)
    return found


def _parts(path: str) -> tuple[str, str]:
    if not (match := IMPORT_PATH.fullmatch(path)):
        raise MobpredError(f"{path!r} is not an import path, such as my_models:Nearest.")
    return match["module"], match["name"]
