"""The job that calibrates on one suite of sources at one length."""

from mobpred.study.calibration import calibration
from mobpred.study.results import write_table


def calibrate_suite(suite: str, length: int, path: str) -> None:
    write_table("calibration", calibration(suite, length), path)
