import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.result import Picture
from autograder.feedback.reports.picture import picture_svg
from autograder.feedback.reports.wording import entries_off
from tests.reports.records import curve


def points_of(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([^ ]+) (-?[\d.]+)", path.get("d"))]


def lines(picture):
    """The expected curve and the student's, without their samples in the legend."""
    svg = ElementTree.fromstring(picture_svg(picture))
    paths = svg.find("path[@stroke-width='6']"), svg.find("path[@stroke-dasharray]")
    return [points_of(path)[:-1] for path in paths]


def matrix(off, shape=(2, 3)):
    got = [5, 0, None, 1, 1, 1]
    return Picture(shape=shape, got=got, expected=[1] * 6, off=[at in off for at in range(6)])


def test_curves_run_left_to_right_with_larger_values_higher():
    values = {"x": [2, -2, 0, 1, -1], "expected": [2, -2, 0, 1, -1], "got": [-2, 2, 0, -1, 1]}
    expected, yours = lines(curve(**values))
    assert [x for x, _ in expected] == sorted(x for x, _ in yours)
    assert [y for _, y in yours] == sorted(y for _, y in expected) == [y for _, y in expected][::-1]
    assert len({y for _, y in yours}) == 5


def test_a_huge_value_does_not_flatten_the_expected_curve():
    picture = curve(got=[-1, 0, 0, 0, 1e300])
    expected, yours = lines(picture)
    assert expected[0][1] - expected[-1][1] > 100
    assert len(yours) == 4 and "off the scale" in picture_svg(picture)


def test_a_nan_breaks_the_line_and_is_explained():
    svg = picture_svg(curve(got=[-1, 0, None, 0, 1]))
    assert ElementTree.fromstring(svg).find("path[@stroke-dasharray]").get("d").count("L") == 2
    assert "NaN" in svg


def test_a_grid_says_which_entries_are_off_and_which_way():
    svg = picture_svg(matrix({0, 2}))
    assert "too high" in svg and "NaN" in svg and "too low" not in svg
    assert "too low" in picture_svg(matrix({1}))
    assert entries_off(matrix({3})).endswith("1 of 6 entries is off: [1, 0].")
    assert entries_off(matrix({4}).model_copy(update={"axes": [2, 1, 3]})).endswith("[1, 0, 1].")


@pytest.mark.parametrize("picture", [matrix(range(6)), matrix(()), matrix({0}, shape=(2, 2))])
def test_nothing_is_drawn_where_it_would_explain_nothing(picture):
    assert picture_svg(picture) == ""


@st.composite
def pictures(draw):
    size = draw(st.integers(1, 6))
    numbers = st.floats() | st.sampled_from([0.0, 1.0, 1.7e308, -1.7e308, 5e-324])

    def several(values):
        return st.lists(values, min_size=size, max_size=size)

    return Picture(
        shape=draw(st.sampled_from([[size], [1, size], [size, 1]])),
        got=draw(several(st.none() | numbers)),
        expected=draw(several(st.none() | numbers)),
        off=draw(several(st.booleans())),
        x=draw(several(numbers) | st.none()),
        x_label="<w>",
    )


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(pictures())
def test_any_numbers_stay_inside_a_well_formed_picture(picture):
    if svg := picture_svg(picture):
        root = ElementTree.fromstring(svg)
        _, _, width, height = map(float, root.get("viewBox").split())
        for path in root.iter("path"):
            assert not re.search("nan|inf", path.get("d"))
            assert all(0 <= x <= width and 0 <= y <= height for x, y in points_of(path))
