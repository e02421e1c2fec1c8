import numpy as np
import pytest

from autograder.checks import assert_matches
from autograder.course.model import Course
from autograder.feedback.failure import Failure
from autograder.feedback.patterns import describe
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from tests.toy import make_course


@pytest.fixture
def described(tmp_path):
    exercise = Course(make_course(tmp_path)).exercise("moments")

    def description(*calls):
        failures = []
        for x, got, expected in calls:
            with pytest.raises(AssertionError) as failure:
                assert_matches(np.array(got), np.array(expected))
            call = wire.encode(protocol.Call("centre", (np.array(x),)), as_argument)
            failures.append(Failure("wrong", "value", protocol.CALL + call, mismatch=failure.value))
        return describe(exercise, failures, passes_some=True)

    return description


def test_overflow_is_named_only_for_large_inputs_with_the_rest_right(described):
    assert "overflows" in described(([1.0, 900.0], [0.5, np.nan], [0.5, 1.0]))
    assert described(([1.0, 2.0], [0.5, np.nan], [0.5, 1.0])) is None
    assert described(([1.0, 900.0], [0.7, np.nan], [0.5, 1.0])) is None


def test_a_factor_near_one_is_given_in_per_cent(described):
    assert "0.2% too large" in described(([1.0], [1.002, 2.004], [1.0, 2.0]))


def test_one_number_is_no_evidence_of_a_factor(described):
    assert described(([1.0], 6.0, 3.0)) is None
    assert "twice" in described(([1.0], 6.0, 3.0), ([2.0], 10.0, 5.0))
    assert described(([1.0], 6.0, 3.0), ([2.0], 11.0, 5.0)) is None
    assert described(([1.0], 1.5467, 1.0), ([2.0], 2 * 1.5503, 2.0)) is None
    assert "1.547 times" in described(([1.0], 1.5467, 1.0), ([2.0], 2 * 1.5467, 2.0))


def test_the_wrong_ones_of_several_results_are_named(tmp_path):
    exercise = Course(make_course(tmp_path)).exercise("moments")
    with pytest.raises(AssertionError) as failure:
        assert_matches((5.0, 2.0, 9.0), (1.0, 2.0, 3.0))
    said = describe(exercise, [Failure("wrong", "value", b"", mismatch=failure.value)], False)
    assert said.startswith("Only items [0] and [2] of the result are wrong.")


def test_a_few_wrong_entries_of_one_sign_may_be_luck(described):
    x = [-1.0, -2.0, -3.0, 1.0, 2.0, 3.0, 4.0]
    call = x, [9.0, 7.0, 4.0, *x[3:]], x
    assert described(call) is None
    assert "only where `x` is negative" in described(call, call)


def test_an_array_of_indices_is_not_blamed_for_its_zeros(described):
    wrong_first = [9.0, 2.0, 3.0], [1.0, 2.0, 3.0]
    assert "where `x` is zero" in described(([0.0, 4.0, 7.0], *wrong_first))
    assert described(([0, 4, 7], *wrong_first)) is None
