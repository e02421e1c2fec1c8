"""An `in_place` part may change what stays in the worker, and what another part has returned."""

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.toy import Grader

SGD = """
    import torch

    def sgd(params, lr):
        ### BEGIN SOLUTION
        with torch.no_grad():
            for p in params:
                p -= lr * p.grad
        ### END SOLUTION
"""
SGD_YAML = "library: torch\nfunctions: {sgd: {points: 10, in_place: true}}"
SGD_CHECK = """
    import torch

    def test_sgd(student, rng):
        w, g = rng.normal(size=(2, 3, 3))
        net = keep(student, torch.nn.Linear(3, 3, bias=False).double())
        set_parameters(net, [w])
        net.weight.grad = torch.tensor(g)
        student.sgd({}, 0.1)
        assert_matches(fetch(net.weight), w - 0.1 * g)
"""


@pytest.mark.parametrize("params", ["[net.weight]", "(net.weight,)", "net.parameters()"])
def test_parameters_in_the_worker_are_changed_there(tmp_path, params):
    with marker(course(tmp_path, SGD_YAML, SGD, SGD_CHECK.format(params))) as mark:
        assert mark(changed(SGD, "p -= lr * p.grad", "p.sub_(p.grad, alpha=lr)"))["sgd"].score == 10
        assert mark(changed(SGD, "p -=", "p +="))["sgd"].score == 0


def test_an_attribute_in_the_worker_is_changed_there(tmp_path):
    one = changed(SGD, "in params", "in [params]")
    with marker(course(tmp_path, SGD_YAML, one, SGD_CHECK.format("net.weight"))) as mark:
        assert mark(changed(one, "lr * p.grad", "p.grad * lr"))["sgd"].score == 10


def test_an_array_beside_a_handle_is_refused(tmp_path):
    course(tmp_path, SGD_YAML, SGD, SGD_CHECK.format("[net.weight, w]"))
    with Grader(tmp_path) as grader:
        graded = grader.graded(changed(SGD, "-=", "+="), "hw")
    assert graded.result.score is None and "`keep` the whole argument" in graded.faults["ex"]


STATE = """
    import torch

    def start(n):
        ### BEGIN SOLUTION
        return {"sum": torch.zeros(n)}
        ### END SOLUTION

    def add(state, x):
        ### BEGIN SOLUTION
        state["sum"].add_(x)
        ### END SOLUTION
"""
STATE_CHECKS = """
    import torch

    def test_start(student):
        assert_matches(student.start(3)["sum"], np.zeros(3))

    @pytest.mark.marks("add")
    def test_add(student, reference, rng):
        xs = torch.tensor(rng.normal(size=(3, 4))).float()

        def total(side):
            state = side.start(4)
            for x in xs:
                side.add(state, x)
            return state["sum"]

        assert_matches(total(student), total(reference))
"""


def test_a_check_sees_the_change_to_a_result_that_it_passes_back(tmp_path):
    yaml = "library: torch\nfunctions: {start: {points: 1}, add: {points: 1, in_place: true}}"
    with marker(course(tmp_path, yaml, STATE, STATE_CHECKS)) as mark:
        assert scores(mark(changed(STATE, "add_(x)", "sub_(x)"))) == {"start": 1, "add": 0}
        with_more = changed(STATE, '{"sum"', '{"own": lambda: 0, "sum"')
        with_more = changed(with_more, "add_(x)", "add_(x + state['own']())")
        assert scores(mark(with_more)) == {"start": 1, "add": 1}
