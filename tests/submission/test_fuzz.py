import os
import subprocess
import sys
from pathlib import Path

import pytest

DIGEST = """
import hashlib, pathlib, re, sys
from tests.submission.kit import load, make_assignment, notebook
from tests.submission.forms import MODULES, SCRATCH, STYLES
assignment = make_assignment(pathlib.Path(sys.argv[1]))
cases = [*MODULES.values(), *(notebook(*cells) for cells in (STYLES | SCRATCH).values())]
works = [load(case, assignment) for case in cases]
readings = [[*own] for work in works for own in work.exercises["twice"].readings.values()]
print(hashlib.sha256(re.sub("at 0x[0-9a-f]+", "", repr((works, readings))).encode()).hexdigest())
"""
SLOW_IMPORTS = """
import sys, autograder.submission.loader
print(*sorted({"IPython", "nbformat", "numpy", "torch"} & sys.modules.keys()))
"""


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-200:] + done.stderr
    return done.stdout


@pytest.mark.parametrize("rounds", [0, 150], ids=["worst cases", "seeded"])
def test_no_input_crashes_or_stalls_the_loader(rounds, tmp_path):
    python("-W", "ignore", "-m", "tests.submission.fuzz", tmp_path, 1, rounds)


def test_loading_is_deterministic_and_imports_nothing_slow(tmp_path):
    first, second = (python("-c", DIGEST, tmp_path, PYTHONHASHSEED=seed) for seed in "12")
    assert first == second
    assert python("-c", SLOW_IMPORTS).split() == []
