"""An author's slips that would hand out an answer, or a handout that cannot work."""

import shutil

import pytest

from autograder.authoring.generated import generated_files
from autograder.authoring.handout import handout_files
from autograder.authoring.handout_folder import release
from autograder.authoring.handout_page import statements_page
from autograder.authoring.handout_rules import rules_of
from autograder.authoring.lint import static_faults
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.student.own_files import read_own
from tests import toy
from tests.shapes.kit import HEAD, course, marker, scores
from tests.submission.kit import notebook
from tests.toy import REPOSITORY, Grader, edit, write_files

SOLVED = "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION\n"
MODEL = "solutions/layers/reference/nets/model.py"


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(REPOSITORY / "examples/course", tmp_path / "course")


def refusal(root):
    with pytest.raises(UserError) as refused:
        handout_files(Course(root), Course(root).assignment("backprop"))
    return str(refused.value)


def faults(root, exercise):
    return " ".join(static_faults(Course(root).exercise(exercise)))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("starter/nets/more.py", SOLVED, "line 3: this solution would be handed out"),
        ("nets/helpers.py", SOLVED, "line 3: this solution would be handed out"),
        ("test_hidden.py", "", "test_hidden.py would be handed out"),
        ("marking.md", "", "marking.md would be handed out"),
        ("notes.md", SOLVED, "line 3: this solution would be handed out"),
        ("old.ipynb", notebook("", SOLVED).decode(), "cell 2, line 3: this solution would be"),
        ("key.yaml", "", "key.yaml would be handed out"),
        ("starter/nets/words.txt", "", "list it under `provides`"),
    ],
)
def test_a_file_in_the_wrong_place_is_refused(root, name, text, said):
    write_files(root / "exercises/layers/starter", Course(root).exercise("layers").starter_files)
    write_files(root / "exercises/layers", {name: text})
    assert said in faults(root, "layers") and said in refusal(root)


def test_a_starter_may_have_markers_around_a_stub(root):
    stub = SOLVED.replace("return x", "raise NotImplementedError  # yours")
    write_files(root, {"exercises/layers/nets/helpers.py": stub})
    assert not faults(root, "layers")


def test_given_code_cannot_call_what_is_kept_back(root):
    hidden = "### BEGIN SOLUTION\ndef _one():\n    return 1\n### END SOLUTION\nONE = _one()\n"
    edit(root / MODEL, "from .given", f"{hidden}from .given")
    assert "uses `_one`, which only the reference has" in refusal(root)


def test_a_starter_cannot_import_from_an_init_file_that_is_kept_back(root):
    write_files(root, {"solutions/layers/reference/nets/__init__.py": "ONE = 1"})
    edit(root / MODEL, "from .given", "from . import ONE\nfrom .given")
    assert "imports `nets/__init__.py`" in refusal(root)


def test_a_handout_is_not_written_around_the_solutions(root):
    with pytest.raises(UserError, match="holds the course's solutions"):
        release(Course(root), Course(root).assignment("backprop"), root)


def test_one_starter_cannot_define_what_another_exercise_marks(tmp_path):
    root = toy.make_course(tmp_path)
    edit(root / "exercises/powers/starter.py", "def count", "centre = 0\ndef count")
    with pytest.raises(UserError, match="`powers` defines `centre`, which `moments` marks"):
        handout_files(Course(root), Course(root).assignment("toy"))


def test_an_answer_below_its_markers_is_refused(root):
    answer, end = "    return x @ w + b, (x, w)\n", "    ### END SOLUTION\n"
    edit(root / "solutions/layers/reference/nets/layers.py", answer + end, end + answer)
    assert "`affine_forward` would be handed out whole" in refusal(root)


@pytest.mark.parametrize("line", ["from .extra import ONE", "from . import extra"])
def test_a_starter_cannot_import_what_is_kept_back(root, line):
    write_files(root, {"solutions/layers/reference/nets/extra.py": "ONE = 1"})
    edit(root / MODEL, "from .given", f"{line}\nfrom .given")
    assert "imports `nets/extra.py`, which only the reference has" in refusal(root)
    edit(root / MODEL, line, f"### BEGIN SOLUTION\n{line}\n### END SOLUTION")
    assert not faults(root, "layers")


def test_a_public_check_cannot_store_a_variables_answer(root):
    check = 'def test_rate(student, reference):\n    """A rate."""\n    reference.bowl_rate'
    edit(root / "exercises/layers/test_public.py", "def test_rate(student):", check)
    assert "would put the answer in the handout" in refusal(root)


def test_verify_names_files_that_would_be_ignored_or_are_missing(root):
    (root / "solutions/digits/mistakes.yaml").rename(root / "solutions/digits/mistakes.yml")
    edit(root / "exercises/digits/exercise.yaml", "[weights.npz]", "[model.npz, train.npz]")
    said = faults(root, "digits")
    assert "Name it mistakes.yaml" in said and "needs its own `model.npz`" in said
    assert "`train.npz` is provided" in said


@pytest.mark.parametrize(
    "picture",
    ['<img alt="Net" src="network.svg" width=300>', "![Net][net]\n\n[net]: network.svg"],
)
def test_a_picture_is_shown_however_it_is_written(root, picture):
    (root / "exercises/layers/statement.md").write_text(f"`<img src=code.png>`\n\n{picture}\n")
    page = statements_page(Course(root), Course(root).assignment("backprop"))
    assert '<img src="data:image/svg+xml;base64,' in page and 'alt="Net"' in page


def test_a_picture_in_a_prompt_is_refused(root):
    edit(root / "exercises/layers/exercise.yaml", "Why does", "See ![it](network.svg). Why does")
    assert "cannot show network.svg" in refusal(root)


def test_students_are_not_told_to_leave_their_own_package_alone(root):
    assert "own copy of `nets/given.py`, so" in rules_of(Course(root).exercise("layers"))[1]


@pytest.mark.parametrize("line", ["from ..layers import *", "from pkg.layers import double"])
def test_one_file_of_a_package_is_read_with_those_that_it_imports(tmp_path, line):
    files = {
        "nets/net.py": line,
        "layers.py": "from .mine import TWO",
        "mine.py": "",
        "other.py": "",
    }
    write_files(tmp_path / "pkg", files)
    assert {*read_own([tmp_path / "pkg/nets/net.py"]).contents} == {
        "net.py",
        "layers.py",
        "mine.py",
    }


def test_a_starter_of_one_file_imports_a_provided_module(root):
    write_files(root, {"exercises/vectorise/tools.py": "from numpy import sqrt as root"})
    edit(
        root / "exercises/vectorise/exercise.yaml", "functions:", "provides: [tools.py]\nfunctions:"
    )
    reference = root / "solutions/vectorise/reference.py"
    edit(reference, "import numpy as np", "import numpy as np\nfrom tools import root")
    edit(reference, "np.sqrt", "root")
    (root / "solutions/vectorise/mistakes.yaml").unlink()
    assert "tools.py" in handout_files(Course(root), Course(root).assignment("arrays"))
    with Grader(root) as grade:
        assert grade(reference.read_text(), "arrays").score == 10


@pytest.mark.parametrize("given", ["same", "Box.same"])
def test_points_for_what_the_starter_has_whole_go_to_those_who_hand_it_in(tmp_path, given):
    text = (
        "def same(x):\n    return x\n\nclass Box:\n    def same(self, x):\n        return x\n\n"
        "def own(x):\n    {}\n"
    )
    right, starter = text.format("return x"), text.format("pass")
    checks = f"""
        def test_given(student):
            assert_matches(student.{given.replace(".", "().")}(2), 2)

        def test_own(student):
            assert_matches(student.own(2), 2)
    """
    yaml = f"functions: {{{given}: {{points: 1}}, own: {{points: 2}}}}"
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        assert scores(mark(right)) == {given: 1, "own": 2}
        assert scores(mark("def own(x):\n    return x")) == {given: 0, "own": 2}
        assert scores(mark("x = 1")) == {given: 0, "own": 0}


def test_a_given_function_carries_the_points_of_the_helper_that_it_calls(tmp_path):
    text = "def _twice(x):\n    {}\n\ndef outer(x):\n    return _twice(x) + 1\n"
    right, starter = text.format("return 2 * x"), text.format("raise NotImplementedError")
    check = "def test_outer(student):\n    assert_matches(student.outer(3), 7)\n"
    yaml = "functions: {outer: {points: 2}}"
    with marker(course(tmp_path, yaml, right, check, public={"starter.py": starter})) as mark:
        assert scores(mark(right)) == {"outer": 2}
        assert not mark.result.flags
        assert scores(mark(text.format("return x"))) == scores(mark(starter)) == {"outer": 0}
        assert "No answer was found" in mark.result.flags[0]
        assert scores(mark({"ex.py": starter, "own.py": "def outer(x): return 7"})) == {"outer": 2}


def test_a_placeholder_under_a_given_function_is_no_near_miss_and_check_agrees(tmp_path):
    text = "def _act(x):\n    return {}\n\ndef layer(x):\n    return _act(x) + 1\n"
    right, starter = text.format("x * x"), text.format("x  # TODO")
    hidden = "def test_layer(student, rng):\n    x = rng.normal(size=3)\n"
    hidden += "    assert_matches(student.layer(x), x * x + 1)\n"
    public = {"starter.py": starter, "test_public.py": HEAD + hidden}
    yaml = "functions: {layer: {points: 5}}"
    root = course(tmp_path / "course", yaml, right, hidden, slip_cost=40, public=public)
    with marker(root) as mark:
        assert (mark(starter)["layer"].cause, mark.result.score) == ("not_begun", 0)
        assert scores(mark(text.format("x + x"))) == {"layer": 3}

    loaded = Course(root)
    write_files(
        root, {n: d.decode() for n, d in generated_files(loaded, loaded.assignment("hw")).items()}
    )
    shutil.rmtree(root / "solutions")
    for work, status in ((right, 0), (starter, 1)):
        write_files(root, {"ex.py": work})
        assert toy.autograder("check", "ex.py", cwd=root).returncode == status


def test_a_given_function_gets_a_stand_in_only_for_a_real_attempt(tmp_path):
    text = "def twice(x):\n    {}\n\ndef outer(x):\n    return twice(x) + 1\n"
    right, starter = text.format("return 2 * x"), text.format("raise NotImplementedError")
    check = "def test_{0}(student):\n    assert_matches(student.{0}(3), {1})\n"
    checks = check.format("twice", 6) + check.format("outer", 7)
    checks += "def test_two(student):\n    assert_matches(student.twice(2), 4)\n"
    yaml = "functions: {twice: {points: 1}, outer: {points: 2}}"
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        assert scores(mark(right)) == {"twice": 1, "outer": 2}
        assert scores(mark(text.format("return x * x"))) == {"twice": 0.5, "outer": 2}
        assert scores(mark(text.format("return 4")))["outer"] == 0
        assert scores(mark(starter)) == {"twice": 0, "outer": 0}


def test_a_variable_that_starts_as_the_references_does_is_still_to_be_filled_in(tmp_path):
    starter = "import numpy as np\nW = np.zeros(2)\n"
    checks = """
        @pytest.mark.parametrize(("at", "value"), [(0, 0), (1, 5)])
        def test_w(student, at, value):
            assert_matches(student.W[at], value)
    """
    right, yaml = starter + "W[1] = 5\n", "variables: {W: {points: 2}}"
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        assert (scores(mark(right)), scores(mark(starter))) == ({"W": 2}, {"W": 0})


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("def test_one(): pass\ndef test_one(): pass", "`test_one` is defined twice"),
        ("class TestA:\n def test_b(): pass\n def test_b(): pass", "`test_b` is defined twice"),
        ("class More(unittest.TestCase): pass", "is not run"),
        ("X = np.random.default_rng().normal(size=3)", "has no seed"),
    ],
)
def test_a_check_that_would_never_run_or_vary_by_itself_is_a_fault(root, more, said):
    suite = root / "solutions/transformer/test_hidden.py"
    assert not faults(root, "transformer")
    suite.write_text(f"{suite.read_text()}\n{more}\n")
    assert said in faults(root, "transformer")
