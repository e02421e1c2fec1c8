import json
import re

import pytest

from tests.toy import SEED, Grader, answers, body, make_course, not_passed, parts_of


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader(make_course(tmp_path_factory.mktemp("course"))) as grader:
        yield grader


def part(grade, function, code):
    return parts_of(grade(answers(**{function: body(function, code)})))[function]


def test_right_answers_score_everything_and_get_no_diagnosis(grade):
    result = grade(answers())
    assert (result.score, result.max_score) == (15, 15)
    assert {(p.status, p.diagnosis, p.group) for p in parts_of(result).values()} == {
        ("passed", None, None)
    }


def test_an_empty_file_is_missing_everything(grade):
    result = grade("")
    assert result.score == 0
    assert set(not_passed(result).values()) == {"missing"}


@pytest.mark.parametrize(
    "count",
    [
        "def count(n):\n    display(n)\n    return 3**n",
        "size = int(input())\ndef count(n=size, base=3):\n    return base**n",
        "data = np.load('absent.npy')\ndef count(n=len(data)):\n    return 3**n",
    ],
    ids=["display", "a default from input()", "a default from a missing file"],
)
def test_what_works_in_the_students_notebook_works_here(grade, count):
    assert not_passed(grade(answers(count=count))) == {}


def test_checks_share_the_points(grade):
    marked = part(grade, "centre", "return x - x.mean()")
    assert (marked.score, marked.status, marked.checks) == (2, "wrong", 2)
    assert marked.failed_checks == ["Each column loses its mean."]
    assert "`centre(x: 5×3)`, the result is wrong in all of its 15 entries" in marked.message


def test_a_hang_on_one_kind_of_input_keeps_the_other_marks(grade):
    marked = part(grade, "centre", "while x.ndim == 1:\n    pass\nreturn x - x.mean(0)")
    assert (marked.score, marked.status) == (2, "timeout")


def test_a_changed_argument_is_told_apart_from_a_wrong_value(grade):
    marked = part(grade, "centre", "x -= x.mean(0)\nreturn x")
    assert (marked.score, marked.failed_checks) == (2.66, [])
    assert "changes `x` in place" in marked.message


def test_an_exception_gives_the_students_own_line(grade):
    source = "def helper(x):\n    return x @ np.ones(99)\n\ndef centre(x):\n    return helper(x)\n"
    marked = parts_of(grade(answers(centre=source)))["centre"]
    assert marked.status == "raised"
    assert "ValueError: matmul" in marked.message
    assert "work.py, line 4: `return x @ np.ones(99)`" in marked.message
    assert [(item.first_line, item.error_line) for item in marked.code] == [(6, 7), (3, 4)]


@pytest.mark.parametrize(
    "code",
    ["return x.var(0, ddof=1)", "return (sum(r * r for r in centre(x)) / (len(x) - 1)).tolist()"],
)
def test_a_mistake_is_named_however_it_is_written(grade, code):
    marked = part(grade, "spread", code)
    assert (marked.diagnosis, marked.message, marked.group) == (
        "bessel",
        "You divide by N - 1.",
        None,
    )
    assert (marked.example.got, marked.example.expected) == ("8", "4")


def test_failing_the_same_checks_is_no_diagnosis(grade):
    assert part(grade, "spread", "return x.var(0, ddof=2)").diagnosis is None


@pytest.mark.parametrize(
    ("function", "code", "words"),
    [
        ("spread", "return x.var(0) / 2", "exactly half"),
        ("spread", "return x.var(0) * 2", "exactly twice"),
        ("spread", "return (centre(x) ** 2).sum(0)", "too large by a factor of N"),
        ("spread", "return x.var(0) / len(x)", "too small by a factor of N"),
        ("spread", "return x.var(0) * 3.7", "is 3.7 times"),
        ("centre", "return x.mean(0) - x", "opposite sign"),
        ("centre", "return (x - x.mean(0)).T", "transpose"),
        ("affine", "return x + gain, x * gain", "`scaled` and the result `shifted` have the right"),
        ("affine", "return np.stack([x, x, x])", "one array; return `scaled` and `shifted`"),
        ("affine", "return x * gain, x * x", "Only the result `shifted` is wrong"),
        ("affine", "return x, x + gain", "`scaled` is the right one divided by `gain`"),
        ("affine", "return x * gain, abs(x) + gain", "only where `x` is negative"),
    ],
)
def test_an_unknown_mistake_is_described_from_its_numbers(grade, function, code, words):
    marked = part(grade, function, code)
    assert marked.diagnosis is None
    assert words in marked.message


def test_a_missing_return_is_suggested_only_where_one_is_missing(grade):
    assert "`return` missing" in part(grade, "centre", "x - x.mean(0)").message
    assert "`return`" not in part(grade, "centre", "return getattr(x, 'grad', None)").message


def test_no_pattern_is_claimed_where_there_is_none(grade):
    assert part(grade, "spread", "return x.std(0) + 1").message.startswith("In the graded call")


def test_wrong_answers_that_behave_alike_share_a_group(grade):
    groups = [
        part(grade, "spread", code).group
        for code in ("return x.std(0)", "return np.float32(x.var(0)) ** 0.5", "return x.max(0)")
    ]
    assert groups[0] == groups[1] != groups[2]


def test_feedback_holds_no_graded_input_or_source(grade):
    """The code hoards every input that it sees, and shows them in each way that it can."""
    hoard = "np.seen = [*getattr(np, 'seen', []), f'{x.flat[0]:.3f}']\nprint(np.seen)\n"
    exposed = "raise type('E' + '_'.join(np.seen), (Exception,), {})(np.seen)"
    graded = grade.graded(answers(centre=body("centre", hoard + exposed)))
    shown = graded.result.model_dump_json() + graded.page

    assert set(re.findall(r"-?\d\.\d{3}(?=')", graded.result.model_dump_json())) == {"1.000"}
    assert "hidden_input" not in shown and SEED not in shown


def test_the_name_of_a_returned_class_is_not_shown(grade):
    named = "return type('Got_' + '_'.join(map(str, x.flat)), (), {})()"
    marked = part(grade, "centre", f"if x.ndim == 1:\n    return x - x.mean()\n{named}")
    assert marked.score == 2
    assert "Got_" not in marked.message + marked.detail


@pytest.mark.parametrize("code", ["print('\\ud83d')\nreturn x", "raise ValueError('\\udc00')"])
def test_half_a_character_costs_only_its_function(grade, code):
    graded = grade.graded(answers(affine=body("affine", code)))
    assert not_passed(graded.result).keys() == {"affine"}
    assert json.loads(graded.result.to_json())["score"] == 13


@pytest.mark.parametrize(("module", "is_named"), [("my_tools", True), ("math", False)])
def test_a_missing_name_is_shown_beside_any_star_import_that_failed(grade, module, is_named):
    result = grade(answers(count=f"from {module} import *\ndef count(n):\n    return powr(3, n)"))
    marked = parts_of(result)["count"]
    assert "NameError: name 'powr'" in marked.message
    assert any(f"`{module}` was not handed in" in note for note in marked.notes) == is_named
    assert bool(result.flags) == is_named


def test_a_function_is_not_said_to_call_what_only_a_cell_above_it_calls(grade):
    spread = "seen = centre(1)\ndef spread(x):\n    return x.var(axis=0) + seen"
    centre = "def centre(x):\n    return x\n"
    source = answers(centre=centre, spread=spread)
    marked = parts_of(grade(source))["spread"]
    assert marked.status == "wrong" and not any("It calls" in note for note in marked.notes)


def test_a_module_that_was_not_handed_in_is_named_and_flagged(grade):
    result = grade(
        answers(count="from my_tools import power\ndef count(n):\n    return power(3, n)")
    )
    marked = parts_of(result)["count"]
    assert marked.cause == "missing_module"
    assert "my_tools" in marked.message and "hand" in marked.message
    assert "A module is missing for `count`" in result.flags[0]


def test_a_syntax_error_is_flagged_since_a_newer_python_may_accept_it(grade):
    result = grade(answers(count=body("count", "return 3 *** n")))
    assert parts_of(result)["count"].cause == "syntax_error"
    assert "A newer one may accept it" in result.flags[0]


def test_an_example_beyond_the_public_checks_uses_other_inputs(grade):
    example = part(grade, "centre", "print(x.tolist())\nreturn x - x.mean()").example
    assert example.picture.shape == [5, 3]
    memorised = (
        f"if x.ndim == 2 and np.allclose(x, {example.printed.strip()}):\n"
        "    return x - x.mean(0)\nreturn x - x.mean()"
    )
    assert part(grade, "centre", memorised).score == 2


def test_a_check_with_fixed_inputs_gives_no_example(grade):
    marked = part(grade, "count", "return 3.0**n")
    assert (marked.score, marked.example) == (1.5, None)


@pytest.mark.parametrize(
    ("quiz", "statuses", "words"),
    [
        ("pick = ' (B) '\nratio = '3/4'", {}, ""),
        ("pick = 'the second'\nratio = np.array([0.7504])", {}, ""),
        ("pick = b\nratio = 3 / 4", {}, ""),
        ("pick = 'b)'\nratio = '75 %'", {}, ""),
        ("pick = 'a'\nratio = 0.75", {"pick": "wrong"}, "Think of order"),
        ("pick = ['a', 'b']\nratio = 0.75", {"pick": "wrong"}, "one of"),
        ("pick = 'b'\nratio = 0.25", {"ratio": "wrong"}, "That is the rest"),
        ("pick = 'b'\nratio = float('nan')", {"ratio": "wrong"}, "Count"),
        ("pick = None\nratio = 1 / 0", {"pick": "missing", "ratio": "raised"}, "line"),
    ],
)
def test_quiz_answers(grade, quiz, statuses, words):
    result = grade(answers(quiz=quiz))
    assert not_passed(result) == statuses
    assert words in " ".join(item.message for item in parts_of(result).values())
