import subprocess
import sys
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.worker import wire
from autograder.worker.arguments import as_argument
from tests.toy import REPOSITORY


def across(value):
    return wire.decode(wire.encode(value, as_argument))


leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
some_arrays = arrays.arrays(
    st.sampled_from(["?", "i1", "u4", "i8", "f2", "f4", "f8"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
values = st.recursive(
    leaves | some_arrays,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(values)
def test_plain_data_crosses_unchanged(value):
    assert repr(across(value)) == repr(value)


@pytest.mark.parametrize(
    ("value", "arrives_as"),
    [
        (np.float32(0.5), 0.5),
        (np.int8(3), 3),
        (np.True_, True),
        (Fraction(10**30, 1), 10**30),
        (Fraction(1, 4), 0.25),
        (Decimal("2.5"), 2.5),
        (range(2), [0, 1]),
        (bytearray(b"ab"), b"ab"),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (np.array([10**30], dtype=object), [10**30]),
        (np.array([1.5], dtype=">f8"), np.array([1.5])),
        (np.array([1.5], dtype=np.longdouble), np.array([1.5])),
        (np.arange(6).reshape(2, 3).T, np.array([[0, 3], [1, 4], [2, 5]])),
    ],
)
def test_other_forms_of_numbers_become_plain(value, arrives_as):
    assert repr(across(value)) == repr(arrives_as)


@pytest.mark.parametrize(
    "make",
    [
        lambda count: [0] * count,
        lambda count: dict.fromkeys(range(count // 2)),
        lambda count: [np.zeros((1, 1, 1), bool)] * count,
        lambda count: np.zeros((count, 0)),
    ],
    ids=["numbers", "keys", "arrays", "an empty array"],
)
def test_a_value_crosses_up_to_the_limit_and_is_then_too_large(make):
    value = make(wire.MAX_ITEMS)
    assert len(across(value)) == len(value)
    with pytest.raises(wire.TooLarge):
        across(make(wire.MAX_ITEMS + 2))


def test_fuzzed_replies_never_crash_or_stall_the_judge():
    done = subprocess.run(
        [sys.executable, "-m", "tests.sandbox.fuzz_replies"], cwd=REPOSITORY, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    accepted, refused = map(int, done.stdout.split())
    assert accepted > 500 and refused > 500
