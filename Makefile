PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
PYX := $(shell find src -name '*.pyx' -o -name '*.pxd')
BENCHMARKS ?= entropy readers stops devices regression estimates ceiling ablation challenger splits leaderboard forecasts contrasts measures heatmaps per_person interfaces paper_size scale
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo install test lint unit-test wheel-test crash-test slurm-test benchmarks publish

demo: install
	$(BIN)/snakemake --cores $(CORES)
	@echo "Open results/demo/report.html"

install: .venv/built

.venv/installed: envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement $<
	touch $@

# Rebuilds after an edit to a .pyx file, which would otherwise go unnoticed.
.venv/built: .venv/installed pyproject.toml setup.py $(PYX)
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# Side by side, as each leaves a core idle at times.
test: install
	$(MAKE) --jobs 3 lint unit-test wheel-test

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

unit-test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

wheel-test: install
	bash tests/wheel.sh

crash-test: install
	MOBPRED_KILLS=20 $(BIN)/pytest tests/pipeline/test_faults.py

slurm-test: install
	bash tests/slurm.sh

.peers/installed: envs/peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet --requirement $<
	touch $@

# The last release, which the benchmarks time beside this version.
.released: | install
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --target $@ "git+file://$(CURDIR)@9ab7389"

benchmarks: install .peers/installed .released
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py || exit; done

# Everything under results/published. It needs the real data, and downloads it if it is not there.
publish: install
	$(BIN)/snakemake --cores $(CORES) publish --configfile config/geolife.yaml
	$(BIN)/snakemake --cores $(CORES) publish --configfile config/geolife.yaml \
		--config name=geolife-182 users=all analyses=bounds samplings=released 'scorecard=[]'
	$(BIN)/snakemake --cores $(CORES) publish --configfile config/studentlife.yaml
	$(BIN)/snakemake --cores $(CORES) publish_calibration --config results=results/calibration
	$(BIN)/snakemake --cores $(CORES) publish_leaderboard --config results=results/leaderboard
