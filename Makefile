PYTHON ?= python3
PLAN ?= embedded
BIN := $(CURDIR)/.venv/bin
READY := .venv/installed
# STUDIES names a studies folder that is already made.
STUDIES_FOLDER := $(or $(STUDIES),_build/studies_data)

.PHONY: book test pairs benchmarks studies stored

book: $(READY)
	"$(BIN)/compendium" build --plan "$(PLAN)"

test: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	OMP_NUM_THREADS=1 "$(BIN)/pytest" -n auto --dist loadfile

pairs: $(READY)
	"$(BIN)/ruff" format notebooks/*.py
	"$(BIN)/jupytext" --quiet --to ipynb --update notebooks/*.py

benchmarks: $(READY)
	"$(BIN)/python" benchmarks/run.py

# Public files, then the studies folder, then the book on real data: see docs/studies.md.
studies: $(READY)
	$(if $(STUDIES),,"$(BIN)/python" -m recipes "$(STUDIES_FOLDER)")
	cd "$(STUDIES_FOLDER)" && COMPENDIUM_GEO=geo \
		"$(BIN)/compendium" build --plan studies --out "$(CURDIR)/_build/studies"
	$(if $(STUDIES),,"$(BIN)/python" -m recipes.publishable "$(STUDIES_FOLDER)" _build/studies/html)
	"$(BIN)/python" -m compendium.book.stale _build/studies

stored: studies
	"$(BIN)/python" -m compendium.book.stored _build/studies

$(READY): pyproject.toml constraints.txt
	test -x "$(BIN)/python" || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable ".[test]"
	"$(BIN)/compendium" fetch embedded
	touch $@
