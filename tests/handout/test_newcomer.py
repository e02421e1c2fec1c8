"""An environment with public packages and the handout, and without this project."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.handout.filled import filled_file
from tests.handout.kit import DIAGNOSIS, HARD_THRESHOLD, environment


@pytest.fixture
def run(tmp_path, handout):
    home = tmp_path / "environment"
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    # Links to each installed package but ours. Our .pth file, if there is one, is left out too.
    third_party = tmp_path / "third-party"
    third_party.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "autograder" not in path.name:
            (third_party / path.name).symlink_to(path)
    Path(paths["purelib"], "third-party.pth").write_text(f"{third_party}\n")

    def run(program, *arguments):
        command = [Path(paths["scripts"], program), *arguments]
        options = {"capture_output": True, "encoding": "utf-8"}
        return subprocess.run(command, cwd=handout, env=environment(PYTHONPATH=""), **options)

    return run


def test_check_and_submit_need_only_the_handout(run, course, handout):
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
