PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint mutate compiled

demo: compiled
	$(BIN)/autograder grade core examples/class --out out/demo

test: lint compiled
	$(BIN)/pytest -q -n 2 --dist loadfile
	$(BIN)/autograder verify

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mutate: compiled
	$(BIN)/autograder verify --mutate

# Every judge and fork server imports the engine, and may be unable to cache its bytecode.
compiled: .venv/installed
	@$(BIN)/python -m compileall -q autograder

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[all]"
	touch $@
