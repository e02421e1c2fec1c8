PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint mutate

demo: .venv/installed
	$(BIN)/autograder grade core examples/class --out out/demo

test: lint
	$(BIN)/pytest -q -n 2 --dist loadfile
	$(BIN)/autograder verify

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mutate: .venv/installed
	$(BIN)/autograder verify --mutate

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[all]"
	touch $@
