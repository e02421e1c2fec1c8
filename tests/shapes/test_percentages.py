"""A percentage passes with its sign and without."""

import pytest

from tests.shapes.kit import course, marker, scores

YAML = """
    quiz:
      small: {points: 1, prompt: What percentage of the units is kept}
      signed: {points: 1, prompt: 'Give the accuracy in %, to one decimal place'}
      share: {points: 1, prompt: How likely is a unit to lie below the 80th percentile}
      plain: {points: 1, prompt: 'Give it as a percentage, not as a fraction'}
      what: {points: 1, prompt: 'What % of the units is dropped'}
      either: {points: 1, prompt: 'Give the recall, as a percentage or a fraction'}
"""
KEY = """
    small: {answer: 1%}
    signed: {answer: 75%, tolerance: 0.005}
    share: {answer: 0.8}
    either: {answer: 0.6}
    plain: {answer: 75}
    what: {answer: 80}
"""
ANSWERS = {
    "small": (["1", "'1%'", "'1 %'"], ["'100%'", "100"]),
    "signed": (["75", "'75%'", "'75.4%'"], ["75.6", "'0.75%'"]),
    "share": (["0.8", "'80%'"], ["80", "'0.8%'"]),
    "plain": (["75", "'75%'"], ["0.75"]),
    "what": (["80", "'80%'"], ["0.8"]),
    "either": (["0.6", "'60%'"], ["'6%'"]),
}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(tmp_path_factory.mktemp("quiz"), YAML, None, "", secret={"key.yaml": KEY})
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize("name", ANSWERS)
def test_only_the_right_amount_passes(mark, name):
    right, wrong = ANSWERS[name]
    passing = [answer for answer in right + wrong if scores(mark(f"{name} = {answer}"))[name]]
    assert passing == right
