"""Shared by the tests: small traces, the command, and the real data's whereabouts."""

import multiprocessing
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest

from mobpred.cli.main import app
from mobpred.datasets.download import kept_at

ROOT = Path(__file__).parents[1]
INPUTS, REFERENCE = (ROOT / "tests" / "data" / name for name in ("inputs", "reference"))
BIN = Path(sys.executable).parent
METRE = 1 / 111_195.08  # in degrees of latitude
# Few enough cells and figures that a run takes seconds.
SMALL = ["--set", "analyses=bounds", "orders=14,16", "minutes=15,30"]
WARM = multiprocessing.get_context("forkserver")
WARM.set_forkserver_preload(["pytest", "mobpred.cli.run", "snakemake.cli", "snakemake.workflow"])


def trace(lat, lon=10.0, minutes=15, start="2024-03-04", user="a"):
    times = pd.date_range(start, periods=len(lat), freq=pd.Timedelta(minutes=minutes), tz="UTC")
    return pd.DataFrame({"user": user, "time": times, "lat": lat, "lon": lon})


def wanderer(user, seed, days=6):
    rng = np.random.default_rng(seed)
    spots = np.repeat(rng.integers(6, size=days * 12), 8)
    return trace(50 + spots * 0.01 + rng.normal(0, 3 * METRE, len(spots)), user=user)


def random_sequences(count, longest, seed=0):
    """Of all kinds: few and many symbols, with and without long runs and repeats."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        length, symbols = rng.integers(2, longest), rng.choice([1, 2, 3, 6, 40])
        sequence = np.repeat(
            rng.integers(symbols, size=length), rng.integers(1, rng.choice([2, 6]), length)
        )
        yield np.resize(
            sequence[: rng.integers(1, length + 1)] if rng.random() < 0.3 else sequence, length
        ).tolist()


def mobpred(*arguments, check=True, **options):
    """With options for `subprocess`, the installed command. Without, a process that is spared its imports."""
    command = [str(word) for word in (BIN / "mobpred", *arguments)]
    if options:
        done = subprocess.run(command, capture_output=True, text=True, **options)
    else:
        with TemporaryDirectory() as folder:
            outputs = [Path(folder, name) for name in ("stdout", "stderr")]
            process = WARM.Process(target=_main, args=(command, dict(os.environ), outputs))
            process.start()
            process.join()
            done = subprocess.CompletedProcess(
                command, process.exitcode, *map(Path.read_text, outputs)
            )
    assert "Traceback" not in done.stdout + done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def _main(command, environment, outputs):
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream)
    sys.argv = command
    app()


def table_bytes(results):
    return {path.name: path.read_bytes() for path in (results / "tables").iterdir()}


def jobs(results):
    """The rules of the jobs that the last `mobpred run` on that folder ran."""
    log = Path(f"{results}.work", "logs", "snakemake.log").read_text()
    return re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log)


def write_people(folder, users="abcdef"):
    folder.mkdir(exist_ok=True)
    for seed, user in enumerate(users):
        wanderer(user, seed).drop(columns="user").to_csv(folder / f"{user}.csv", index=False)
    return folder


def real(dataset):
    if not kept_at(dataset).exists():
        pytest.skip(f"{dataset} is not under $MOBPRED_DATA")
    return kept_at(dataset)


PLT_HEADER = "Invented\r\nWGS 84\r\nFeet\r\nReserved 3\r\n0,2,255,My Track,0,0,2,1\r\n0\r\n"
