"""An `in_place` part may change what stays in the worker, and what another part has returned."""

import copy
import random
from textwrap import dedent, indent

import numpy as np
import pytest

from autograder.worker import wire
from autograder.worker.in_place import Changes, Original, repeat_changes
from tests.shapes.kit import changed, course, marker, scores
from tests.toy import Grader, autograder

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


def test_an_object_that_the_code_returns_may_stand_beside_an_array(tmp_path):
    checks = """
        @pytest.mark.marks("add")
        def test_add(student, rng):
            w, x = rng.normal(size=(2, 3))
            expected = w + x
            student.add({"own": student.start(3), "w": w}, x)
            assert_matches(w, expected)
    """
    right = changed(STATE, 'state["sum"].add_(x)', 'state["w"] += x')
    work = changed(right, '{"sum": torch.zeros(n)}', "object()")
    yaml = "library: torch\nfunctions: {start: {points: 0}, add: {points: 1, in_place: true}}"
    with marker(course(tmp_path, yaml, right, checks)) as mark:
        assert mark(work)["add"].score == 1
        assert mark(changed(work, "+=", "-="))["add"].score == 0


def one_part(root, options, head, body, check):
    """Write a course whose one function, `f`, has this one line."""
    reference = f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    hidden = "import torch\ndef test_f(student, rng):\n" + indent(dedent(check), "    ")
    yaml = f"library: torch\nfunctions: {{f: {{points: 1, {options}}}}}"
    return marker(course(root, yaml, reference, hidden))


def test_a_tensor_that_is_replaced_or_added_stays_a_tensor(tmp_path):
    head = "import torch\ndef f(state, g):"
    body = "state['w'].sub_(state.setdefault('v', torch.zeros_like(g)).add_(g))"
    check = """
        state = {"w": torch.tensor(w := rng.normal(size=3)).clone()}
        for _ in range(2):
            student.f(state, state["w"].mul(0.1))
        assert_matches(state["w"], 0.71 * w)
    """
    anew = "state['v'] = g.add(state.get('v', 0))\n    state['w'] = state['w'].sub(state['v'])"
    with one_part(tmp_path, "in_place: true", head, body, check) as mark:
        assert scores(mark(f"{head}\n    {anew}")) == {"f": 1}
        assert scores(mark(f"{head}\n    {changed(anew, 'g.add', 'g.sub')}")) == {"f": 0}


@pytest.mark.parametrize(
    ("start", "body"),
    [("torch.tensor(x)", "return x.mul(0.5)"), ("x", "return torch.from_numpy(x) / 2")],
)
def test_a_tensor_that_is_passed_back_has_the_type_of_the_first_argument(tmp_path, start, body):
    head = "import torch\ndef f(x):"
    check = f"x = rng.normal(size=3)\nassert_matches(student.f(student.f({start})[1:]), x[1:] / 4)"
    with one_part(tmp_path, "", head, "return x * 0.5", check) as mark:
        assert scores(mark(f"{head}\n    {body}")) == {"f": 1}


@pytest.mark.parametrize("first", ["w -= 1", "X -= 1"])
def test_large_arguments_do_not_count_as_a_result(tmp_path, first):
    head = "def f(w, X):"
    check = """
        w, X = rng.normal(size=3), rng.normal(size=(2000, 1000))
        expected = w + X.mean() - 1
        assert_matches(student.f(w, X), expected)
    """
    with one_part(tmp_path, "in_place: true", head, "return w + X.mean() - 1", check) as mark:
        assert scores(mark(f"{head}\n    {first}\n    return w + X.mean()")) == {"f": 1}


def test_a_call_that_is_made_once_changes_the_arguments_of_each_repeat(tmp_path):
    check = """
        for w in np.ones((2, 3)):
            student.f(w)
            assert_matches(w, [3, 3, 3])
    """
    with one_part(tmp_path, "in_place: true, once: true", "def f(w):", "w *= 3", check) as mark:
        assert scores(mark("def f(w):\n    w += 2 * w")) == {"f": 1}
        assert scores(mark("def f(w):\n    w += w")) == {"f": 0}


@pytest.mark.parametrize("step", ["p -= lr * p.grad", "p.sub_(lr * p.grad)"])
def test_an_update_that_tracks_gradients_is_one_slip(tmp_path, step):
    work = f"import torch\ndef sgd(params, lr):\n    for p in params:\n        {step}"
    check = SGD_CHECK.format("[net.weight]")
    with marker(course(tmp_path, SGD_YAML, SGD, check, slip_cost=40)) as mark:
        part = mark(work + "\n        p.grad.zero_()")["sgd"]
    assert part.score == 6
    assert [slip.edited.strip() for slip in part.slips] == [f"with torch.no_grad(): {step}"]


def test_an_example_says_how_each_handle_in_a_list_was_made(tmp_path):
    head = "def f(params, step):"
    check = """
        w, step = torch.randn(2, 2)
        p = build(student, "torch.nn.Parameter", w)
        student.f([p], step)
        assert_matches(student.f([p], step), w - 2 * step)
    """
    body = "return params[0].data.sub_(step)"
    with one_part(tmp_path, "in_place: true", head, body, check) as mark:
        shown = mark(f"{head} return params[0].data.add_(step)")["f"].example.arguments["params"]
    assert shown.startswith("[torch.nn.Parameter([") and shown.endswith("in other calls]")


def test_a_result_that_a_check_keeps_stays_an_array(tmp_path):
    head = "import torch\ndef f(x):"
    check = """
        y = student.f(x := torch.randn(3))
        assert_matches(fetch(keep(student, y).copy()), 2 * x)
    """
    with one_part(tmp_path, "", head, "return x * 2", check) as mark:
        assert scores(mark(f"{head} return x + x")) == {"f": 1}


HOLDER = """
    class SGD:
        def __init__(self, params):
            ### BEGIN SOLUTION
            self.params = params
            ### END SOLUTION

        def step(self, g):
            ### BEGIN SOLUTION
            self.params[0] -= g
            ### END SOLUTION
"""


@pytest.mark.parametrize(("params", "is_refused"), [("[w]", True), ("keep(side, [w])", False)])
def test_verify_refuses_a_check_that_cannot_see_what_an_object_stores(tmp_path, params, is_refused):
    check = f"""
        def test_step(student, reference, rng):
            "A step moves the weights."
            w, g = rng.normal(size=(2, 3))

            def after(side):
                side.SGD(params := {params}).step(g)
                return fetch(params)

            assert_matches(after(student), after(reference))
    """
    course(tmp_path, "functions: {SGD: {points: 1}}", dedent(HOLDER), check)
    done = autograder("verify", "--seeds", 1, cwd=tmp_path)
    assert ("passes a class that does nothing" in done.stdout) is is_refused
    assert bool(done.returncode) is is_refused, done.stdout


def test_rows_that_a_call_moves_are_still_the_checks_own_rows(tmp_path):
    head, check = (
        "def f(rows):",
        """
        a, b = rng.normal(size=(2, 3)).tolist()
        student.f(rows := [a, b])
        assert_matches(rows, [b, a])
    """,
    )
    with one_part(tmp_path, "in_place: true", head, "rows.reverse()", check) as mark:
        assert scores(mark(f"{head}\n    rows[:] = [[*rows[1]], [*rows[0]]]")) == {"f": 1}
        assert scores(mark(f"{head}\n    rows[0].reverse()")) == {"f": 0}


def test_the_check_sees_a_dict_that_a_call_only_reorders(tmp_path):
    head, body = "def f(cache, key):", "cache[key] = cache.pop(key)"
    check = "student.f(cache := {1: 5, 2: 6}, 1)\nassert_matches([*cache], [2, 1])"
    with one_part(tmp_path, "in_place: true", head, body, check) as mark:
        assert scores(mark(f"{head}\n    cache[key] = cache[key]")) == {"f": 0}


CHANGEABLE = list, dict, np.ndarray


def nested(rng, depth=3):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([rng.random(), np.array([rng.random(), 1.0])])
    items = [nested(rng, depth - 1) for _ in range(rng.randrange(1, 4))]
    return rng.choice([items, tuple(items), dict(enumerate(items))])


def within(value):
    yield value
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from within(item)


def disturb(argument, rng):
    """Change, move, copy and add the things in a nested argument."""
    for part in rng.choices([*within(argument)], k=3):
        if isinstance(part, np.ndarray):
            part += 1
        elif isinstance(part, list):
            rng.shuffle(part)
            part[0] = rng.choice([copy.deepcopy(part[0]), [part[0]], (part[0], 1.0)])
        elif isinstance(part, dict):
            key = rng.choice([*part])
            part[rng.choice([key, 7])] = part.pop(key)


def test_a_change_is_repeated_as_python_would_make_it():
    for seed in range(300):
        own, workers, pythons = ([nested(random.Random(seed))] for _ in range(3))
        held, expected, original = [*within(own)], [*within(pythons)], Original(workers)
        disturb(workers, random.Random(seed))
        disturb(pythons, random.Random(seed))
        if changes := original.changes():
            repeat_changes(own, Changes(*wire.decode(wire.encode(changes, wire.reject))))
        # Each thing that is still in the argument has its contents, and is the very same object.
        places = [
            [[part is old for old in olds] for part in within(top) if isinstance(part, CHANGEABLE)]
            for top, olds in ((own, held), (pythons, expected))
        ]
        assert (repr(own), places[0]) == (repr(pythons), places[1]), seed
