"""The forms in which students hand in `double`, as cells or as files."""

import json

from tests.submission.kit import (
    DOUBLE,
    EXPERIMENT,
    QUADRUPLE,
    RIGHT,
    STARTER,
    WRONG,
    markdown,
    notebook,
)

RAN = "__import__('sys').trace.append(1)"
BY_K = "def double(x):\n    return K * x\n"
BY_TABLE = "def double(x):\n    return T['k'] * x\n"
BY_HELPER = "def double(x):\n    return helper(x)\n"
HELPER = "def helper(x):\n    return 2 * x\n"
CHECK = "check('twice')"

STYLES = {
    "asks whether it is in Colab": ["K = 1 if 'colab' in str(get_ipython()) else 2", BY_K],
    "a built-in again after del": [
        "def abs(x):\n    return 0",
        "del abs",
        "double = lambda x: abs(2 * x)",
    ],
    "set through globals": ["for name in 'K':\n    globals()[name] = 2", BY_K],
    "elif of a main guard": ["if __name__ == '__main__':\n    pass\nelif 1:\n    K = 2", BY_K],
    "the module __future__": ["import __future__", "K = len(__future__.__name__) // 5", BY_K],
    "timed value": ["%reset_selective -f K\nK = %time 2", BY_K],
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
    "only under timeit": ["%%timeit\nK = 2\n" + BY_K],
    "line magics": [
        "%matplotlib inline\n!pip install it's (\nx = !ls\nlen?\n%time K = 2\n" + BY_K,
    ],
    "magic in a block": ["if True:\n    !pip install x\n    K = 2", BY_K],
    "colab": ["from google.colab import drive\ndrive.mount('/content/drive')\n" + DOUBLE],
    "writefile": ["%%writefile tools.py\n" + HELPER, "from tools import helper", BY_HELPER],
    "writefile twice": [
        "%%writefile tools.py\nhelper = abs",
        "%%writefile tools.py\nK = 2",
        "%%writefile -a tools.py\nhelper = lambda x: K * x",
        "from tools import helper",
        BY_HELPER,
    ],
    "pylab": ["%pylab inline", "double = lambda x: multiply(2, x)"],
    "dispatch": [
        "from functools import singledispatch\nimport numbers",
        "@singledispatch\n" + WRONG,
        "@double.register\ndef _(x: numbers.Number):\n    return 2 * x",
    ],
    "wrapped, then used up": [
        "import functools\ndef double(k, x):\n    return k * x",
        "double = functools.partial(double, 2)",
        "double = double(3)",
    ],
    "lost defaults": [
        "data = open('gone.csv')",
        "@(lambda f: f)\ndef double(x, y=data, *, z=data):\n    return 2 * x",
    ],
    "a class reads its annotations": [
        "class Config:\n    k: int = '2'\n    later: Unknown = None",
        "class Typed:\n    k: int",
        "def double(x):\n    return Typed.__annotations__['k'](Config.k) * x",
    ],
    "a class registers itself": [
        "KINDS = {}\nclass Op:\n    def __init_subclass__(c):\n        KINDS[c.__name__] = c",
        "class Two(Op):\n    k = 2",
        "def double(x):\n    return KINDS['Two'].k * x",
    ],
    "a class is found among subclasses": [
        "class Op: pass\nclass Two(Op):\n    k = 2",
        "def double(x):\n    return Op.__subclasses__()[0].k * x",
    ],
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
    "answer as a library's object": [DOUBLE, "import math\ndouble = math.inf"],
    "sweep": [
        f"T = {{'k': 2}}\ndef train(t):\n    {RAN}",
        "for rate in (1, 2):\n    T['rate'] = rate\n    train(T)",
        BY_TABLE,
    ],
    "a rival under timeit": [RIGHT, "%%timeit -n 1\ndef double(x):\n    return x"],
    "a base that names its subclass": [
        "import dataclasses\n@dataclasses.dataclass\nclass Base:\n    def k(self): return Two.K",
        "class Two(Base):\n    K = 2",
        "def double(x):\n    return Base().k() * x",
    ],
    "a subclass above its dataclass": [
        "from dataclasses import dataclass",
        "class Two(Base):\n    K = 2",
        "@dataclass\nclass Base:\n    def k(self): return Two.K",
        "def double(x):\n    return Base().k() * x",
    ],
    **{
        f"a class that reads a value {how}": [
            "K = 2",
            source,
            "K = 5",
            "double = lambda x: A.k * x",
        ]
        for how, source in {
            "for its base": "def base(): return type('B', (), {'k': K})\nclass A(base()): pass",
            "in its body": "class A:\n    def get(): return K\n    k = get()",
            "in a hook": "class B:\n    def __init_subclass__(c): c.k = K\nclass A(B): pass",
        }.items()
    },
    "shell cell": [RIGHT, "%%bash\ndouble=3\necho $double"],
}

MODULES = {
    "a package that lost its folder": {
        "s.py": "import p.h\ndouble = lambda x: p.h.helper(x)",
        "__init__.py": "",
        "h.py": HELPER,
    },
    "by getattr": {
        "s.py": "import h\ndouble = lambda x: getattr(h, 'hel' + 'per')(x) + h.ZERO",
        "h.py": HELPER + "ZERO = 0",
    },
    "run": {
        "s.ipynb": notebook("%run my-tools.py\n%run more", "double = lambda x: _helper(x) + ZERO"),
        "my-tools.py": HELPER.replace("helper", "_helper"),
        "more.py": "ZERO = 0",
    },
    "run, by any name": {
        "s.ipynb": notebook(
            '%run "my tools.ipynb"\n%run ./01_k.py', "double = lambda x: one(K * x)"
        ),
        "my tools.ipynb": notebook("one = abs"),
        "01_k.py": "K = 2",
    },
    "run, and using the caller's names": {
        "s.ipynb": notebook("from operator import mul\nK = 2", "%run h.ipynb", BY_HELPER),
        "h.ipynb": notebook("def helper(x):\n    return mul(K, x)"),
    },
    "run by a notebook that imports for it": {
        "s.ipynb": notebook("def double(x):\n    return operator.mul(2, x)"),
        "tests.ipynb": notebook("%run s.ipynb", "import operator", RAN),
    },
    "run, as Colab exports it": {
        "s.py": "# Commented out IPython magic to ensure Python compatibility.\n# %run h.py\n\n"
        + BY_HELPER,
        "h.py": HELPER,
    },
    "renamed by a download": {
        "s.py": "from h import helper\n" + BY_HELPER,
        "h (1).py": "helper = abs",
        "h (2).py": HELPER,
    },
    "aimport": {
        "s.ipynb": notebook("%aimport h", "double = lambda x: h.helper(x)"),
        "h.py": HELPER,
    },
    "a table that another file fills": {
        "s.py": "from table import T\nimport fills\ndouble = lambda x: T['helper'](x) * T['one']",
        "table.py": "T = {}\ndef keep(f):\n    T[f.__name__] = f\n    return f",
        "fills.py": f"from table import T, keep\nT['one'] = 1\n@keep\n{HELPER}y = {RAN}",
    },
    "a constant that another file sets": {
        "s.py": "import config\nconfig.K = 2\nfrom h import double",
        "h.py": "import config\ndouble = lambda x: config.K * x",
        "config.py": "K = None",
    },
    "a private name of one's own": {
        "s.py": "_K = 2\nfrom h import *\ndouble = lambda x: _K * one(x)",
        "h.py": "_K = 1\none = lambda x: _K * x",
    },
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

BROKEN = {
    "colon": ("def quadruple(x)\n    return x\n", 1),
    "bracket": ("def quadruple(x):\n    return (x +\n", 2),
    "closing bracket": ("def quadruple(x):\n    return x)\n", 2),
    "quote": ("def quadruple(x):\n    return 'x\n", 2),
    "docstring": ('def quadruple(x):\n    """Four.\n    return x\n', None),
    "no body": ("def quadruple(x):\n    # TODO\n", None),
    "indent": ("def quadruple(x):\n    y = x\n      return y\n", 3),
    "indented def": (" def quadruple(x):\n    return x\n", 1),
    "deep def": ("def quadruple(x):\n    y = x\n     def f():\n        pass\n    f()\n", 3),
    "shallow def": ("def quadruple(x):\n    y = x\n   def f():\n        pass\n    f()\n", 3),
    "def and body shifted": (" def quadruple(x):\n     y = x\n    return quadruple\n", None),
    "stranded return": ("def quadruple(x):\n    y = x\nreturn y\n", 3),
    "dedented line": ("def quadruple(x):\n    y = x\nz = y\n    return z\n", 4),
    "decorated": ("@staticmethod\ndef quadruple(x):\n    return x +\n", 3),
    "parameter twice": ("def quadruple(x, x):\n    return x\n", 1),
    "null": ("def quadruple(x):\n    return x\0\n", 2),
    "nested deeply": ("def quadruple(x):\n    return " + "(" * 300 + ")" * 300 + "\n", 2),
}

NEAR = {
    "renamed": ("def doubel(x):\n    return 2 * x", "`doubel` (core.ipynb, cell 2, line 1)"),
    "case": ("def Double(x):\n    return 2 * x", "`Double`"),
    "prefixed": ("def my_own_double(x):\n    return 2 * x", "`my_own_double`"),
    "other parameters": ("def stable_double(z, axis=0):\n    return 2 * z", "`stable_double`"),
    "markdown": (markdown(f"```python\n{DOUBLE}```"), "markdown cell (core.ipynb, cell 2, line 2)"),
    "raw": ({"cell_type": "raw", "source": DOUBLE}, "raw cell"),
    "method": ("class A:\n    def double(x):\n        return 2 * x", "inside `A`"),
    "nested": ("def main():\n    def double(x):\n        return 2 * x", "inside `main`"),
    "comment": ("# def double(x):\n#     return 2 * x", "commented out"),
    "string": (f"'''\n{DOUBLE}'''", "in a string"),
    "main": ("if __name__ == '__main__':\n    def double(x):\n        return x", "__main__"),
}


def code(source, **fields):
    return {"cell_type": "code", "source": source, **fields}


SAME = {
    "repeated ids": notebook(code(DOUBLE, id="a"), code(QUADRUPLE, id="a")),
    "odd metadata": notebook(code(RIGHT, metadata={"nbgrader": 3}), None, metadata=[]),
    "foreign kernel": notebook(RIGHT, metadata={"kernelspec": {"name": "conda-env-x"}}),
    "nbformat 3": json.dumps(
        {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [RIGHT]}]}]}
    ).encode(),
    "20 MB of output": notebook(code(RIGHT, outputs=[{"text": ["0.5, 0.25\n" * 10] * 200_000}])),
    "notebook with BOM": b"\xef\xbb\xbf" + notebook(RIGHT.replace("\n", "\r\n")),
    "surrogate": notebook("# \ud800\n" + RIGHT),
    "indented cell": notebook(code("  def double(x):\n      return 2 * x")),
    "notebook called .py": {"core.py": notebook(RIGHT)},
    "notebook from Kaggle": {"core.xpynb": notebook(RIGHT)},
    "Databricks": {"a.py": "".join(f"# MAGIC {line}\n" for line in f"%%time\n{RIGHT}".split("\n"))},
    "script called .ipynb": {"core.ipynb": RIGHT},
    "BOM and CRLF": {"a.py": ("# é\n" + RIGHT).replace("\n", "\r\n").encode("utf-8-sig")},
    "Windows accents": {"a.py": ("# café\n" + RIGHT).encode("cp1252")},
    "tabs": RIGHT.replace("    ", "\t"),
    "tabs in a starter": {"a.py": b'def double(x):\n    """Twice."""\n\treturn 2 * x\n'},
    "form feed": {"a.py": b"# \x0c \xe2\x80\xa8\n\x0c\n" + RIGHT.encode()},
}
