"""The engine gives the marks that release 0.1.0 gave, but for the changes that are listed here."""

import json

import pytest

from tests.safety_net.cases import CLASSES, RECORDED, marks_of
from tests.toy import command

# An answer under the main guard is now marked. This one is wrong.
CHANGED = {"forms": {"near, main": "0; double 0 wrong -"}}


@pytest.mark.parametrize("name", CLASSES)
def test_scores_statuses_and_diagnoses_are_as_recorded(name, tmp_path):
    recorded = json.loads(RECORDED.read_text())[name]
    marks = marks_of(name, command(), tmp_path)  # these include the cases that were added since
    assert {case: marks.get(case) for case in recorded} == recorded | CHANGED.get(name, {})
