import ast

import pytest

from autograder.course.model import Course
from autograder.course.result import PartResult, Place
from benchmarks.slip_answers import Answer, known_answers, plant, planted_answers, read_data
from benchmarks.slips import outcome, verdicts
from tests.toy import REPOSITORY

TWO_SLIPS = Answer("f-1", "e", "f", "two slips", "", "", "", (frozenset({2, 3}), frozenset({5})))
LABELS = {
    "f-1": {
        "mistake sign": True,
        "mistake axis": False,
        "mistake half": "slip 2",
        "condition n is 1": "partly",
    }
}


@pytest.mark.parametrize(
    ("lines", "told", "expected"),
    [
        ([], {}, "nothing"),
        ([3, 5], {}, "true"),
        ([2, 3], {}, "partly"),
        ([4], {}, "false"),
        ([], {"diagnosis": "sign"}, "true"),
        ([4], {"diagnosis": "sign"}, "false"),
        ([3, 5], {"diagnosis": "axis"}, "false"),
        ([3, 5], {"diagnosis": "new"}, "unlabelled"),
        ([2], {"diagnosis": "half"}, "true"),
        ([5], {"diagnosis": "half"}, "partly"),
        ([], {"diagnosis": "half"}, "partly"),
        ([], {"condition": "n is 1"}, "partly"),
        ([], {"condition": "n is 2"}, "unlabelled"),
    ],
)
def test_an_answer_is_told_truly_only_if_nothing_is_false_or_unlabelled(lines, told, expected):
    places = [Place(file="work.py", line=line) for line in lines]
    part = PartResult(function="f", score=0, max_score=1, status="wrong", places=places, **told)
    assert outcome(verdicts(TWO_SLIPS, part, LABELS)) == expected


def test_a_slip_that_removes_a_line_moves_the_places_below_it():
    slips = [{"replace": "d", "by": "D", "also": ["e"]}, {"replace": "a\nb", "by": "A"}]
    assert plant("a\nb\nc\nd\ne\n", slips) == ("A\nc\nD\ne\n", ({1}, {3, 4}))


@pytest.mark.parametrize("half", ["tuning", "held_out"])
def test_every_slip_can_be_planted_and_every_verdict_has_its_answer(half):
    answers = list(planted_answers(Course(REPOSITORY), half))
    for answer in answers:
        assert ast.dump(ast.parse(answer.source)) != ast.dump(ast.parse(answer.right))
    assert set(read_data(f"{half}_verdicts")) <= {answer.id for answer in answers}


def test_known_mistakes_become_answers_that_need_no_reference():
    for answer in known_answers(Course(REPOSITORY)):
        module = ast.parse(answer.source)
        assert answer.function in [getattr(node, "name", None) for node in module.body], answer.id
        for node in ast.walk(module):
            names = [getattr(node, field, None) for field in ("id", "module", "name")]
            assert "reference" not in names, answer.id
