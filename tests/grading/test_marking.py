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


def test_a_constant_under_the_main_guard_is_pointed_at(grade):
    source = "def count(n):\n    return BASE**n\nif __name__ == '__main__':\n    BASE = 3"
    assert "`BASE` is set under" in parts_of(grade(answers(count=source)))["count"].notes[0]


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
    "centre",
    [body("centre", "return x"), body("centre", "return (x"), body("centre", "pass"), ""],
    ids=["wrong", "syntax error", "unfinished", "absent"],
)
def test_a_slip_in_a_called_function_counts_once(grade, centre):
    result = grade(answers(centre=centre))
    assert not_passed(result).keys() == {"centre"}
    assert "as if your `centre` were right" in parts_of(result)["spread"].notes[0]


def test_a_lent_function_may_have_other_parameters(grade):
    centre = "def centre(values, verbose=False):\n    return values"
    spread = body("spread", "return (centre(values=x) ** 2).mean(0)")
    assert not_passed(grade(answers(centre=centre, spread=spread))).keys() == {"centre"}


def test_a_caller_that_could_not_be_helped_is_told_so_and_not_diagnosed(grade):
    centre = "def centre(x, n=None):\n    return (x - x.mean(0)) * (n / (n - 1)) ** 0.5"
    spread = body("spread", "return (centre(x, n=len(x)) ** 2).mean(0)")
    marked = parts_of(grade(answers(centre=centre, spread=spread)))["spread"]
    assert marked.diagnosis is None
    assert marked.notes == ["It calls your `centre`. Put that right first."]


def test_a_caller_that_makes_up_for_its_helpers_slip_passes(grade):
    halved = body("centre", "return (x - x.mean(0)) / 2")
    result = grade(
        answers(centre=halved, spread=body("spread", "return 4 * (centre(x)**2).mean(0)"))
    )
    assert not_passed(result).keys() == {"centre"}


def test_a_later_function_is_lent_only_if_it_is_written_and_never_in_a_circle(grade):
    centre = body("centre", "return affine(x, -x.mean(0))[1]")
    slip = body("affine", "return x * gain, x - gain")
    assert not_passed(grade(answers(centre=centre, affine=slip))).keys() == {"affine"}
    assert not_passed(grade(answers(centre=centre, affine=""))).keys() == {"centre", "affine"}

    circle = body("affine", "return x * gain, centre(x) + x.mean(0) + gain")
    assert "centre" in not_passed(grade(answers(centre=centre, affine=circle)))


def test_the_judge_lends_no_other_function(grade):
    """The code takes the worker's own channel and asks for the function that is being marked."""
    cheat = """
        if not hasattr(centre, "_ask_judge"):
            return None
        return type(centre)("spread", ["x"], lambda x: "refused", centre._ask_judge)(x)
    """
    result = grade(answers(centre=body("centre", "return x"), spread=body("spread", cheat)))
    assert parts_of(result)["spread"].score == 0
    assert parts_of(result)["spread"].example.got == "'refused'"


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
        ("affine", "return x * gain, x * x", "Only the result `shifted` is wrong"),
        ("affine", "return x, x + gain", "`scaled` is the right one divided by `gain`"),
        ("affine", "return x * gain, abs(x) + gain", "only where `x` is negative"),
    ],
)
def test_an_unknown_mistake_is_described_from_its_numbers(grade, function, code, words):
    marked = part(grade, function, code)
    assert marked.diagnosis is None
    assert words in marked.message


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


def test_feedback_cannot_be_used_to_ask_the_reference_for_answers(grade):
    """`spread` calls a wrong `centre` on inputs of its own choosing, and shows what comes back."""
    asks = "got = centre(np.array([0.0, 17283.5]))\nprint(got)\nraise ValueError(got)"
    graded = grade.graded(answers(centre=body("centre", "return x"), spread=body("spread", asks)))
    assert parts_of(graded.result)["spread"].status == "raised"
    assert "8641.75" not in graded.result.model_dump_json() + graded.page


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
