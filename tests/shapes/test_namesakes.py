"""A package in which two files define the same name."""

import pytest

from autograder.authoring.handout import handout_files
from autograder.authoring.lint import static_faults
from autograder.course.model import Course
from tests.shapes.kit import course, marker, scores
from tests.toy import autograder

OPERATION = "class Scale:\n    def compute(self, x):\n        {}\n\ndef half(x):\n    {}\n"
LAYER = """
class Scale:
    def forward(self, x):
        return [x]

def half(x, y):
    return x / 2 - y
"""
RIGHT = OPERATION.format("return 2 * x", "return x / 2")
STARTER = OPERATION.format(*["raise NotImplementedError"] * 2)
YAML = "functions: {Scale.compute: {points: 1}, half: {points: 1}}"
CHECKS = """
    def test_scale(student, reference, rng):
        'It doubles.'
        x = rng.normal(size=3)
        assert_matches(student.Scale().compute(x), reference.Scale().compute(x))

    def test_half(student, reference, rng):
        'It halves.'
        assert_matches(student.half(x := rng.normal(size=3)), reference.half(x))
"""
MISTAKES = "doubled: {replace: x / 2, by: x * 2, message: It grows.}"


def made(root, other, layer=LAYER):
    public = {"starter/pkg/ops.py": STARTER, f"starter/pkg/{other}": layer}
    secret = {"reference/pkg/ops.py": RIGHT, f"reference/pkg/{other}": LAYER}
    return course(
        root, YAML, None, CHECKS, public=public, secret=secret | {"mistakes.yaml": MISTAKES}
    )


@pytest.mark.parametrize("other", ["layers.py", "wrap.py"])
def test_the_one_that_is_left_to_the_student_is_marked(tmp_path, other):
    root = made(tmp_path, other)
    assert autograder("verify", "--seeds", 1, "--course", root).returncode == 0
    with marker(root) as mark:
        parts = mark({"pkg/ops.py": RIGHT, f"pkg/{other}": LAYER})
        assert scores(parts) == {"Scale.compute": 1, "half": 1} and not mark.result.flags
        parts = mark({"pkg/ops.py": RIGHT.replace("x / 2", "2 * x"), f"pkg/{other}": LAYER})
        assert parts["half"].message == "It grows."
        parts = mark({"pkg/ops.py": STARTER, f"pkg/{other}": LAYER})
        assert {part.status for part in parts.values()} == {"missing"}


def test_a_name_that_both_leave_to_the_student_is_refused(tmp_path):
    faults = [*static_faults(Course(made(tmp_path, "more.py", STARTER)).exercise("ex"))]
    assert "`half` could mean that of `pkg/more.py` or `pkg/ops.py`. Rename all but one." in faults


def test_the_handout_imports_only_the_marked_one(tmp_path):
    own = Course(made(tmp_path, "wrap.py"))
    script = handout_files(own, own.assignment("hw"))["ex.py"]
    assert b"from pkg.ops import Scale, half" in script and b"from pkg.wrap" not in script


def test_no_hint_points_at_a_namesake_in_another_file(tmp_path):
    other = "class Tests:\n    def half(self):\n        return 1\n\ndef get_half():\n    return 1\n"
    with marker(made(tmp_path, "layers.py")) as mark:
        message = mark({"pkg/ops.py": STARTER, "pkg/tools.py": other})["half"].message
    assert message == "`half` is not written yet (pkg/ops.py, line 5)."


def test_a_class_that_another_week_s_package_gives_is_neither_answer_nor_rival(tmp_path):
    other = {"hw3/pkg/ops/scale.py": "class Scale:\n    def size(self):\n        return 3\n"}
    other["hw2/pkg/layers.py"] = LAYER
    with marker(made(tmp_path, "layers.py")) as mark:
        part = mark({"hw2/pkg/ops.py": STARTER} | other)["Scale.compute"]
        assert part.message == "`Scale` is not written yet (hw2/pkg/ops.py, line 1)."
        assert mark({"hw2/pkg/ops.py": RIGHT} | other)["Scale.compute"].score == 1
        assert not mark.result.flags
