"""A slip costs only the function that has it, and work that was never written earns nothing."""

import pytest

from autograder.feedback.reports.class_report import render_class_report
from autograder.feedback.reports.summary import ClassSummary
from tests.toy import RIGHT, Grader, answers, body, make_course, not_passed, parts_of, write_files

UNCENTRED = body("centre", "return x")
# The reference's `centre` does not call `affine`.
BY_AFFINE = body("centre", "return affine(x, -x.mean(0))[1]")


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader(make_course(tmp_path_factory.mktemp("course"))) as grader:
        yield grader


@pytest.mark.parametrize(
    "centre",
    [UNCENTRED, body("centre", "return (x"), body("centre", "pass"), ""],
    ids=["wrong", "syntax error", "unfinished", "absent"],
)
def test_a_function_that_the_reference_also_calls_gets_a_stand_in(grade, centre):
    result = grade(answers(centre=centre))
    spread = parts_of(result)["spread"]
    assert not_passed(result).keys() == {"centre"}
    assert spread.helped_by == ["centre"]
    assert "as if your `centre` were right" in spread.notes[0]


@pytest.mark.parametrize(
    "spread",
    [
        "STEPS = {'c': centre}\ndef spread(x):\n    return (STEPS['c'](x) ** 2).mean(0)",
        "def spread(x, step=centre):\n    return (step(x) ** 2).mean(0)",
        "step = centre\ndef spread(x):\n    return (step(x) ** 2).mean(0)",
        "class Kit:\n    step = staticmethod(centre)\nspread = lambda x: (Kit.step(x)**2).mean(0)",
    ],
    ids=["dict", "default", "alias", "class"],
)
def test_a_stand_in_answers_however_the_function_is_reached(grade, spread):
    assert not_passed(grade(answers(centre=UNCENTRED, spread=spread))).keys() == {"centre"}


@pytest.mark.parametrize(
    "affine",
    ["", body("affine", "pass"), body("affine", "return 0"), body("affine", "return x, x")],
    ids=["absent", "unfinished", "a constant", "no points"],
)
def test_wrapping_a_stub_earns_nothing(grade, affine):
    parts = parts_of(grade(answers(centre=BY_AFFINE, affine=affine)))
    assert (parts["affine"].score, parts["centre"].score) == (0, 0)
    assert parts["centre"].helped_by == []


def test_a_real_attempt_gets_a_stand_in(grade):
    earns_some = body("affine", "return x * gain, x + gain if x.ndim == 1 else x")
    result = grade(answers(centre=BY_AFFINE, affine=earns_some))
    assert not_passed(result).keys() == {"affine"}
    assert parts_of(result)["centre"].helped_by == ["affine"]


def test_a_known_mistake_gets_a_stand_in(grade):
    centre = body("centre", "return x - x.mean(0) + (spread(x) - x.var(0))")
    result = grade(answers(centre=centre, spread=body("spread", "return x.var(0, ddof=1)")))
    assert not_passed(result).keys() == {"spread"}


def test_functions_that_call_each_other_get_no_marks_from_that(grade):
    circle = body("affine", "return x * gain, centre(x) + x.mean(0) + gain")
    assert {"centre", "affine"} <= not_passed(
        grade(answers(centre=BY_AFFINE, affine=circle))
    ).keys()


def test_help_is_claimed_only_for_a_call_that_was_answered(grade):
    spread = body("spread", "return x.var(0) if len(x) else centre(x)")
    marked = parts_of(grade(answers(centre=UNCENTRED, spread=spread)))["spread"]
    assert (marked.status, marked.helped_by, marked.notes) == ("passed", [], [])


def test_a_wrong_function_that_is_never_called_gets_no_blame(grade):
    spread = body("spread", "return x.var(0, ddof=1) if len(x) else affine(x, 1)")
    marked = parts_of(grade(answers(affine=body("affine", "pass"), spread=spread)))["spread"]
    assert (marked.diagnosis, marked.notes) == ("bessel", [])
    wrapper = parts_of(grade(answers(affine=body("affine", "pass"), centre=BY_AFFINE)))["centre"]
    assert wrapper.notes == ["It calls your `affine`. Put that right first."]


def test_the_class_report_shows_who_was_helped(grade):
    def report(source):
        summary = ClassSummary(grade.course.assignment("toy"))
        summary.add(grade(source), None)
        return render_class_report(summary, {})

    assert "Marked with a stand-in" in report(answers(centre=UNCENTRED))
    assert "Marked with a stand-in" not in report(answers())


def test_the_students_function_may_have_other_parameters(grade):
    centre = "def centre(values, verbose=False):\n    return values"
    spread = body("spread", "return (centre(values=x, verbose=False) ** 2).mean(0)")
    assert not_passed(grade(answers(centre=centre, spread=spread))).keys() == {"centre"}


def test_a_caller_that_could_not_be_helped_is_told_so_and_not_diagnosed(grade):
    own = "(x - x.mean(0)) * (n / (n - 1)) ** 0.5"
    centre = f"def centre(x, n=None):\n    return {own} if n else np.cumsum(np.cos(x.T)[::-1], 0)"
    spread = body("spread", "return (centre(x, n=len(x)) ** 2).mean(0)")
    marked = parts_of(grade(answers(centre=centre, spread=spread)))["spread"]
    assert marked.diagnosis is None
    assert marked.notes == ["It calls your `centre`. Put that right first."]


def test_a_caller_that_no_stand_in_fits_is_marked_beside_its_repaired_helper(grade):
    centre = "def centre(x, n=None):\n    return x + x.mean(0)"
    spread = body("spread", "return (centre(x, n=len(x)) ** 2).mean(0)")
    marked = parts_of(grade(answers(centre=centre, spread=spread)))["spread"]
    assert (marked.status, marked.helped_by) == ("passed", ["centre"])


def test_a_caller_that_makes_up_for_its_helpers_slip_passes(grade):
    halved = body("centre", "return (x - x.mean(0)) / 2")
    spread = body("spread", "return 4 * (centre(x)**2).mean(0)")
    assert not_passed(grade(answers(centre=halved, spread=spread))).keys() == {"centre"}


def test_the_judge_answers_for_no_other_function(grade):
    """The code takes the worker's own channel and asks for the function that is being marked."""
    cheat = """
        if not hasattr(centre, "_host"):
            return None
        return type(centre)("NAME", ["x"], lambda x: None, False, centre._host)(x)
    """
    allowed = body("spread", cheat.replace("NAME", "centre").rstrip() + ".var(0)")
    assert parts_of(grade(answers(centre=UNCENTRED, spread=allowed)))["spread"].score == 4
    forbidden = body("spread", cheat.replace("NAME", "spread"))
    assert parts_of(grade(answers(centre=UNCENTRED, spread=forbidden)))["spread"].score == 0


def test_feedback_cannot_be_used_to_ask_the_reference_for_answers(grade):
    """`spread` calls a wrong `centre` on inputs of its own choosing, and shows what comes back."""
    asks = "got = centre(np.array([0.0, 17283.5]))\nprint(got)\nraise ValueError(got)"
    graded = grade.graded(answers(centre=UNCENTRED, spread=body("spread", asks)))
    assert parts_of(graded.result)["spread"].status == "raised"
    assert "8641.75" not in graded.result.model_dump_json() + graded.page


def test_a_reference_that_draws_random_numbers_answers_each_call_anew(tmp_path):
    right = (
        "import numpy as np\n_rng = np.random.default_rng(7)\n"
        "def centre(x):\n    return x + _rng.normal()\n"
        "def spread(x):\n    return np.std([centre(x) for _ in range(200)])\n"
    )
    suite = """
        def test_centre(student):
            assert 0 < abs(student.centre(0.0)) < 6
        def test_spread(student):
            assert 0.7 < student.spread(0.0) < 1.3
        def test_affine(student):
            student.affine(1.0, 1.0)
    """
    files = {"reference.py": right + RIGHT["affine"], "test_hidden.py": suite, "mistakes.py": ""}
    write_files(make_course(tmp_path), {f"solutions/moments/{n}": t for n, t in files.items()})
    with Grader(tmp_path) as grade:
        parts = parts_of(grade(right.replace("x + _rng.normal()", "x")))
    assert (parts["centre"].score, parts["spread"].score) == (0, 4)
