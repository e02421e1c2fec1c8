"""What only a later reading runs counts for the mark, and for the help that a caller gets."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

YAML = "limits: {cpu_seconds: 1.5}\nfunctions: {total: {points: 2}, square: {points: 1}}"
STARTER = (
    "def total(xs):\n    raise NotImplementedError\ndef square(x):\n    raise NotImplementedError\n"
)
REFERENCE = "def total(xs):\n    return sum(map(square, xs))\ndef square(x):\n    return x * x\n"
HIDDEN = """
    def test_total(student, reference):
        assert_matches(student.total([1, 3, 4]), reference.total([1, 3, 4]))
    def test_square(student, reference):
        assert_matches(student.square(3), reference.square(3))
"""
THROUGH_A_TABLE = """
    STEPS = {}
    def square(x):
        return x * x
    def fill():
        STEPS["each"] = square
    fill()
    def total(xs):
        return sum(map(STEPS["each"], xs))
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    with marker(course(root, YAML, REFERENCE, HIDDEN, public={"starter.py": STARTER})) as mark:
        yield mark


def test_a_wrong_helper_that_only_a_later_reading_calls_costs_its_own_points_alone(mark):
    assert scores(mark(THROUGH_A_TABLE)) == {"total": 2, "square": 1}
    parts = mark(changed(THROUGH_A_TABLE, "x * x", "x + x"))
    assert scores(parts) == {"total": 2, "square": 0}
    assert parts["total"].helped_by == ["square"]


BUSY = """
    import time
    def busy(seconds, *values):
        start = time.process_time()
        while time.process_time() < start + seconds:
            pass
        return 2
    model = []
    def total(xs):
        return sum(model)
    busy({seconds}, model)
    POWER = busy(0.8)
    model.count(POWER)
    def square(x):
        return x**POWER
"""


@pytest.mark.parametrize("seconds", [1, 99], ids=["after slow code", "after endless code"])
def test_what_had_little_time_in_one_part_s_reading_still_runs_for_another(mark, seconds):
    assert scores(mark(BUSY.format(seconds=seconds))) == {"total": 0, "square": 1}


def test_a_third_file_s_setup_counts_and_a_wrong_answer_beside_it_is_shown_its_own_code(mark):
    files = {
        "config.py": "class Power:\n    k = 1\n",
        "start.py": "import config\ndef setup():\n    config.Power.k = 2\nsetup()\n",
        "tools.py": "import start\nfrom config import Power\ndef power():\n    return Power.k\n",
        "ex.py": "from tools import power\ndef square(x):\n    return x ** power()\n"
        "def total(xs):\n    return sum(square(x) for x in xs[1:])\n",
    }
    parts = mark(files)
    assert scores(parts) == {"total": 0, "square": 1}
    assert parts["total"].status == "wrong" and not parts["total"].helped_by


def test_a_line_that_the_grader_has_added_is_never_shown_as_the_student_s(mark):
    total, square = REFERENCE.replace("def square", "\0def square").split("\0")
    part = mark({"a.py": total, "b.py": f"{square}del square"})["total"]
    assert part.status == "raised" and "supplier" not in mark.page
    assert [listing.source for listing in part.code] == [total.strip()]


def test_a_definition_that_is_never_reached_is_not_said_to_have_made_anything(mark):
    part = mark("if 1 > 2:\n    def square(x):\n        return x * x")["square"]
    assert part.message == "`square` is not defined once your code has run."
