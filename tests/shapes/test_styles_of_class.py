"""However a class is written, right code earns everything, and a wrong method costs only itself."""

import textwrap

import pytest

from tests.shapes.kit import HEAD, changed, course, marker, scores
from tests.toy import autograder

RIGHT = """
    import torch
    from torch import nn

    def scale(x, by=2.0):
        ### BEGIN SOLUTION
        return by * x
        ### END SOLUTION

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = nn.Linear(3, 3)

        def act(self, x):
            ### BEGIN SOLUTION
            return torch.tanh(x)
            ### END SOLUTION

        def forward(self, x):
            ### BEGIN SOLUTION
            return scale(self.act(self.layer(x)), by=3.0)
            ### END SOLUTION
"""
HIDDEN = '''
    import torch

    def test_scale(student):
        """It scales."""
        x = torch.randn(3)
        assert_matches(student.scale(x, 4.0), 4 * x)

    def test_act(student):
        """It squashes."""
        x = torch.randn(3)
        assert_matches(student.Net().act(x), torch.tanh(x))

    def test_forward(student, reference):
        """All together."""
        theirs, ours, x = student.Net(), reference.Net(), torch.randn(2, 3)
        set_parameters(theirs, parameters_of(ours))
        assert_matches(theirs(x), ours(x))
'''
YAML = """
    library: torch
    functions: {scale: {points: 1}, Net.act: {points: 2}, Net.forward: {points: 3}}
"""
FULL = {"scale": 1, "Net.act": 2, "Net.forward": 3}
START = "import dataclasses, functools, torch\nfrom torch import nn\n"
SCALE = "def scale(x, by=2.0):\n    return by * x\n"
INIT = "    def __init__(self):\n        super().__init__()\n        self.layer = nn.Linear(3, 3)\n"
ACT = "    def act(self, x):\n        return torch.tanh(x)\n"
LOOSE_ACT = "def act(self, x):\n    return torch.tanh(x)\n"
STUB = "    def act(self, x):\n        raise NotImplementedError\n"
FORWARD = "    def forward(self, x):\n        return scale(self.act(self.layer(x)), by=3.0)\n"
NET = "class Net(nn.Module):\n" + INIT
CLASSES = {
    "a device": NET + "        self.device = torch.device('cpu')\n" + ACT + FORWARD,
    "a function": NET + "        self.squash = lambda x: x\n" + ACT + FORWARD,
    "settings": "@dataclasses.dataclass\nclass Settings:\n    width: int = 3\n"
    + (NET + "        self.settings = Settings()\n" + ACT + FORWARD),
    "a static method": NET + "    @staticmethod\n" + ACT.replace("self, ", "") + FORWARD,
    "a base": "class Base(nn.Module):\n" + ACT + "class Net(Base):\n" + INIT + FORWARD,
    "reopened": NET + ACT + "class Net(Net):\n" + FORWARD,
    "assigned": NET + STUB + FORWARD + LOOSE_ACT + "Net.act = act\n",
    "assigned inside": NET + STUB + ACT.replace("act", "own") + "    act = own\n" + FORWARD,
    "set": NET + STUB + FORWARD + LOOSE_ACT + "setattr(Net, 'act', act)\n",
    "a second name": NET + ACT + "    squash = act\n" + FORWARD.replace(".act", ".squash"),
    "added": "def add_to(kind):\n    return lambda f: setattr(kind, f.__name__, f)\n"
    + (NET + STUB + FORWARD + "@add_to(Net)\n" + LOOSE_ACT),
}
FUNCTIONS = {
    "an option": SCALE.replace("by=2.0", "by=2.0, *, verbose=False"),
    "wrapped": "def logged(f):\n    def call(*args, **kwargs):\n        return f(*args, **kwargs)\n"
    "    return call\n@logged\n" + SCALE,
    "compiled": "@torch.compile\n" + SCALE,
    "by its annotations": "def typed(f):\n    assert f.__annotations__['by'] is float\n"
    "    return f\n@typed\n" + SCALE.replace("by=", "by: float = "),
}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("styles"), YAML, RIGHT, HIDDEN)) as mark:
        yield mark


@pytest.mark.parametrize("style", CLASSES)
def test_a_class(mark, style):
    source = START + SCALE + CLASSES[style]
    assert scores(mark(source)) == FULL
    parts = mark(changed(source, "torch.tanh(x)", "-torch.tanh(x)"))
    assert scores(parts) == FULL | {"Net.act": 0}
    assert parts["Net.forward"].helped_by == ["Net.act"]


@pytest.mark.parametrize("style", FUNCTIONS)
def test_a_function(mark, style):
    source = START + FUNCTIONS[style] + NET + ACT + FORWARD
    assert scores(mark(source)) == FULL
    parts = mark(changed(source, "by * x", "by + x"))
    assert scores(parts) == FULL | {"scale": 0}
    assert parts["Net.forward"].helped_by == ["scale"]


def test_a_stub_in_a_base_is_no_proof_that_a_method_is_unwritten(mark):
    own = NET.replace("nn.Module", "Base") + "        self.act = torch.tanh\n" + FORWARD
    assert scores(mark(START + SCALE + "class Base(nn.Module):\n" + STUB + own)) == FULL


def test_a_stub_that_nothing_replaces_is_missing(mark):
    parts = mark(START + SCALE + NET + STUB + FORWARD + LOOSE_ACT)
    assert parts["Net.act"].status == "missing"


@pytest.fixture(scope="module")
def with_credit(tmp_path_factory):
    root = course(tmp_path_factory.mktemp("credit"), YAML, RIGHT, HIDDEN, slip_cost=40)
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize("style", ["a base", "reopened", "assigned", "added"])
def test_a_slip_is_found_wherever_the_method_stands(with_credit, style):
    source = changed(START + SCALE + CLASSES[style], "torch.tanh(x)", "torch.tanh(-x)")
    part = with_credit(source)["Net.act"]
    assert part.score == 1.2
    assert [place.line for place in part.places] == [source[: source.index("-x")].count("\n") + 1]
    assert [listing.source.strip()[:7] for listing in part.code] == ["def act"]


@pytest.mark.parametrize(
    "files",
    [
        {"ex.py": "def f(x, by):\n    return by / x\nTABLE = {'f': f}\n", "": "TABLE['f']"},
        {"ex.py": "from own import f\n", "own.py": "def f(x, by):\n    return by / x\n", "": "f"},
    ],
)
def test_a_slip_is_found_in_a_helper_that_is_held_by_another_name(with_credit, files):
    files = {**files}
    files["ex.py"] += SCALE.replace("by * x", f"{files.pop('')}(x, by)")
    part = with_credit(files)["scale"]
    assert (part.score, [place.line for place in part.places]) == (0.6, [2])


def test_verify_names_a_method_that_a_placeholder_passes(tmp_path):
    root = course(
        tmp_path,
        YAML,
        RIGHT,
        changed(
            HIDDEN, 'squashes."""\n    x = torch.randn(3)', 'squashes."""\n    x = torch.zeros(3)'
        ),
        slip_cost=40,
    )
    said = autograder("verify", "--seeds", 1, cwd=root).stdout
    assert "`Net.act` earns 2 of 2 for returning its argument 1" in said
    assert "`Net.forward` earns" not in said


def test_dtypes_devices_and_static_methods_serve_in_checks_and_in_stand_ins(tmp_path):
    right = """
        import torch

        class Linear:
            @staticmethod
            def forward(x, dtype=torch.float32, device="cpu"):
                ### BEGIN SOLUTION
                return (2 * x).to(device, dtype)
                ### END SOLUTION

        def twice(x):
            ### BEGIN SOLUTION
            return Linear.forward(Linear.forward(x, torch.float64))
            ### END SOLUTION
    """
    suite = '''
        import torch

        def test_forward(student, reference):
            """It doubles."""
            given = torch.randn(3), torch.float64, torch.device("cpu")
            assert_matches(student.Linear.forward(*given), reference.Linear.forward(*given))

        def test_twice(student):
            """It doubles twice."""
            assert_matches(student.twice(torch.ones(3)), [4.0] * 3)
    '''
    yaml = "library: torch\nfunctions: {Linear.forward: {points: 1}, twice: {points: 2}}"
    with marker(course(tmp_path, yaml, right, suite)) as mark:
        assert scores(mark(right)) == {"Linear.forward": 1, "twice": 2}
        for device in ("cpu", "cuda"):
            parts = mark(changed(right, "2 * x", "x.cos()").replace('"cpu"', repr(device)))
            assert scores(parts) == {"Linear.forward": 0, "twice": 2}
    assert parts["Linear.forward"].example.arguments["dtype"] == "float64"


def test_a_public_check_may_draw_its_inputs_after_it_has_made_models(tmp_path):
    public = {"test_public.py": HEAD + textwrap.dedent(HIDDEN)}
    done = autograder(
        "verify", "--seeds", 1, cwd=course(tmp_path, YAML, RIGHT, HIDDEN, public=public)
    )
    assert done.returncode == 0, done.stdout


def test_no_edit_steers_round_a_gpu_by_chance(with_credit):
    body = "on_cpu = x.device.type == 'cpu'\n    return by * (x.cuda() if on_cpu else x)"
    part = with_credit(START + SCALE.replace("return by * x", body))["scale"]
    assert part.cause == "no_gpu" and all("cuda" not in slip.edited for slip in part.slips)


def test_help_through_a_given_method_is_recorded_for_its_class(tmp_path):
    right = """
        class Inner:
            def scale(self, x):
                ### BEGIN SOLUTION
                return 2 * x
                ### END SOLUTION

            def forward(self, x):
                return self.scale(x) + 1

        def outer(x):
            ### BEGIN SOLUTION
            return -Inner().forward(x)
            ### END SOLUTION
    """
    hidden = """
        def test_scale(student):
            assert_matches(student.Inner().scale(3.0), 6.0)

        def test_outer(student):
            assert_matches(student.outer(3.0), -7.0)
    """
    yaml = "functions: {Inner.scale: {points: 1}, outer: {points: 1}}"
    with marker(course(tmp_path, yaml, right, hidden)) as mark:
        outer = mark(changed(right, "2 * x", "5 * x"))["outer"]
    assert (outer.score, outer.helped_by) == (1, ["Inner.scale"])


def test_a_gpu_type_at_the_top_of_the_file_is_a_slip_and_is_flagged(with_credit):
    body = SCALE.replace("return by * x", "return by * x.type(kind)")
    part = with_credit(f"{START}\nkind = torch.cuda.DoubleTensor\n{body}")["scale"]
    assert [slip.edited for slip in part.slips] == ["kind = torch.DoubleTensor"]
    assert "GPU" in with_credit.result.flags[0]
