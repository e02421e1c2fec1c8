"""Submissions that hold more than one copy of a package."""

import pytest

from tests.shapes.kit import course, marker, scores

CORE = """
class Box:
    def __init__(self, x):
        self.x = x

def grow(box):
    {}
"""
USE = """
from pkg import core

def twice(box):
    {}
"""
GROW, TWICE = (
    "return Box(box.x + 1)",
    "assert isinstance(box, core.Box)\n    return core.grow(core.grow(box))",
)
STUB = "raise NotImplementedError"
CHECK = """
    @pytest.mark.marks("{0}")
    def test_{0}(student, rng):
        box = student.Box(x := rng.normal(size=3))
        assert_matches(fetch(student.{0}.kept(box).x), x + {1})
"""
MARKED = [f"### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION" for body in (GROW, TWICE)]
YAML = "functions: {Box: {points: 0}, grow: {points: 1}, twice: {points: 1}}"
CHECKS = CHECK.format("grow", 1) + CHECK.format("twice", 2)
FULL = {"Box": 0, "grow": 1, "twice": 1}


def package(folder, grow=None, twice=None):
    files = {"core.py": grow and CORE.format(grow), "use.py": twice and USE.format(twice)}
    return {f"{folder}pkg/{name}": text for name, text in files.items() if text}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    secret = package("reference/", *MARKED)
    with marker(course(tmp_path_factory.mktemp("c"), YAML, None, CHECKS, secret=secret)) as mark:
        yield mark


@pytest.mark.parametrize("top", ["", "pkg/"])
@pytest.mark.parametrize(
    ("own", "other"), [("hw2/", "hw1/"), ("a/src/", "b/"), ("a/", "z/"), ("a/", "")]
)
def test_last_weeks_copy_is_not_mixed_with_this_weeks(mark, top, own, other):
    files = package(top + own, GROW, TWICE) | package(top + other, "return Box(box.x - 1)")
    parts = mark(files)
    assert scores(parts) == FULL and not parts["twice"].helped_by
    assert any(f"Those in `{top}{own}pkg/core.py` were graded" in f for f in mark.result.flags)


@pytest.mark.parametrize(("one", "other"), [("a/", "b/"), ("b/", "a/"), ("", "a/"), ("a/", "")])
def test_two_copies_may_each_hold_half_of_the_work(mark, one, other):
    assert scores(mark(package(one, GROW, STUB) | package(other, STUB, TWICE))) == FULL


@pytest.mark.parametrize(("own", "other"), [("hw/", "pkg/"), ("pkg/hw/", "pkg/handout/")])
def test_an_untouched_copy_in_a_folder_of_the_packages_name_hides_nothing(mark, own, other):
    assert scores(mark(package(own, GROW, TWICE) | package(other, STUB, STUB))) == FULL


def test_edited_files_count_beside_an_untouched_copy(mark):
    files = package("handout/", STUB, STUB) | package("mine/", twice=TWICE)
    assert scores(mark(files | {"mine/core.py": CORE.format(GROW)})) == FULL


def test_a_copy_that_is_kept_apart_imports_its_own_files(tmp_path):
    public = package("starter/", STUB, STUB) | {"starter/pkg/tools.py": "ONE = 1"}
    secret = package("reference/", *MARKED)
    # The next week's copy has changed as many files, and so it takes the starter's place.
    later = package("a/", STUB + "  # later", STUB + "  # later")
    later["a/pkg/__init__.py"] = "from .core import Box"
    with marker(course(tmp_path, YAML, None, CHECKS, public=public, secret=secret)) as mark:
        assert scores(mark(later | package("b/", GROW, TWICE))) == FULL


def test_last_weeks_copy_of_a_starter_with_no_folder_does_not_count(tmp_path):
    def loose(*arguments):
        files = package(*arguments).items()
        return {n.replace("pkg/", ""): text.replace("from pkg ", "") for n, text in files}

    with marker(course(tmp_path, YAML, None, CHECKS, secret=loose("reference/", *MARKED))) as mark:
        files = loose("hw2/", GROW, TWICE) | loose("hw1/", "return Box(box.x - 1)")
        assert scores(mark(files)) == FULL


@pytest.mark.parametrize(
    "script",
    [
        "import pkg.core\ngrow = pkg.core.grow\n",
        "try:\n    from pkg import grow\nexcept ImportError:\n    grow = None\n",
    ],
    ids=["a second name", "an import under try"],
)
@pytest.mark.parametrize(("body", "cause"), [(STUB, "not_begun"), ("return (", "syntax_error")])
def test_a_script_that_only_passes_a_part_on_is_no_answer_to_it(mark, script, body, cause):
    files = package("", body, TWICE) | {"pkg/__init__.py": "from .core import *", "app.py": script}
    parts = mark(files)
    assert (parts["grow"].cause, parts["twice"].score) == (cause, 1)
    assert "pkg/core.py" in parts["grow"].message
