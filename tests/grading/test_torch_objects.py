import pytest

from tests.toy import NETS, Grader, make_course, not_passed, parts_of


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader(make_course(tmp_path_factory.mktemp("course"))) as grader:

        def with_change(old="", new=""):
            assert old in NETS
            return grader(NETS.replace(old, new), "torchy")

        yield with_change


def test_a_module_is_built_called_stepped_and_inspected(grade):
    assert grade().score == 6


@pytest.mark.parametrize(
    ("old", "new", "function", "words"),
    [
        ("torch.tanh", "torch.relu", "Net", "<Net>(x: 4×3)"),
        ("self.layer(x))", "self.layer(x.T))", "Net", "return torch.tanh"),
        ("    optimiser.zero_grad()\n", "", "step", "the losses and weights"),
        ("((y - t) ** 2).mean()", "((y - t) ** 2).mean().detach()", "error", "differentiated"),
        ("((y - t) ** 2).mean()", "((y - t) ** 2).sum()", "error", "factor"),
        ("((y - t) ** 2).mean()", "((y.cuda() - t) ** 2).mean()", "error", "no GPU"),
    ],
)
def test_a_slip_costs_its_own_part(grade, old, new, function, words):
    """`step` calls `error`, so there the reference's gradient has to flow back into the model."""
    result = grade(old, new)
    assert not_passed(result).keys() == {function}
    assert words in parts_of(result)[function].message


def test_torchs_global_settings_do_not_reach_the_next_check(grade):
    meddle = "    torch.set_default_dtype(torch.float64)\n    return ((y - t)"
    assert grade("    return ((y - t)", meddle).score == 6
