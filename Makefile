PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: setup demo test lint studio bench small-model pins

setup: .venv/.product

demo: setup
	$(BIN)/research ask "When did the Vell Bridge open? How long is the Vell Bridge?" --docs samples

test: .venv/.dev
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

studio: .venv/.studio
	$(BIN)/research studio

bench: .venv/.dev
	$(BIN)/python -m benchmarks.cost

small-model: .venv/.dev
	benchmarks/small_model.sh --data $(DATA) --skip 89 --set squad2/single:24 --set musique_train:6

pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

.venv/.product: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e .
	@touch $@

.venv/.studio: .venv/.product
	$(INSTALL) -e '.[studio]'
	@touch $@

.venv/.dev: .venv/.product
	$(INSTALL) -e '.[dev,studio,mcp,ocr]'
	@touch $@
