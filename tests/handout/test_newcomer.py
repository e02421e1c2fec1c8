"""An environment with the handout and the packages that it asks for, and nothing else."""

import json
import subprocess
import zipfile
from importlib import metadata

from tests.environments import environment_with
from tests.handout.filled import filled_file
from tests.handout.kit import DIAGNOSIS, HARD_THRESHOLD, environment

RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
for cell in json.loads(sys.argv[1]):
    InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()
"""


def runner(home, handout, requirements):
    scripts = environment_with(home / "environment", requirements)

    def run(program, *arguments):
        options = {"capture_output": True, "encoding": "utf-8", "cwd": handout}
        own = environment(PYTHONPATH="", IPYTHONDIR=str(home))
        return subprocess.run([scripts / program, *arguments], env=own, **options)

    return run


def test_the_notebook_needs_only_what_its_first_cell_asks_for(tmp_path, handout):
    with zipfile.ZipFile(next(handout.glob("*.whl"))) as wheel:
        facts = json.loads(wheel.read("autograder/handout/handout-facts.json"))
    needs = [*facts["engine_needs"].values(), *facts["exercises_need"].values()]
    run = runner(tmp_path, handout, ["ipython", *needs])
    cells = json.loads(next(handout.glob("*.ipynb")).read_bytes())["cells"]
    first = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    answer = "def l1_penalty(w, alpha):\n    return alpha * abs(w).sum()"
    done = run("python", "-c", RUN_CELLS, json.dumps([first, answer, "check('l1_penalty')"]))
    assert "`l1_penalty` passes the public checks" in done.stdout, done.stdout + done.stderr


def test_check_and_submit_need_only_the_handout(tmp_path, course, handout):
    (packed,) = metadata.distributions(path=[str(next(handout.glob("*.whl")))])
    run = runner(tmp_path, handout, packed.requires)
    assert "No module named 'autograder'" in run("python", "-c", "import autograder").stderr
    wheel = (handout / "requirements.txt").read_text().split()[0]
    installed = run(
        "python", "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", wheel
    )
    assert installed.returncode == 0, installed.stderr
    commands = run("autograder", "--help").stdout
    assert "submit" in commands and "release" not in commands

    path = handout / "l1.py"
    path.write_text(
        filled_file(path.read_text(), course.exercise("l1"), {"soft_threshold": HARD_THRESHOLD})
    )
    checked = run("autograder", "check")
    assert checked.returncode == 1 and DIAGNOSIS in checked.stdout, checked.stderr
    submitted = run("autograder", "submit")
    assert submitted.returncode == 0 and "Receipt: " in submitted.stdout, submitted.stderr
    assert (handout / "week-1-submission.zip").is_file()
