import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks import as_array, as_results, assert_matches
from autograder.worker.wire import Handle

MATRIX = np.array([[1.0, -2.0, 3.0], [4.0, 0.0, 6.0]])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (MATRIX.tolist(), MATRIX),
        (MATRIX.astype(np.float32), MATRIX),
        (MATRIX.astype(int), MATRIX),
        (MATRIX.astype(complex), MATRIX),
        (MATRIX[None, :, None], MATRIX),
        (list(MATRIX), MATRIX),
        (np.array([[2.5]]), 2.5),
        ((5,), [5]),
        ((MATRIX[0],), MATRIX[:1]),
        ((MATRIX,), (MATRIX,)),
        (-0.0, 0.0),
        (138357544.0, 138357544),
        (3**50, 3**50),
        ([MATRIX, 1], (MATRIX, 1.0)),
        (np.array([1.0, 2.0]), (1.0, 2.0)),
        ({"a": [1]}, {"a": 1.0}),
        ([np.inf, np.nan], np.array([np.inf, np.nan])),
        (np.zeros((0, 3)), np.zeros((0, 3))),
    ],
)
def test_fair_forms_pass(got, expected):
    assert_matches(got, expected)


def test_an_object_in_the_worker_is_no_expected_value():
    with pytest.raises(TypeError, match="cannot be an expected value"):
        assert_matches([Handle(0, "set")], [Handle(0, "set")])


def test_a_mask_widens_no_tolerance():
    with pytest.raises(AssertionError):
        assert_matches([0.0, -1e9], [0.5, -1e9])


@pytest.mark.parametrize(
    ("got", "expected", "kind", "words"),
    [
        (None, MATRIX, "type", "is None"),
        ("1.0", 1.0, "type", "is text"),
        (["1.0"], 1.0, "type", "a list"),
        ([[1.0], [2.0, 3.0]], MATRIX, "type", "a list"),
        (Handle(0, "Yes"), (1, 2, 3), "type", "an object"),
        ((MATRIX,), MATRIX, "type", "a tuple of 1 item, but should be an array"),
        ((2.5,), 2.5, "type", "a tuple of 1 item, but should be a number"),
        (MATRIX + 1j, MATRIX, "type", "complex"),
        (MATRIX.T, MATRIX, "shape", "(3, 2), but should have shape (2, 3)"),
        (MATRIX.ravel(), MATRIX, "shape", "(6,)"),
        (1.0, np.ones(3), "shape", "a single number"),
        (np.ones(3), 1.0, "shape", "should be a single number"),
        (np.ones(3), np.ones((2, 3)), "shape", "(2, 3)"),
        ([], 1.0, "shape", "(0,)"),
        ((1, 2, 3), (1, 2), "shape", "3 items"),
        (abs(MATRIX), MATRIX, "value", "1 of its 6 entries, first at [0, 1]"),
        (np.nan, 1.0, "value", "NaN"),
        (1e300, np.inf, "value", "wrong value"),
        (138357545, 138357544, "value", "wrong value"),
        (float(3**50), 3**50, "value", "wrong value"),
        (np.array([2.0**60]), np.array([2**60 + 1]), "value", "wrong value"),
        ((MATRIX, 2), (MATRIX, 1), "value", "[1] has the wrong value"),
    ],
)
def test_a_failure_names_type_shape_or_value(got, expected, kind, words):
    with pytest.raises(AssertionError) as failure:
        assert_matches(got, expected)
    assert failure.value.found.kind == kind
    assert words in str(failure.value)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, 10**6), st.integers(-1, 12))
def test_rounding_passes_and_a_thousandth_does_not(seed, exponent):
    rng = np.random.default_rng(seed)
    expected = rng.uniform(1, 2, 7) * 10.0**exponent
    assert_matches(expected.astype(np.float32), expected)
    off = expected.copy()
    off[rng.integers(7)] *= 1.001
    with pytest.raises(AssertionError, match="1 of its 7"):
        assert_matches(off, expected)


def test_results_are_brought_into_form_or_refused():
    w, b = as_results([[[1], [2]], [3]], 2)
    assert as_array(w, (2,)).tolist() == [1.0, 2.0]
    assert as_array(b, ()).shape == ()
    for unusable in (None, [1, 2, 3], [np.nan, 1], Handle(0, "Yes")):
        with pytest.raises(AssertionError):
            as_array(unusable, (2,))
    with pytest.raises(AssertionError, match="2 items, but should have 3"):
        as_results((1, 2), 3)


def test_complex_numbers_are_refused_by_name():
    with pytest.raises(TypeError, match="complex numbers cannot be an expected value"):
        assert_matches(np.array([1j]), np.array([1j]))
