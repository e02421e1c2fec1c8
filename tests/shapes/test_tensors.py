"""A tensor reaches the code as the check made it, or `verify` says that it does not."""

from textwrap import dedent, indent

import pytest

from tests.shapes.kit import changed, course, marker, scores

TANH = """
    import torch

    def forward(x):
        ### BEGIN SOLUTION
        return torch.tanh(x)
        ### END SOLUTION

    def slope(y, scale=1):
        ### BEGIN SOLUTION
        return (1 - y * y) * float(scale)
        ### END SOLUTION
"""
TANH_YAML = "library: torch\nfunctions: {forward: {points: 1}, slope: {points: 1}}"


def tanh_course(root, reference, check, mark=""):
    hidden = "import torch\ndef test_forward(student):\n"
    hidden += "    assert_matches(student.forward(x := torch.randn(3)), x.tanh())\n"
    hidden += f"{mark}\ndef test_slope(student, reference):\n    x = torch.randn(2, 3)\n"
    return marker(course(root, TANH_YAML, reference, hidden + indent(dedent(check), "    ")))


@pytest.mark.parametrize("side", ["student", "reference"])
@pytest.mark.parametrize("then", ["", " * 0.5", ".reshape(3, 2).T.copy()", ".mean(0)"])
def test_a_result_is_a_tensor_for_the_next_part(tmp_path, side, then):
    check = f"y = {side}.forward(x){then}\nassert_matches(student.slope(y), reference.slope(y))"
    with tanh_course(tmp_path, TANH, check, "@pytest.mark.marks('slope')") as mark:
        assert mark(changed(TANH, "y * y", "y.pow(2)"))["slope"].score == 1
        assert mark(changed(TANH, "y * y", "y.pow(3)"))["slope"].score == 0


def test_the_references_result_is_a_tensor_beside_another(tmp_path):
    check = """
        y = reference.forward(x)
        assert_matches(student.slope(y, torch.tensor(2)), 2 - 2 * y * y)
    """
    with tanh_course(tmp_path, TANH, check) as mark:
        assert scores(mark(changed(TANH, "y * y", "y.pow(2)"))) == {"forward": 1, "slope": 1}


def test_a_part_that_is_given_no_tensor_gets_an_array_on_both_sides(tmp_path):
    for_arrays = changed(TANH, "y * y", "y.astype(float) ** 2")
    check = "y = reference.forward(x)\nassert_matches(student.slope(y), reference.slope(y))"
    with tanh_course(tmp_path, for_arrays, check) as mark:
        assert scores(mark(changed(TANH, "y * y", "y * y.copy()"))) == {"forward": 1, "slope": 1}


def test_a_check_computes_with_a_result_as_with_any_array(tmp_path):
    check = """
        y = student.slope(x)
        assert round(y.sum() - y.mean(1).sum() * 3) == 0 and repr(y).startswith("array([[")
        assert_matches(y, 1 - x * x)
    """
    with tanh_course(tmp_path, TANH, check) as mark:
        assert mark(changed(TANH, "y * y", "y**2"))["slope"].score == 1
