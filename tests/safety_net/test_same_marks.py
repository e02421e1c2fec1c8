"""The engine gives the marks that release 0.1.0 gave, but for the changes that are listed here.

Of the known mistakes, which `verify` also grades, this takes every twelfth. ALL_CASES=1 takes all.
"""

import json
import re

import pytest

from tests.safety_net.cases import CLASSES, RECORDED, marks_of
from tests.toy import command, sample

CHANGED = {
    # An answer under the main guard is now marked. This one is wrong.
    "forms": {"near, main": "0; double 0 wrong -"},
    # The first check that this fails is now one in which it returns a result.
    "depth": {"convolution-mistake-loops_over_input": "0; conv_forward 0 wrong loops_over_input"},
}


@pytest.mark.parametrize("name", CLASSES)
def test_scores_statuses_and_diagnoses_are_as_recorded(name, tmp_path):
    recorded = json.loads(RECORDED.read_text())[name]
    mistakes = [case for case in recorded if "-mistake-" in case or "-restyled-" in case]
    left_out = {*mistakes} - {*sample(mistakes, 12)}
    marks = marks_of(name, command(), tmp_path, left_out)  # with the cases that were added since
    expected = {c: m for c, m in (recorded | CHANGED.get(name, {})).items() if c not in left_out}
    if name != "forms":
        marks, expected = _without_partial_marks(marks), _without_partial_marks(expected)
    assert {case: marks.get(case) for case in expected} == expected


def _without_partial_marks(lines):
    """The course has since weighted its checks and set `slip_cost`, which moves only those."""
    return {
        case: re.sub(r"^[\d.]+(?=;)| [\d.]+(?= \w+ \S+(;|$))", "", line)
        for case, line in lines.items()
    }
