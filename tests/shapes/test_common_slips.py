"""Slips that are common in optimisers and recurrent networks, and edits that must not be shown."""

import pytest

from tests.shapes.kit import changed, course, marker
from tests.toy import Grader

GATES = "abcdefgh"
SUMS = "\n            ".join(f"{gate} += step['{gate}']" for gate in GATES)
RIGHT = f"""
    import math
    import numpy as np

    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    def cell(x):
        ### BEGIN SOLUTION
        return sigmoid(x) * sigmoid(x / 2) * np.tanh(2 * x)
        ### END SOLUTION

    def moments(w):
        ### BEGIN SOLUTION
        v = {{"w": np.zeros_like(w), "b": w[0] + 1}}
        s = {{"w": w * 0, "b": w[0] + 1}}
        ### END SOLUTION
        return v, s

    def momentum(v, g, beta):
        ### BEGIN SOLUTION
        return beta * v + (1 - beta) * g
        ### END SOLUTION

    def bias_step(d):
        ### BEGIN SOLUTION
        return {{"b": np.sum(d, axis=1, keepdims=True)}}
        ### END SOLUTION

    def through_time(ds):
        ### BEGIN SOLUTION
        b = np.zeros((ds.shape[1], 1))
        for t in reversed(range(len(ds))):
            b *= 0.5
            b += bias_step(ds[t])["b"]
        return b
        ### END SOLUTION

    def totals(steps):
        ### BEGIN SOLUTION
        {" = ".join(GATES)} = last = 0
        for step in steps:
            {SUMS}
            change = step["a"] - last
            last = step["a"]
        return [{", ".join(GATES)}, change]
        ### END SOLUTION

    def batches(x, size):
        found = []
        count = math.floor(len(x) / size)
        for k in range(count):
            found.append(x[k * size : (k + 1) * size].sum())
        if len(x) % size:
            ### BEGIN SOLUTION
            rest = x[count * size :].sum() / size
            ### END SOLUTION
            found.append(rest)
        return found
"""
ARGUMENTS = {
    "cell": "rng.normal(size=5)",
    "moments": "rng.normal(size=(2, 3))",
    "momentum": "*rng.normal(size=(2, 5)), 0.9",
    "bias_step": "rng.normal(size=(3, 2))",
    "through_time": "rng.normal(size=(4, 3, 2))",
    "totals": f"[dict(zip({GATES!r}, row)) for row in rng.normal(size=(3, 8)).tolist()]",
    "batches": "rng.normal(size=2), 3",
}
CHECK = """
    def test_{0}(student, reference, rng):
        arguments = [{1}]
        assert_matches(student.{0}(*arguments), reference.{0}(*arguments))
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    yaml = "functions:" + "".join(f"\n  {name}: {{points: 10}}" for name in ARGUMENTS)
    checks = "".join(CHECK.format(*pair) for pair in ARGUMENTS.items())
    with marker(course(tmp_path_factory.mktemp("c"), yaml, RIGHT, checks, slip_cost=40)) as mark:
        yield mark


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("cell", "np.tanh(2 * x)", "sigmoid(2 * x)"),
        ("cell", "sigmoid(x / 2)", "np.tanh(x / 2)"),
        ("moments", "np.zeros_like(w)", "np.empty_like(w)"),
        ("momentum", "(1 - beta)", "1"),
        ("through_time", "reversed(range(len(ds)))", "range(len(ds))"),
    ],
)
def test_the_slip_is_found(mark, name, right, wrong):
    part = mark(changed(RIGHT, right, wrong))[name]
    assert part.score == 6 and right in part.slips[0].edited


def test_an_end_of_a_slice_that_does_not_belong_is_one_slip(mark):
    part = mark(changed(RIGHT, "np.sum(d, axis", "np.sum(d[:, :-1], axis"))["bias_step"]
    assert part.score == 6 and "d[:, :]" in part.slips[0].edited


def test_eight_sums_that_are_overwritten_are_one_slip(mark):
    part = mark(RIGHT.replace("+= step", "= step"))["totals"]
    assert (part.score, len(part.slips)) == (6, 8)


def test_an_error_on_parallel_lines_is_one_slip_though_only_the_first_runs(mark):
    part = mark(RIGHT.replace("+= step[", "+= 1 ^ step["))["totals"]
    assert (part.score, len(part.slips)) == (6, 8)


def test_an_example_shows_the_keys_where_those_differ(mark):
    example = mark(changed(RIGHT, '{"b": np.sum(d', '{"bias": np.sum(d'))["bias_step"].example
    assert (example.label, example.got, example.expected) == (
        "the keys of the result",
        "['bias']",
        "['b']",
    )


def test_a_shape_that_a_helpers_own_checks_accept_is_found_in_that_helper(mark):
    parts = mark(changed(RIGHT, ", keepdims=True", ""))
    part = parts["through_time"]
    assert (parts["bias_step"].score, part.score) == (10, 6)
    assert all("np.sum(d, axis=1" in slip.edited for slip in part.slips) and part.slips


def test_a_helper_of_the_right_shape_is_not_blamed_for_its_callers(mark):
    work = changed(RIGHT, "np.zeros((ds.shape[1], 1))", "np.zeros(ds.shape[1])")
    slips = mark(work)["through_time"].slips
    assert slips and not any("np.sum(d" in slip.edited for slip in slips)


def test_one_result_does_not_stand_for_another_that_is_unwritten(mark):
    part = mark(changed(RIGHT, '{"w": w * 0, "b": w[0] + 1}', "None"))["moments"]
    assert (part.score, part.slips) == (0, [])


def test_the_starters_own_formula_is_not_blamed(mark):
    slips = mark(changed(RIGHT, ".sum() / size", ".sum()"))["batches"].slips
    assert [slip.edited.split()[0] for slip in slips] == ["rest"]


@pytest.mark.parametrize(
    ("start", "score"), [("np.empty(10**6)[:6].reshape(2, 3)", 6), ("Buffer().new((2, 3)) * 0", 10)]
)
def test_an_empty_array_is_not_zero_by_luck(mark, start, score):
    work = changed(RIGHT, "np.zeros_like(w)", start) + "class Buffer:\n    new = np.empty\n"
    assert mark(work)["moments"].score == score


def test_an_empty_tensor_is_not_zero_by_luck(tmp_path):
    right = """
        import torch

        def shifted(x):
            ### BEGIN SOLUTION
            return x + torch.zeros(10**7)[:3]
            ### END SOLUTION
    """
    yaml = "library: torch\nfunctions: {shifted: {points: 10}}"
    checks = CHECK.format("shifted", "torch.tensor(20 + rng.random(3))")
    with marker(course(tmp_path, yaml, right, f"\n    import torch\n{checks}")) as mark:
        for empty in ("torch.empty", "torch.FloatTensor", "x.new_empty"):
            part = mark(changed(right, "torch.zeros", empty))["shifted"]
            assert part.score == 0 and "overflow" not in part.message
        assert mark(changed(right, "zeros(10**7)", "empty(5).zero_()"))["shifted"].score == 10


def test_a_reference_that_reads_an_empty_tensor_is_a_fault(tmp_path):
    right = """
        import torch

        def scaled(x):
            ### BEGIN SOLUTION
            return x * torch.empty(10**7)[:3]
            ### END SOLUTION
    """
    checks = "\n    import torch\n" + CHECK.format("scaled", "torch.tensor(rng.random(3))")
    course(tmp_path, "library: torch\nfunctions: {scaled: {points: 10}}", right, checks)
    with Grader(tmp_path) as grader:
        assert grader(changed(right, "x *", "x.cos() *"), "hw").score is None


@pytest.mark.parametrize(
    ("body", "edits"),
    [
        ("v['a'] = 0.9 * v['a'] - g; w += v['a']", ["v['a'][...] = 0.9"]),
        ("v['a'] = 0.9 * v['a'] - g\n    w = w + v['a']", ["v['a'][...] = 0.9", "w[...] = w"]),
        (
            "g = -g\n    v['a'] = 0.9 * v['a'] + g\n    w = w + v['a']",
            ["v['a'][...] = 0.9", "w[...] = w"],
        ),
        ("u = v['a']\n    u = 0.9 * u - g\n    w = w + u", ["u[...] = 0.9", "w[...] = w"]),
        ("new = 0.9 * v['a'] - g\n    v['a'], w = new, w + new", ["v['a'][...], w[...] = new"]),
    ],
)
def test_a_new_array_in_place_of_a_change_is_one_slip(tmp_path, body, edits):
    right = "v['a'] *= 0.9; v['a'] -= g; w += v['a']"
    head = "def step(w, v, g):\n    "
    reference = f"{head}### BEGIN SOLUTION\n    {right}\n    ### END SOLUTION"
    hidden = """
        def test_step(student, rng):
            w, v, g = rng.normal(size=(3, 9))
            expected = w + 0.9 * v - g, 0.9 * v - g
            student.step(w, {"a": v}, g)
            assert_matches((w, v), expected)
    """
    yaml = "functions: {step: {points: 10, in_place: true}}"
    with marker(course(tmp_path, yaml, reference, hidden, slip_cost=40)) as mark:
        part = mark(head + body)["step"]
    assert part.score == 6
    assert all(edit in slip.edited for edit, slip in zip(edits, part.slips, strict=True))


STEP_OF_A_LIST = """
    def test_step(student, rng):
        w, g = rng.normal(size=(2, 3, 9))
        expected, ws = list(w - 0.1 * g), list(w)
        student.step(ws, list(g))
        assert_matches(ws, expected, label="`ws` after the step")
"""


def test_a_step_that_changes_nothing_is_a_slip_only_if_the_work_is_there(tmp_path):
    head = "def step(ws, gs):\n    for w, g in zip(ws, gs):\n        "
    reference = f"{head}### BEGIN SOLUTION\n        w -= 0.1 * g\n        ### END SOLUTION"
    yaml = "functions: {step: {points: 10, in_place: true}}"
    with marker(course(tmp_path, yaml, reference, STEP_OF_A_LIST, slip_cost=40)) as mark:
        part = mark(head + "w = w - 0.1 * g")["step"]
        assert part.score == 6 and "w[...] = w - 0.1" in part.slips[0].edited
        for placeholder in ("w = w", "w = g", "w = 0 * w"):
            assert mark(head + placeholder)["step"].score == 0


def test_a_new_list_in_place_of_a_change_is_named(tmp_path):
    head, new = "def step(ws, gs):\n    ", "[w - 0.1 * g for w, g in zip(ws, gs)]"
    reference = f"{head}### BEGIN SOLUTION\n    ws[:] = {new}\n    ### END SOLUTION"
    yaml = "functions: {step: {points: 10, in_place: true}}"
    with marker(course(tmp_path, yaml, reference, STEP_OF_A_LIST, slip_cost=40)) as mark:
        part = mark(f"{head}ws = {new}")["step"]
        assert part.score == 6 and part.slips[0].edited.strip() == f"ws[:] = {new}"
        part = mark(f"{head}return {new}")["step"]
        assert part.message == "`ws` after the step is still what was passed as `ws`."
        assert "still" not in mark(f"{head}ws[0] -= 0.1 * gs[0]")["step"].message


def test_no_edit_is_shown_that_adds_an_axis_to_a_result_that_was_right(tmp_path):
    right = "def flat(x, end):\n    return x.reshape(len(x), -1, *x.shape[end + 1 :])\n"
    wrong = """
        import math

        def flat(x, end):
            shape = [*x.shape[:1], -1]
            shape[1] = math.prod(x.shape[1 : end + 1])
            return x.reshape(shape)
    """
    checks = """
        @pytest.mark.parametrize("end", [2, 3])
        def test_flat(student, reference, rng, end):
            x = rng.normal(size=(2, 3, 4, 5))
            assert_matches(student.flat(x, end), reference.flat(x, end))
    """
    starter = {"starter.py": "def flat(x, end):\n    raise NotImplementedError\n"}
    root = course(tmp_path, "functions: {flat: {points: 1}}", right, checks, public=starter)
    with marker(root) as mark:
        part = mark(wrong)["flat"]
    # `x.shape[:2]` would pass both checks, and turn the right shape (2, 60) into (2, 60, 1).
    assert part.score == 0.5 and not any("[:2]" in slip.edited for slip in part.slips)
