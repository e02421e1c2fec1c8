"""A value that is drawn after a seed is the one that Python draws."""

import random

import pytest

from tests.submission.kit import call, load, notebook

OPENING = [
    "import random, sys, torch\nimport numpy as np\nfrom numpy.random import rand",
    "from torch import nn",
    "def set_seed(n):\n    random.seed(n), np.random.seed(n), torch.manual_seed(n)",
    "def noise():\n    return random.random() + np.random.rand()",
    "class Die:\n    def roll(self):\n        return np.random.randint(1000)",
    "class Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
    "        self.a = nn.Linear(1, 1)",
    "die = Die()\npick = lambda: random.random()\nA = B = 0",
    "set_seed(1)",
]
DRAWS = [
    "random.random()",
    "np.random.rand()",
    "rand()",
    "torch.rand(1).item()",
    "noise()",
    "pick()",
    "die.roll()",
    "Net().a.bias.item()",
    "np.random.default_rng(1).random()",
]
STEPS = [
    "random.seed({i})",
    "np.random.seed({i})",
    "torch.manual_seed({i})",
    "set_seed({i})",
    "if A > 0.5:\n    np.random.seed({i})",
    "A = {draw}",
    "B += {draw}",
    "unused = {draw}",
    "print({draw})",
    "for _ in range({i}):\n    {draw}",
]


@pytest.mark.parametrize("seed", range(3))
def test_an_answer_has_the_draws_that_python_gives_it(seed, assignment, capsys):
    rng = random.Random(seed)
    for _ in range(40):
        steps = [*rng.choices(STEPS, k=rng.randrange(8)), "q_ratio = C = A, B, {draw}"]
        cells = OPENING + [s.format(i=rng.randrange(2, 9), draw=rng.choice(DRAWS)) for s in steps]
        cells.append("def double(x):\n    return C")
        exec("\n".join(cells), scope := {})
        readings = load(notebook(*cells), assignment).exercises["twice"].readings
        (only,) = readings["q_ratio"]
        assert call(only.program, "q_ratio")[0] == scope["C"], "\n".join(cells)
        assert scope["C"] in [call(r.program, "double", 1)[0] for r in readings["double"]]


def answer(files, assignment):
    (only,) = load(files, assignment).exercises["twice"].readings["q_ratio"]
    return call(only.program, "q_ratio")


@pytest.mark.parametrize(
    ("importing", "prefix"),
    [("import tools", "tools."), ("from tools import fix, data", ""), ("from tools import *", "")],
)
def test_another_file_may_seed_and_draw(assignment, importing, prefix):
    tools = "import random\ndef fix():\n    random.seed(7)\ndef data():\n    return random.random()"
    work = f"{importing}\n{prefix}fix()\n{prefix}data()\nq_ratio = {prefix}data()"
    expected = random.Random(7)
    expected.random()
    assert answer({"core.py": work, "tools.py": tools}, assignment)[0] == expected.random()


@pytest.mark.parametrize(
    "scratch",
    [
        "sys.trace.append(random.random())\nrandom.seed(1)",
        "random.seed(1)\nsys.trace.append(np.random.rand())",
        "random.seed(1)\nif __name__ == '__main__':\n    sys.trace.append(random.random())",
        "sys.trace.append(random.random())",
    ],
    ids=["before the seed", "another generator", "set aside", "no seed"],
)
def test_a_draw_that_cannot_matter_is_not_run(assignment, scratch):
    work = f"import random, sys\nimport numpy as np\n{scratch}\nq_ratio = random.random() < 2"
    assert answer(work, assignment) == (True, False)


def test_thousands_of_draws_are_followed(assignment):
    work = "import random\nrandom.seed(1)\n" + "random.random()\n" * 3000
    expected = random.Random(1)
    *_, last = (expected.random() for _ in range(3001))
    assert answer(work + "q_ratio = random.random()", assignment)[0] == last


@pytest.mark.parametrize("draw", ["Linear(1, 1).bias.item()", "th.ones(999).multinomial(1).item()"])
def test_a_draw_that_does_not_show_gets_its_seed(assignment, draw):
    work = f"import torch as th\nfrom torch.nn import Linear\nth.manual_seed(4)\nq_ratio = {draw}"
    exec(work, scope := {})
    assert answer(work, assignment)[0] == scope["q_ratio"]
