"""The questions of one student. Their answers are checked here by running the printed code."""

import ast
import random

import numpy as np
import pytest

from autograder.submission.work import Files
from autograder.viva.inputs import varied
from autograder.viva.job import set_paper
from autograder.worker.protocol import Call
from tests import toy
from tests.shapes.kit import HEAD, course
from tests.viva import kit

SEEDS = [str(number) for number in range(8)]
PUBLIC = {
    "centre": [np.array([1.0, 2.0, 6.0])],
    "spread": [np.array([1.0, 5.0])],
    "affine": [np.array([1.0, 5.0]), 3.0],
    "count": [2],
}


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    with toy.Grader(kit.make_course(tmp_path_factory.mktemp("course"))) as grader:

        def make(source, assignment="toy", seeds=SEEDS):
            source = f"import numpy as np\n{source}"
            result, files = grader(source, assignment), Files({"work.py": source.encode()}, "r")
            return [grader.in_judge(set_paper, result, files, seed) for seed in seeds]

        yield make


def printed(question):
    return "\n".join(line.text for line in question.code)


def called(source, function, arguments):
    scope = {"np": np}
    exec(source, scope)
    return scope[function](*arguments)


def arguments_of(question):
    return [
        np.array(ast.literal_eval(text), float) if "shape" in label else ast.literal_eval(text)
        for label, text in question.given.items()
    ]


def test_a_bug_is_one_line_of_their_own_and_changes_the_result(papers):
    source = toy.answers()
    bugs = [paper.questions["bug"] for paper in papers(source)]
    for bug in bugs:
        answer, lines = dict(bug.answer), [line.text.strip() for line in bug.code]
        assert [line for line in lines if line not in source] in ([answer["printed"]], [])
        assert f"line {lines.index(answer['printed']) + 1} (work.py, line" in bug.remark
        assert printed(bug).replace(answer["printed"], answer["handed in"]) in source
        right, wrong = (
            called(code, bug.function, PUBLIC[bug.function])
            for code in (source, f"{source}\n{printed(bug)}")
        )
        assert np.shape(right) == np.shape(wrong) and not np.allclose(right, wrong)
    assert len(set(map(printed, bugs))) > len(SEEDS) / 2


def test_a_call_on_matrices_is_answered_as_one_on_matrices(tmp_path):
    source = "def layer(w, x):\n    z = w * x\n    return z + 1\n"
    check = """
def test_layer(student):
    "A product."
    w, x = np.matrix([[1.0, 2], [3, 4]]), np.matrix([[2.0], [5]])
    assert_matches(student.layer(w, x), [[13.0], [27.0]])
"""
    public = {"starter.py": "def layer(w, x):\n    pass", "test_public.py": HEAD + check}
    root = course(tmp_path, "functions: {layer: {points: 1}}", source, check, public=public)
    with toy.Grader(root) as grader:
        files = Files({"work.py": source.encode()}, "r")
        call = grader.in_judge(set_paper, grader(source, "hw"), files, "1").questions["call"]
    w, x = arguments_of(call)
    assert ast.literal_eval(call.answer[0][1]) == (w @ x + 1).tolist()


def test_a_call_is_new_and_its_answer_is_what_the_printed_code_returns(papers):
    calls = [paper.questions["call"] for paper in papers(toy.answers())]
    for call in calls:
        arguments = arguments_of(call)
        assert str(arguments) != str(PUBLIC[call.function])
        found = called(f"{toy.answers()}\n{printed(call)}", call.function, arguments)
        key = [ast.literal_eval(text) for _, text in call.answer]
        np.testing.assert_allclose(np.squeeze(key), np.squeeze(found))
        assert "calculator" not in call.prompt
    assert len({str(call.given) for call in calls}) > len(SEEDS) / 2


def test_the_answer_is_the_students_and_not_the_references(papers):
    # No check asks for n = 3, so this passes.
    source = "def count(n):\n    return 77 if n == 3 else 3**n\n"
    calls = [paper.questions["call"] for paper in papers(source)]
    assert {call.answer[0][1] for call in calls if call.given == {"n": "3"}} == {"77"}


def test_nothing_on_the_page_shows_the_line_without_its_bug(papers):
    source = '''
def centre(x):
    """Computes: return x - x.mean(axis=0)"""
    # return x - x.mean(axis=0)
    return x - x.mean(axis=0)  # SECRET

def spread(x):
    return (centre(x) ** 2).mean(axis=0)
'''
    found = papers(source)
    assert {paper.questions["bug"].function for paper in found} == {"centre", "spread"}
    for paper in found:
        page = "\n".join(map(printed, paper.questions.values()))
        assert dict(paper.questions["bug"].answer)["handed in"] not in page
        assert "SECRET" not in page and "Computes" not in page and "call" in paper.questions


def test_a_slip_is_marked_in_their_own_line_even_in_a_long_function(papers):
    filler = "".join(f"    unused_{at} = {at}\n" for at in range(25))
    source = f"def affine(x, gain):\n{filler}    return x * gain, x - gain\n"
    (paper,) = papers(source, seeds=["1"])
    slip = paper.questions["slip"]
    assert [line.text for line in slip.code if line.marked] == ["    return x * gain, x - gain"]
    assert len(slip.code) < 16 and "x + gain" not in printed(slip)
    assert paper.gaps == ["No bug and no call: no function has passed."]


def test_a_known_mistake_is_named_in_the_key_alone(papers):
    source = toy.answers(spread="def spread(x):\n    return x.var(axis=0, ddof=1)\n")
    (paper,) = papers(source, seeds=["1"])
    slip = paper.questions["slip"]
    assert "ddof=1" in printed(slip) and "N - 1" in slip.remark and "N - 1" not in slip.prompt
    assert paper.questions.keys() == {"bug", "call", "slip"} and not paper.gaps


def test_a_function_that_passed_only_with_a_stand_in_is_not_used(papers):
    source = toy.RIGHT["spread"] + "def centre(x):\n    return np.sort(x)[::-1] ** 3\n"
    (paper,) = papers(source, seeds=["1"])
    assert not {"bug", "call"} & paper.questions.keys() and "unaided" in paper.gaps[0]


def test_an_edit_that_never_ends_is_passed_over(papers):
    source = "def count(n):\n    total = 1\n    while n:\n        total, n = 3 * total, n - 1\n"
    for paper in papers(f"{source}    return total\n", seeds=SEEDS[:3]):
        assert called(printed(paper.questions["bug"]), "count", [2]) != 9


def test_a_change_in_place_is_the_answer(papers):
    (paper,) = papers(kit.TOOLS["step"], "tools", ["1"])
    call = paper.questions["call"]
    w, grad, lr = arguments_of(call)
    ((label, text),) = call.answer
    assert label == "w afterwards" and "bug" in paper.questions
    np.testing.assert_allclose(ast.literal_eval(text), w - lr * (grad + 2 * w), atol=1e-9)


def test_a_method_gets_a_bug_and_no_call(papers):
    (paper,) = papers(kit.TOOLS["Scale"], "tools", ["1"])
    assert printed(paper.questions["bug"]).startswith("def apply(self, x):")
    assert [gap.partition(":")[0] for gap in paper.gaps] == ["No call"]


def test_a_calculator_is_offered_only_where_nothing_else_is_left(papers):
    (alone,) = papers(kit.TOOLS["squash"], "tools", ["1"])
    assert "calculator" in alone.questions["call"].prompt
    for paper in papers(kit.TOOLS["squash"] + kit.TOOLS["step"], "tools", SEEDS[:3]):
        assert paper.questions["call"].function == "step"


def test_random_results_are_not_asked_for(papers):
    (paper,) = papers(kit.TOOLS["noisy"], "tools", ["1"])
    assert not paper.questions and len(paper.gaps) == 2


def test_varied_inputs_keep_what_a_function_may_rely_on():
    matrix = np.array([[2.3, -1.7, 0], [-1.7, 8.1, 0.4], [0, 0.4, 3.3]])
    old = matrix, np.array([0.2, 0.7, 0.1]), np.array([2, 0, 1]), np.linspace(1, 9, 7), 1.5, 7.5, 2
    rng = random.Random(0)
    calls = [call for _ in range(800) if (call := varied(Call("f", old), rng))]
    assert len({str(call.args) for call in calls}) > 30
    for symmetric, chances, labels, rising, low, high, size in (call.args for call in calls):
        assert (symmetric == symmetric.T).all() and (np.sign(symmetric) == np.sign(matrix)).all()
        assert chances.sum() == pytest.approx(1) and sorted(labels) == [0, 1, 2]
        assert len(rising) <= 4 and (np.diff(rising) >= 0).all() and low < size == 2 < high
