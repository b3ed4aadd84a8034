"""The examples in docs/architecture.md are one file and one line each, and work."""

import os
import re
import shutil
import subprocess
import sys

from support import ROOT, wanderer

IMPORTS = """
import numpy as np, pandas as pd
from mobpred.core.settings import *
from mobpred.core.tables import COUNT
from mobpred.core.units import MINUTE_US
from mobpred.io.protocol import *
from mobpred.io.tables.frames import open_frame
from mobpred.io.tables.roles import read_table
from mobpred.symbols.codes import lagged
"""
USE = """
import mobpred
study = mobpred.analyse("a.feather", study="campus", min_days=2, pause_minutes=10)
print(study.settings.timezone, study["pauses"]["pauses"][0], "back" in study.scores("next_place"))
"""


def test_a_new_piece_is_one_file_and_one_line(tmp_path):
    package = shutil.copytree(ROOT / "src" / "mobpred", tmp_path / "mobpred")
    examples = re.findall(
        r"```python\n# (\S+)\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text(), re.DOTALL
    )
    for name, code in examples:
        path, registry = package / name, (package / name).with_name("__init__.py")
        path.write_text(f"{IMPORTS}from mobpred.{name.split('/')[0]}.protocol import *\n{code}")
        registry.write_text(registry.read_text().replace("__name__,", f"__name__, {path.stem!r},"))
    wanderer("a", 0).to_feather(tmp_path / "a.feather")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    shown = subprocess.check_output(
        [sys.executable, "-c", USE], cwd=tmp_path, env=environment, text=True
    )
    assert (len(examples), shown) == (4, "Europe/Oslo 575 True\n")
