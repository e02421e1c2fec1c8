"""A starter from markers, public checks that use the reference, and mistakes as replacements."""

import base64
import zipfile

import nbformat
import pytest

from autograder.course.errors import UserError
from autograder.course.model import Course
from tests.shapes.kit import HEAD, changed, course, marker
from tests.toy import autograder, edit, write_files

REFERENCE = '''
    import numpy as np

    ### BEGIN SOLUTION
    def secret_helper(x):
        return x * x
    ### END SOLUTION


    def power(x):
        """The mean square."""
        ### BEGIN SOLUTION
        return secret_helper(x).sum() / len(x)
        ### END SOLUTION


    def count(x):
        ### BEGIN SOLUTION
        return len(x)
        ### END SOLUTION
'''
CHECKS = '''
def test_power(student, reference, rng):
    """The mean square."""
    x = rng.normal(size=5)
    assert_matches(student.power(x), reference.power(x))

def test_count(student):
    """The length."""
    assert student.count([4, 5, 6]) == 3
'''
YAML = "functions: {power: {points: 2, loops: false}, count: {points: 0}}"
MISTAKES = "sums:\n  replace: ' / len(x)'\n  by: ''\n  message: You sum where a mean belongs."
PICTURE = b"\x89PNG\r\n\x1a\n synthetic"


def test_four_files_make_an_exercise(tmp_path):
    root = course(tmp_path / "course", YAML.replace(", loops: false", ""), REFERENCE, CHECKS)
    assert autograder("verify", "--seeds", 1, cwd=root).returncode == 0
    assert autograder("release", "hw", "--out", tmp_path / "work", cwd=root).returncode == 0
    write_files(tmp_path, {"work/ex.py": REFERENCE})
    done = autograder("check", cwd=tmp_path / "work")
    assert done.returncode == 0 and "no public check: power, count" in done.stdout
    assert len(list(root.glob("*/ex/*"))) == 4


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    public = {"test_public.py": HEAD + CHECKS, "statement.md": "`power`, `count`: ![A plot](a.png)"}
    course(root, YAML, REFERENCE, CHECKS, public=public, secret={"mistakes.yaml": MISTAKES})
    (root / "exercises/ex/a.png").write_bytes(PICTURE)
    return root


@pytest.fixture(scope="module")
def handout(root, tmp_path_factory):
    out = tmp_path_factory.mktemp("handout")
    done = autograder("release", "hw", "--out", out, cwd=root)
    assert done.returncode == 0, done.stderr
    return out


def test_the_handout_has_the_rules_and_the_picture_and_none_of_the_answer(handout):
    with zipfile.ZipFile(next(handout.glob("*.whl"))) as wheel:
        texts = [wheel.read(name) for name in wheel.namelist() if "/handout/" in name]
    notebook = "\n".join(cell.source for cell in nbformat.read(handout / "hw.ipynb", 4).cells)
    page, file = (handout / "hw.html").read_text(), (handout / "ex.py").read_text()
    assert not any("secret_helper" in str(text) for text in (*texts, notebook, page, file))
    assert all("may run no loop" in text for text in (notebook, page, file))
    address = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
    assert f"]({address})" in notebook and f'<img src="{address}"' in page


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("x * x", "x**2", "2 of 2 functions"),
        (" / len(x)", "", "You sum where a mean belongs."),
        ("return len(x)", "return len(x) + 1", "where 4 = count([4, 5, 6])"),
        ("x * x", "np.array([v * v for v in x])", "has a loop in ex.py, line 6"),
    ],
)
def test_check_needs_only_the_handout(handout, old, new, said):
    (handout / "ex.py").write_text(changed(REFERENCE, old, new))
    assert said in autograder("check", "ex.py", cwd=handout).stdout


def test_a_replacement_is_diagnosed_and_a_hidden_assert_shows_no_value(root):
    assert autograder("verify", "--seeds", 1, cwd=root).returncode == 0
    with marker(root) as mark:
        parts = mark("def power(x):\n    return x @ x\ndef count(x):\n    return 41")
    assert parts["power"].diagnosis == "sums"
    assert (parts["count"].status, parts["count"].max_score) == ("wrong", 0)
    assert "== 3" not in parts["count"].message
    assert parts["count"].example.assertion.startswith("assert 41 == 3")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "    ### BEGIN SOLUTION\n    return len(x)\n    ### END SOLUTION",
            "    return len(x)",
            "`count` would be handed out whole",
        ),
        (
            "    return len(x)\n    ### END SOLUTION",
            "    return len(x)",
            "END SOLUTION` is missing",
        ),
        ("### BEGIN SOLUTION\ndef", "### BEGIN SOLUTON\ndef", "BEGIN SOLUTION` is missing"),
    ],
)
def test_markers_that_would_leak_an_answer_are_refused(tmp_path, old, new, said):
    root = course(tmp_path, YAML, REFERENCE, CHECKS)
    edit(root / "solutions/ex/reference.py", old, new)
    with pytest.raises(UserError, match=said):
        _ = Course(root).exercise("ex").starter


def test_verify_refuses_a_misspelt_rule_and_a_public_reference_that_depends_on_the_student(
    tmp_path,
):
    public = CHECKS.replace(
        "assert_matches(student.power(x), reference.power(x))",
        "assert_matches(reference.power(x * student.power(x)), reference.power(x) ** 3)",
    )
    files = {"public": {"test_public.py": HEAD + public}, "secret": {"mistakes.yaml": MISTAKES}}
    root = course(tmp_path, f"forbid: [numpy.meen]\n{YAML}", REFERENCE, CHECKS, **files)
    said = autograder("verify", "--seeds", 1, cwd=root).stdout
    assert "`numpy.meen`" in said and "not depend on `student`" in said
