PYTHON ?= python3
PLAN ?= embedded
BIN := $(CURDIR)/.venv/bin
READY := .venv/installed

.PHONY: book test pairs benchmarks stored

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

# STUDIES is the folder that docs/stored.md describes.
stored: $(READY)
	cd "$${STUDIES:?set STUDIES to the studies folder}" && COMPENDIUM_GEO=geo \
		"$(BIN)/compendium" build --plan studies --out "$(CURDIR)/_build/studies"
	"$(BIN)/python" -m compendium.book.stored _build/studies

$(READY): pyproject.toml constraints.txt
	test -x "$(BIN)/python" || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable ".[test]"
	"$(BIN)/compendium" fetch embedded
	touch $@
