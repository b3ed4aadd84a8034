#!/usr/bin/env bash
# Builds the sdist, then the wheel from it, installs that away from the checkout, and runs a study.
set -euo pipefail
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
env/bin/mobpred run "$root/tests/data/inputs/same/track.gpx" --out "my results" --set analyses=estimates
test -s "my results/report.html"
