"""Every right answer works, and scratch work is not run."""

import dataclasses

import pytest

from autograder.course.errors import UserError
from autograder.submission.loader import load_cells, load_module
from tests.submission.kit import (
    DOUBLE,
    EXPERIMENT,
    NET_STARTER,
    QUADRUPLE,
    RIGHT,
    STARTER,
    WRONG,
    Run,
    assert_doubles,
    load,
    notebook,
)  # fmt: skip

RAN = "__import__('sys').trace.append(1)"
BY_K = "def double(x):\n    return K * x\n"
BY_TABLE = "def double(x):\n    return T['k'] * x\n"
BY_HELPER = "def double(x):\n    return helper(x)\n"
HELPER = "def helper(x):\n    return 2 * x\n"
CHECK = "check('twice')"

STYLES = {
    "lambda": ["double = lambda x: 2 * x"],
    "alias": [HELPER, "double = helper"],
    "alias after a wrong one": [WRONG, HELPER, "double = helper"],
    "pair": [HELPER, "double, other = helper, None"],
    "partial": [WRONG, "import functools, operator", "double = functools.partial(operator.mul, 2)"],
    "factory": [WRONG, "def make(k):\n    return lambda x: k * x", "double = make(2)"],
    "wrapped": [
        "def twice(f):\n    def g(x):\n        return 2 * f(x)\n    return g",
        "def double(x):\n    return x",
        "double = twice(double)",
    ],
    "decorator": ["from functools import cache, nothing", "@cache\n" + DOUBLE],
    "class helper": [
        "from dataclasses import dataclass\nK = 2",
        "@dataclass\nclass C:\n    k: Missing = K\n    def go(self, x):\n        return self.k * x",
        "def double(x):\n    return C().go(x)",
    ],
    "default": ["K = 2", "def double(x, k=K):\n    return k * x", "K = 3"],
    "constant below": [BY_K, "K = 2"],
    "constant corrected": ["K = 1", BY_K, "K = 2"],
    "constant named like a built-in": ["max = 2", "double = lambda x: max * x"],
    "helper named eval": ["def eval(x):\n    return 2 * x", "double = lambda x: eval(x)"],
    "augmented": ["K = 1", "K += 1", BY_K],
    "augmented below": ["K = 1", BY_K, "K *= 2", "print(double(K))"],
    "item": ["T = {}", BY_TABLE, "T['k'] = 2"],
    "update": ["T = {}", "T.update(k=2)", BY_TABLE],
    "view": ["T = {'k': 1}", "view = T", "view['k'] = 2", BY_TABLE],
    "loop": ["T = {}\nn = 3", "for i in range(n):\n    T['k'] = i", BY_TABLE],
    "loop over rows": [
        "R = [[1]]",
        "for row in R:\n    row[0] += 1",
        "double = lambda x: R[0][0] * x",
    ],
    "while": ["K = 0", "while True:\n    K += 1\n    if K == 2:\n        break", BY_K],
    "fill": ["T = {}", "def fill(t):\n    t['k'] = 2", "fill(T)", BY_TABLE],
    "fill passed on": [
        "T = {}\ndef put(t):\n    t['k'] = 2\ndef fill(t):\n    put(t)",
        "fill(T)",
        BY_TABLE,
    ],
    "setup": ["def setup():\n    global K\n    K = 2", BY_K, "setup()"],
    "setup over None": ["K = None", "def setup():\n    global K\n    K = 2", BY_K, "setup()"],
    "registry": [
        "T = {}\ndef register(f):\n    T[f.__name__] = f\n    return f",
        "@register\n" + HELPER,
        "def double(x):\n    return T['helper'](x)",
    ],
    "attribute": ["def double(x):\n    return double.k * x", "double.k = 2"],
    "value read at the call": ["n = 2\ndef make():\n    return n", "K = make()", "n = 7", BY_K],
    "guarded import": [
        "try:\n    from nowhere import helper\nexcept ImportError:\n    helper = lambda x: 2 * x",
        BY_HELPER,
    ],
    "probe": ["try:\n    import nowhere\n    K = 3\nexcept ImportError:\n    K = 2", BY_K],
    "guarded beside a missing one": [
        "try:\n    import nowhere, operator\nexcept ImportError:\n    pass",
        "def double(x):\n    return operator.mul(2, x)",
    ],
    "branches": [
        "n = 1",
        f"if n == 0:\n    K = 0\nelif n == 1:\n    é = 'é'; K = 2; {RAN}\nelif {RAN}:\n    pass",
        BY_K,
    ],
    "under if": [f"if True:\n    def double(x):\n        return 2 * x\n    print(\n{RAN})"],
    "under with": ["import io\nwith io.StringIO('2') as f:\n    K = int(f.read())", BY_K],
    "star": ["from operator import *", "def double(x):\n    return mul(2, x)"],
    "star below": [
        "def add(x):\n    return mul(2, x)",
        "from operator import *",
        "double = lambda x: add(x)",
    ],
    "future": ["from __future__ import annotations", "def double(x: Gone) -> Gone:\n  return 2*x"],
    "moved above its imports": ["@cache\n" + DOUBLE, "from functools import cache"],
    "starter below": [RIGHT, STARTER],
    "deleted import": ["def double(x):\n    return math.floor(2 * x)"],
    "by name": [HELPER, "def double(x):\n    return globals()['helper'](x)"],
    "helper corrected below the check": ["def helper(x):\n    return x", BY_HELPER, CHECK, HELPER],
    "time magic": ["%%time\n" + DOUBLE],
    "line magics": [
        "%matplotlib inline\n!pip install it's (\nx = !ls\nlen?\n%time K = 2\n" + BY_K,
    ],
    "magic in a block": ["if True:\n    !pip install x\n    K = 2", BY_K],
    "colab": ["from google.colab import drive\ndrive.mount('/content/drive')\n" + DOUBLE],
    "writefile": ["%%writefile tools.py\n" + HELPER, "from tools import helper", BY_HELPER],
    "pasted prompts": [">>> def double(x):\n...     return 2 * x"],
}

SCRATCH = {
    "raises": [RIGHT, "1 / 0"],
    "syntax error": [RIGHT, "print 'hello'"],
    "training": [RIGHT, f"x = {RAN}\nwhile True:\n    x = double(x)"],
    "locals": [
        f"k = i = n = e = {RAN}",
        "def double(x):\n    k = sum(i for i in [1, 1])\n    return (lambda n: n * x)(k)",
    ],
    "blocking": [RIGHT, "input()\nplt.show()\nopen('gone.csv')\nimport nowhere"],
    "main": ["K = 2", BY_K, f"if __name__ == '__main__':\n    K = {RAN}"],
    "patch": [
        "import math, random\ndef double(x):\n    return math.floor(2 * x) + 0 * random.random()",
        f"math.floor = {RAN}\nrandom.seed({RAN})",
    ],
    "shared import": ["import nowhere, operator as op", "double = lambda x: op.mul(2, x)"],
    "answer rebound": [RIGHT, "double = double(3)", "double = float(double)"],
    "answer as a variable": [RIGHT, "double = 7", "for quadruple in range(3):\n    pass"],
    "answer imported over": [RIGHT, "from nowhere import double"],
    "answer deleted": [RIGHT, "del double"],
    "helper as a variable": [HELPER, BY_HELPER, f"helper = [{RAN}]", "helper.append(1)"],
    "module as a variable": ["import math as m", "double = lambda x: m.floor(2 * x)", "m = 5"],
    "loop variable": ["K = 2", BY_K, "for K in range(9):\n    print(K)"],
    "trial input": ["K = 2", BY_K, "K = 9\nprint(double(K))"],
    "trial result": ["K = 2", BY_K, "y = double(4)\nK = y + 1"],
    "trial on a table": ["T = {'k': 2}", BY_TABLE, "for i in range(3):\n    T['k'] = double(i)"],
    "endless change": ["K = 2", BY_K, "while True:\n    K += 1"],
    "long change": ["K = 2", BY_K, "for _ in range(10**9):\n    K += 1"],
    "printed table": ["T = {'k': 2}", BY_TABLE, f"print(T, {RAN})\nplt.plot(T)"],
    "memo": [
        "T = {}\ndef helper(x):\n    T[x] = 2 * x\n    return T[x]",
        BY_HELPER,
        f"helper({RAN})",
    ],
    "below the check": ["K = 2", BY_K, CHECK, "K = 3"],
    "experiment": ["K = 2\ndef helper(x):\n    return K * x", BY_HELPER, EXPERIMENT],
    "next exercise's helper": [
        HELPER,
        BY_HELPER,
        CHECK,
        "def helper(a, b):\n    return a\ndef other(x):\n    return helper(x, x)",
    ],
    "one statement, two names": [
        "K = 2",
        "def double(x):\n    return K * x + J",
        CHECK,
        "K, J = 5, 0",
    ],
    "built-in as a variable": ["double = lambda x: sum([x, x])", "sum = 0\nsum += 1"],
    "a later torch helper": [RIGHT, "import torch\ndef double(x):\n    return torch.mul(2, x)"],
    "shell cell": [RIGHT, "%%bash\ndouble=3\necho $double"],
}


@pytest.mark.parametrize("cells", (STYLES | SCRATCH).values(), ids=STYLES | SCRATCH)
def test_notebook(cells, assignment):
    assert_doubles(load(notebook(*cells), assignment))


PLAIN = {k: v for k, v in (STYLES | SCRATCH).items() if not any(c[0] in "%>" for c in v)}


@pytest.mark.parametrize("cells", PLAIN.values(), ids=PLAIN)
def test_the_same_as_one_file(cells, assignment):
    assert_doubles(load("\n".join(cells), assignment))


MODULES = {
    "import": {"s.py": "import h\ndouble = lambda x: h.helper(x)", "h.py": f"{HELPER}y = {RAN}"},
    "from": {"s.py": "from h import helper, y\n" + BY_HELPER, "h.py": f"{HELPER}y = {RAN}"},
    "star": {"s.py": "from h import *\n" + BY_HELPER, "h.py": "from g import *", "g.py": HELPER},
    "library through a star": {
        "s.py": "from h import *\ndouble = lambda x: mul(2, x)",
        "h.py": "from operator import *",
    },
    "in a function": {
        "s.py": "def double(x):\n    import h\n    from h import (\nK)\n    return h.f(x) * K",
        "h.py": f"f = abs\nK = 2\ny = {RAN}",
    },
    "package": {
        "s.py": "import p.q.h\ndouble = p.q.h.helper",
        "p/q/h.py": "from ..k import K\nhelper = lambda x: K * x",
        "p/k.py": "K = 2",
    },
    "package with init": {
        "s.py": "from p import helper, k\ndouble = lambda x: helper(x) + k.ZERO",
        "p/__init__.py": "from .h import helper\nfrom . import k",
        "p/h.py": HELPER,
        "p/k.py": "ZERO = 0",
    },
    "added to the path": {"s.py": "from h import helper\n" + BY_HELPER, "lib/h.py": HELPER},
    "answers imported": {"s.py": "from h import double\n" + QUADRUPLE, "h.py": DOUBLE},
    "imported and renamed": {"s.py": "from h import helper as double", "h.py": HELPER},
    "cycle": {
        "a.py": "import b\nK = 2\ndouble = lambda x: b.f(x)",
        "b.py": "import a\nf = lambda x: a.K * x",
    },
    "set up from outside": {
        "s.py": "import h\nh.setup(2)\ndouble = lambda x: h.f(x)",
        "h.py": "K = 0\ndef setup(k):\n    global K\n    K = k\nf = lambda x: K * x",
    },
    "table from outside": {"s.py": "from h import T\nT['k'] = 2\n" + BY_TABLE, "h.py": "T = {}"},
    "named like libraries": {
        "random.py": "import random, math\ndouble = lambda x: math.floor(2 * x + random.random())",
        "math.py": "floor = None",
    },
    "helper named like a library": {
        "s.py": "from statistics import helper\n" + BY_HELPER,
        "statistics.py": HELPER,
    },
    "run magic": {"core (1).ipynb": notebook("%run h.py", BY_HELPER), "h.py": HELPER},
    "another exercise's helper": {"z.py": DOUBLE, "net.py": "import torch\ndouble = torch.abs"},
    "split over files": {"core.ipynb": notebook(STARTER, QUADRUPLE), "twice.py": DOUBLE},
    "starter beside": {"twice.py": STARTER, "mine.py": RIGHT, "core.ipynb": notebook(STARTER)},
}


@pytest.mark.parametrize("files", MODULES.values(), ids=MODULES)
def test_several_files(files, assignment):
    work = load(files, assignment)
    assert_doubles(work)
    assert work.flags == ()


def test_each_exercise_gets_only_its_own_imports(assignment):
    source = (
        "import operator, fractions\ndouble = lambda x: operator.mul(2, x)\n"
        "class Scaler:\n    def forward(self, x):\n        return fractions.Fraction(x)"
    )
    imports = {
        id_: [s.source for s in work.program.statements if s.source.startswith("import")]
        for id_, work in load(source, assignment).exercises.items()
    }
    assert imports == {"twice": ["import operator"], "net": ["import fractions"]}


def test_an_exercise_loads_alike_alone_and_in_its_assignment(assignment):
    alone = dataclasses.replace(assignment, exercises=assignment.exercises[:1])
    for cells in SCRATCH.values():
        files = notebook(*cells, NET_STARTER)
        assert load(files, alone).exercises["twice"] == load(files, assignment).exercises["twice"]


def test_a_value_that_fails_to_load_leaves_the_earlier_one(assignment):
    assert_doubles(load(notebook("K = 2", BY_K, "K = open('gone.csv')"), assignment), errors=1)


def test_lines_are_kept_where_a_block_is_pruned(assignment):
    cell = "if True:\n    print(\n    1)\n    def double(x):\n        return 1 / 0"
    with Run(load(notebook("", cell), assignment).exercises["twice"].program) as run:
        assert run["double"].__code__.co_firstlineno == 4
        assert run.program.statements[run.program.entries["double"].statement].cell == 2


def test_uses_follows_helpers_and_modules(assignment):
    files = {
        "s.py": "from h import via\ndef quadruple(x):\n    return via(via(x))",
        "h.py": DOUBLE + "def via(x):\n    return double(x)",
    }
    entries = load(files, assignment).exercises["twice"].program.entries
    assert (entries["quadruple"].uses, entries["double"].uses) == (("double",), ())


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["q_ratio = 3/4"], 0.75),
        (["q_ratio = 'b'", "q_ratio = None"], "b"),
        (["q_ratio = 'a'", "q_ratio: str = 'b'"], "b"),
        (["n = 1", DOUBLE, CHECK, "n = 4\nq_ratio = double(n)"], 8),
    ],
)
def test_quiz(cells, value, assignment):
    with Run(load(notebook(*cells), assignment).exercises["twice"].program) as run:
        assert run["q_ratio"] == value


def test_live_history_takes_what_ran_last(assignment):
    cells = [STARTER, "K = 3", BY_K, CHECK, "K = 2", BY_K, EXPERIMENT]
    work = load_cells(cells, assignment, "notebook")
    assert_doubles(work)
    assert work.exercises["twice"].notes == {}


def test_course_modules_import_each_other():
    sources = {
        "reference": f"{RIGHT}y = {RAN}",
        "mistakes": "import reference\ndef off(x):\n    return reference.double(x) + 1",
    }
    with Run(load_module(sources, {"quadruple": "off"}, "mistakes")) as run:
        assert (run["quadruple"](1), run.trace) == (3, [])
        assert {s.file for s in run.program.statements} == {"reference.py", "mistakes.py"}


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1\ndef f(:", "reference.py, line 2"), ("x = 1", "does not define `f`")],
)
def test_faults_in_course_modules(source, message):
    with pytest.raises(UserError, match=message):
        load_module({"reference": source}, {"f": "f"}, "reference")
