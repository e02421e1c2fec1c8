"""A class whose method takes no argument, and works on what the object was made from."""

import pytest

from tests.shapes.kit import changed, course, marker

RIGHT = """
    import numpy as np

    def pulled(w):
        ### BEGIN SOLUTION
        return w - 1
        ### END SOLUTION

    class Momentum:
        def __init__(self, w, pull):
            self.w, self.speed, self.pull = w.copy(), np.zeros_like(w), pull

        def step(self):
            ### BEGIN SOLUTION
            slope = pulled(self.w) if self.pull else self.w
            self.speed = 0.9 * self.speed + slope
            self.w = self.w - 0.1 * self.speed
            ### END SOLUTION
"""
YAML = "functions: {pulled: {points: 1}, Momentum.step: {points: 1}}"
CHECKS = """
    def test_pulled(student, rng):
        w = rng.normal(size=5)
        assert_matches(student.pulled(w), w - 1)

    @pytest.mark.parametrize("pull", [False, True])
    def test_step(student, reference, rng, pull):
        w = rng.normal(size=5)
        ours, theirs = reference.Momentum(w, pull), student.Momentum(w, pull)
        for _ in range(3):
            ours.step(), theirs.step()
        assert_matches(fetch(theirs.w), fetch(ours.w), label="`w`")
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("momentum"), YAML, RIGHT, CHECKS)) as mark:
        yield mark


def test_a_step_gets_an_example_and_the_text_of_its_error(mark):
    part = mark(changed(RIGHT, "+ slope", "- slope"))["Momentum.step"]
    assert part.example.got != part.example.expected
    part = mark(changed(RIGHT, "0.1 * self.speed", "0.1 * self.sped"))["Momentum.step"]
    assert "has no attribute 'sped'" in part.message


def test_inputs_that_are_the_same_on_every_seed_are_no_example(tmp_path):
    checks = CHECKS.replace("rng.normal(size=5)", "np.arange(5.0) / 7")
    with marker(course(tmp_path, YAML, RIGHT, checks)) as mark:
        assert mark(changed(RIGHT, "+ slope", "- slope"))["Momentum.step"].example is None


@pytest.mark.parametrize(
    ("right", "wrong"), [("self.w = self.w -", "self.w == self.w -"), ("return w", "w = w")]
)
def test_a_comparison_for_an_assignment_and_a_raise_for_a_return_are_slips(mark, right, wrong):
    work = changed(RIGHT, right, wrong).replace("w = w - 1", "w = w - 1\n    raise w")
    assert [len(part.slips) for part in mark(work).values() if part.status != "passed"] == [1]


def test_a_helper_is_not_blamed_for_a_check_that_never_calls_it(mark):
    work = changed(changed(RIGHT, "w - 1", "w + 1"), "pulled(self.w) if", "pulled(self.w) - 2 if")
    part = mark(changed(work, "else self.w", "else -self.w"))["Momentum.step"]
    assert part.score == 0.5 and part.notes == []


def test_a_fixed_argument_of_a_method_is_no_example(tmp_path):
    right = RIGHT.replace("def step(self)", "def step(self, labels)")
    checks = CHECKS.replace("step()", "step([2, 0, 1, 1])")
    with marker(course(tmp_path, YAML, right, checks)) as mark:
        part = mark(changed(right, "+ slope", "- slope"))["Momentum.step"]
    assert part.status == "wrong" and part.example is None


def test_a_reading_that_lacks_a_name_does_not_hide_the_real_error(mark):
    work = changed(RIGHT, "self.w, self.speed,", "Later(); self.w, self.speed,")
    work = changed(work, "0.1 * self.speed", "0.1 * self.sped") + "\nclass Later:\n    pass\n"
    work = "from __future__ import annotations" + changed(work, "tum:", "tum:\n    extra: Later")
    assert "AttributeError" in mark(work)["Momentum.step"].message


def test_with_no_example_a_missing_attribute_is_named_only_if_the_code_spells_it(tmp_path):
    checks = CHECKS.replace("rng.normal(size=5)", "np.arange(5.0) / 7")
    with marker(course(tmp_path, YAML, RIGHT, checks)) as mark:
        part = mark(changed(RIGHT, "0.1 * self.speed", "0.1 * self.sped"))["Momentum.step"]
        assert "`AttributeError` for `sped`" in part.message
        mark(changed(RIGHT, "0.1 * self.speed", "getattr(self, f'w{int(self.w[1] * 1e6)}')"))
        assert "AttributeError" in mark.page and "142857" not in mark.page
