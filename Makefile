PYTHON ?= python3
BIN := .venv/bin

# These tests start no notebook kernel, browser, cluster or nbgrader course.
UNIT := $(addprefix tests/,checks course/test_this_course.py course/test_yaml_as_typed.py \
	sandbox/test_wire.py $(addprefix platforms/test_,final_marks.py policy.py uploads.py) \
	$(addprefix submission/test_,files.py forms.py like_python.py messages.py written.py) \
	$(addprefix grading/test_,marking.py patterns.py readings.py stand_ins.py torch_objects.py) \
	$(addprefix reports/test_,class.py feedback.py picture.py))

.PHONY: demo quick test suites lint mutate compiled

demo: compiled
	$(BIN)/autograder grade core examples/class --out out/demo

quick: compiled
	$(BIN)/pytest -q -n 2 --dist loadfile $(UNIT)

# mypy uses one core, so the tests start beside it.
test: compiled
	$(MAKE) --no-print-directory -j2 lint suites

# Many tests wait on a process or a time limit, so three at once keep two cores busy.
# xdist would leave the files with fewest tests for last, and those are the slowest.
suites: compiled
	$(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder
	$(BIN)/autograder verify
	$(BIN)/autograder verify --course examples/course --seeds 1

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

# pip would compile on one core, and the packages' own tests too. Some ship files that do not compile.
.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e ".[all]"
	-$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib
	touch $@
