import json
import subprocess
import sys

import pytest

from autograder.authoring.scaffold import init_course, new_exercise
from autograder.course.errors import UserError
from tests.toy import autograder, write_files


def first_part(folder, student):
    result = json.loads((folder / "students" / student / "result.json").read_text())
    return result["exercises"][0]["parts"][0]


def test_from_init_to_an_adopted_mistake(tmp_path):
    assert autograder("init", tmp_path).returncode == 0
    assert autograder("new", "second", cwd=tmp_path / "exercises").returncode == 0
    write_files(
        tmp_path / "sample-class",
        {
            "one.py": "K = 1\n'private'\ndef leaky_relu(x, slope):\n    return K * slope * x",
            "two.py": "def leaky_relu(x, slope):\n    return (x / (1 / slope)).tolist()",
        },
    )
    grade = ("grade", "sample", "sample-class", "--out", "results")
    assert autograder(*grade, cwd=tmp_path).returncode == 0
    results = tmp_path / "results"
    assert first_part(results, "synthetic_right")["score"] == 10
    assert first_part(results, "synthetic_mistaken")["diagnosis"] == "does_not_leak"
    group = first_part(results, "one")["group"]
    assert first_part(results, "two")["group"] == group
    assert group in (results / "report.html").read_text()

    message = 'You scale "every" entry.'
    assert autograder("adopt", results, group, "all_scaled", "--message", message).returncode == 0
    assert "private" not in (tmp_path / "solutions/leaky_relu/adopted_all_scaled.py").read_text()
    assert "is taken" in autograder("adopt", results, group, "all_scaled").stderr
    verified = autograder("verify", "--mutate", cwd=tmp_path)
    assert verified.returncode == 0, verified.stdout
    assert len(list(tmp_path.glob("*/second/*"))) == 6

    autograder(*grade, cwd=tmp_path)
    for student in ("one", "two"):
        part = first_part(results, student)
        assert (part["diagnosis"], part["message"]) == ("all_scaled", message)


def test_a_suite_runs_under_plain_pytest(tmp_path):
    init_course(tmp_path)
    plain = [sys.executable, "-m", "pytest", "-p", "autograder.checks.plugin", "solutions"]
    assert b"3 passed" in subprocess.run(plain, cwd=tmp_path, capture_output=True).stdout


def test_nothing_is_overwritten_and_each_course_has_its_own_seed(tmp_path):
    for name in ("a", "b"):
        init_course(tmp_path / name)
    assert len({path.read_text() for path in tmp_path.glob("*/solutions/seed.txt")}) == 2
    with pytest.raises(UserError, match="exists already"):
        init_course(tmp_path / "a")
    with pytest.raises(UserError, match="exists already"):
        new_exercise(tmp_path / "a", "leaky_relu")
    for bad in ("../up", "two words", "class", "np"):
        with pytest.raises(UserError):
            new_exercise(tmp_path / "a", bad)
