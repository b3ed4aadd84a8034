#!/usr/bin/env bash
# Builds the sdist, then the wheel from it, installs that away from the checkout, and runs a study.
# This build checks every array access in Cython, so the oracles are run on it once more.
set -euo pipefail
export MOBPRED_BOUNDS_CHECKS=1 OMP_NUM_THREADS=1
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python -m build --no-isolation --outdir "$scratch" >"$scratch/build.log" 2>&1 || { cat "$scratch/build.log"; exit 1; }
# The new environment borrows the dependencies, but not the checkout: .pth files do not chain.
python -m venv --without-pip "$scratch/env"
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
python -c "$packages" >"$("$scratch/env/bin/python" -c "$packages")/borrowed.pth"
cd "$scratch"
env/bin/python -m pip install --quiet --no-deps --ignore-installed ./*.whl
env/bin/python -c 'from mobpred.pipeline.home import WORKFLOW_HOME as home; assert home.name == "bundle", home'
env/bin/mobpred run "$root/tests/data/inputs/same/track.gpx" --out "my results" --set analyses=bounds
test -s "my results/report.html"
cd "$root"
"$scratch/env/bin/python" -m pytest --quiet --numprocesses 2 tests/entropy tests/symbols tests/predictors \
  tests/io/test_formats.py tests/evaluation/test_ceiling.py -k "not constants" \
  tests/evaluation/test_evaluate.py::test_no_prediction_changes_with_later_rows
