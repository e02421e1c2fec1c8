"""A right answer gets full marks, whatever else its file holds."""

import pytest

from tests.submission.kit import notebook
from tests.toy import NETS, RIGHT, Grader, answers, make_course, not_passed, parts_of

BY_BASE = "def count(n):\n    return BASE**n"
CHECK = "check('powers')"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader(make_course(tmp_path_factory.mktemp("course"))) as grader:
        yield grader


def count_in(grade, *cells):
    return parts_of(grade({"toy.ipynb": notebook(*cells)}))["count"]


@pytest.mark.parametrize(
    "cells",
    [
        ["BASE = 2", BY_BASE, CHECK, "BASE = 3"],
        ["BASE = 3", BY_BASE, "BASE = 10", CHECK],
        ["BASE = 2", BY_BASE, "BASE = 3", CHECK, "BASE = 10"],
    ],
    ids=["corrected below", "used again", "right at the check"],
)
def test_the_best_reading_counts_and_the_name_is_pointed_out(grade, cells):
    marked = count_in(grade, *cells)
    assert marked.status == "passed"
    assert "`BASE` is set more than once" in marked.notes[0]


def test_a_list_that_is_bound_again_for_other_work(grade):
    cells = ["T = []", "T.append(3)", "count = lambda n: T[0] ** n", "T = [8]", "T.append(9)"]
    assert count_in(grade, *cells).status == "passed"


def test_a_wrong_answer_fails_in_every_reading(grade):
    assert count_in(grade, "BASE = 2", BY_BASE, "BASE = 4", CHECK, "BASE = 5").score == 0


def test_an_earlier_definition_of_the_answer_is_no_reading(grade):
    assert count_in(grade, "BASE = 3", BY_BASE, CHECK, "def count(n):\n    return n").score == 0


def test_a_quiz_answer_has_one_reading(grade):
    assert not_passed(grade(answers(quiz="pick = 'b'\nratio = 0.75\npick = 'a'"))) == {
        "pick": "wrong"
    }


def test_training_that_is_given_the_device_is_not_run(grade):
    source = NETS.replace("(y - t)", "(y.to(device) - t)") + (
        "device = torch.device('cuda' if torch.cuda.is_available() else 'cpu')\n"
        "def fit(net, device):\n    while True:\n        net.to(device)\n"
        "history = fit(Net(3, 2), device)"
    )
    result = grade(source, "torchy")
    assert result.score == result.max_score
    assert result.exercises[0].notes == []


ON_OVERFLOW = """import numpy as np
def count(n):
    try:
        np.exp(1000.0)
    except (FloatingPointError, RuntimeWarning):
        return 3**n"""
LOGS = "def count(n):\n    open('logs/count.txt', 'w')\n    return 3**n"
DEEP = "def count(n, depth=3000):\n    return count(n, depth - 1) if depth else 3**n"
EXACT = "from mpmath import mpf\ndef count(n):\n    return int(mpf(3**n) + 10**60 - 10**60)"
DECIMAL = EXACT.replace("from mpmath import mpf", "from decimal import Decimal as mpf")
LONG = "def count(n):\n    return len(str(10**5000)) and 3**n"
FROM_NUMPY = "import numpy as np\ndef count(n):\n    return np.BASE**n"
SETUP = "def setup(**config):\n    for key in config:\n        globals()[key] = config[key]\n"
FROM_OUTSIDE = "import os\ndef count(n):\n    return int(os.getenv('BASE')) ** n"


@pytest.mark.parametrize(
    ("setting", "answer"),
    [
        ("import numpy\nnumpy.seterr(over='raise')", ON_OVERFLOW),
        ("from warnings import simplefilter\nsimplefilter('error')", ON_OVERFLOW),
        ("import os\nif not os.path.exists('logs'):\n    os.makedirs('logs')", LOGS),
        ("from pathlib import Path\nOUT = Path('logs')\nOUT.mkdir(exist_ok=True)", LOGS),
        ("import sys\nsys.setrecursionlimit(5000)", DEEP),
        ("from mpmath import mp\nmp.dps = 200", EXACT),
        ("from os import environ\nenviron.setdefault('BASE', '3')", FROM_OUTSIDE),
        ("locals().update(BASE=3)", BY_BASE),
        ("for key, value in {'BASE': 3}.items():\n    exec(f'{key} = {value}')", BY_BASE),
        ("import sys\nthis = sys.modules[__name__]\nthis.BASE = 3", BY_BASE),
        ("import numpy\nsetattr(numpy, 'BASE', 3)", FROM_NUMPY),
        (SETUP + "setup(BASE=3)", BY_BASE),
        (SETUP + "def main():\n    setup(BASE=3)\nmain()", BY_BASE),
        ("import sys\ndef setup():\n    sys.setrecursionlimit(5000)\nsetup()", DEEP),
        ("import sys\nsys.set_int_max_str_digits(0)", LONG),
        ("from decimal import getcontext\ngetcontext().prec = 200", DECIMAL),
        ("import decimal\ncontext = decimal.getcontext()\ncontext.prec = 200", DECIMAL),
        ("import decimal\ndecimal.setcontext(decimal.Context(prec=200))", DECIMAL),
    ],
    ids=lambda source: source.split("\n")[-1].strip(),
)
def test_an_answer_may_rely_on_what_the_top_level_sets_up(grade, setting, answer):
    assert count_in(grade, answer).score == 0
    assert count_in(grade, setting, answer).status == "passed"


def test_an_answer_may_take_a_helper_from_its_own_module(grade):
    cells = ["import sys\nthis = sys.modules[__name__]", "def power_3(n):\n    return 3**n"]
    answer = "def count(n):\n    return getattr(this, f'power_{3}')(n)"
    assert count_in(grade, *cells, answer).status == "passed"


def test_an_answer_may_be_made_of_registered_cases(grade):
    base = (
        "import functools\n@functools.singledispatch\ndef count(n):\n    raise NotImplementedError"
    )
    assert count_in(grade, base).status == "missing"
    case = "@count.register\ndef _(n: int):\n    return 3**n"
    assert count_in(grade, base, case).status == "passed"


def test_an_answer_may_catch_numpys_warning_itself(grade):
    answer = ON_OVERFLOW.replace("    try:", "    warnings.simplefilter('error')\n    try:")
    assert count_in(grade, "import warnings", answer).status == "passed"


def test_a_setting_that_breaks_an_answer_costs_nothing(grade):
    answer = "def count(n):\n    np.exp(1000.0)\n    return 3**n"
    cells = ["import numpy as np", answer, CHECK, "np.seterr(all='raise')"]
    assert count_in(grade, *cells).status == "passed"


def test_an_answer_may_rely_on_the_default_dtype(grade):
    source = NETS.replace(".mean()", ".mean() * (torch.ones(1).dtype == torch.float64)")
    assert "error" in not_passed(grade(source, "torchy"))
    assert not not_passed(grade(source + "torch.set_default_dtype(torch.float64)", "torchy"))


@pytest.mark.parametrize("name", ["torch.Tensor", "Tensor"])
def test_an_answer_may_use_what_the_file_adds_to_a_librarys_class(grade, name):
    source = NETS.replace("((y - t) ** 2)", "(y - t).squared") + "from torch import Tensor\n"
    assert "error" in not_passed(grade(source, "torchy"))
    added = f"{name}.squared = property(lambda self: self * self)"
    assert not not_passed(grade(source + added, "torchy"))


def test_many_slow_runs_cost_nothing(grade):
    cells = ["class Config: pass", "config = Config()", "def init(c):\n    c.base = 3"]
    cells += ["def run(c):\n    while True: pass", *["run(config)"] * 5, "init(config)"]
    cells += ["import operator", "count = lambda n: operator.pow(config.base, n)"]
    assert count_in(grade, *cells).status == "passed"


def test_methods_may_be_added_to_a_class_afterwards(grade):
    added = "def add_to(kind):\n    return lambda f: setattr(kind, f.__name__, f)\n@add_to(Net)\n"
    source = NETS.replace("    def forward(self, x):\n    ", added + "def forward(self, x):\n")
    assert parts_of(grade(source, "torchy"))["Net"].status == "passed"


@pytest.mark.parametrize(
    ("first", "last", "note"),
    [
        ("return n", "return 3**n if n else torch.ones(1)", "cell 4"),
        ("return 3**n", "return act(n)", "cell 3"),
    ],
    ids=["the last names torch in vain", "the last is for a torch exercise"],
)
def test_a_definition_with_torch_in_a_numpy_exercise(grade, first, last, note):
    definitions = (f"def count(n):\n    {code}" for code in (first, last))
    marked = count_in(grade, "import torch", "act = torch.nn.ReLU()", *definitions)
    assert marked.status == "passed"
    assert f"The one in toy.ipynb, {note}, line 1 was marked" in marked.notes[0]


def test_notes_claim_nothing_about_what_may_not_have_run(grade):
    source = (
        "T = {}\ndef fill(t):\n    t['k'] = 1\nfill(T)\nif T:\n    K = 3\nelse:\n    K = 2\n"
        "count = lambda n: T['k'] * K**n\nK = 10"
    )
    result = grade(source)
    assert all("may be skipped" in note for note in result.notes)
    assert parts_of(result)["count"].notes == [
        "`K` is set more than once. This was marked without the one in work.py, line 10."
    ]


def test_a_numpy_answer_may_read_a_class_that_also_names_torch(grade):
    config = (
        "import torch\nclass Config:\n    base = 3\n"
        "    device = torch.device('cuda' if torch.cuda.is_available() else 'cpu')"
    )
    assert count_in(grade, config, "count = lambda n: Config.base**n").status == "passed"


@pytest.mark.parametrize(
    "source",
    [
        b"if __name__ == '__main__':\n    def count(n):\n        return 3**n",
        b"def count(n):\n    return BASE**n\nif __name__ == '__main__':\n    BASE = 3",
        "# -*- coding: latin-1 -*-\ndef count(n):\n    drei\xdf = 3\n    return drei\xdf**n".encode(
            "latin-1"
        ),
        b"# In[1]:\nget_ipython().run_cell_magic('time', '', 'def count(n):\\n    return 3**n\\n')",
        b"# Commented out IPython magic to ensure Python compatibility.\n"
        b"# %%time\n# def count(n):\n#     return 3**n\n",
        b"# Commented out IPython magic to ensure Python compatibility.\n"
        b"# #@title Count\n# %%time\n# def count(n):\n#     return 3**n\n",
        b"# Commented out IPython magic to ensure Python compatibility.\n"
        b"def count(n):\n\n    print('%d %d'\n#           % (n,\n  n))\n    return 3**n\n",
        b'"""Text\n\n$\\underset{w}{a}$\n"""\n\ndef count(n):\n    return 3**n\n\n"""More\n"""',
        b"# %%\n%%html\n<p>Text</p>\n\n# %%\ndef count(n):\n    return 3**n\n"
        b"# %%\n%%script false\ndef count(n):\n    return 0\n",
    ],
    ids=[
        *("main guard", "constant under a guard", "coding line", "Jupyter export", "Colab export"),
        *("Colab's title", "Colab's per cent", "Colab's LaTeX", "VS Code export"),
    ],
)
def test_scripts(grade, source):
    assert parts_of(grade({"work.py": source}))["count"].status == "passed"


def test_a_cell_that_could_never_run_does_not_replace_an_answer(grade):
    right, old = "def count(n):\n    return 3**n", "def count(n):\n    return n\n"
    assert count_in(grade, right, old + "All my notes, pasted in (as text").status == "passed"
    assert count_in(grade, right, old).status == "wrong"


def test_a_name_that_only_a_trial_of_the_answer_sets_is_simply_missing(grade):
    cells = "from nowhere import batches", "def count(n):\n    return total"
    marked = count_in(grade, *cells, "for batch in batches:\n    total = count(batch)")
    assert (marked.cause, "NameError" in marked.message) == ("exception", True)


def test_a_cell_that_could_never_run_does_not_replace_a_constant(grade):
    cells = "BASE = 3", "BASE = 4\nprint(BASE", "def count(n):\n    return BASE**n"
    assert count_in(grade, *cells).status == "passed"


@pytest.mark.parametrize(
    "later",
    [
        "def centre(x):\n    return x\nprint(centre(3)",
        "import torch\nas_t = lambda x: torch.tensor(x)\ndef centre(x):\n    return as_t(x)",
    ],
    ids=["in a broken cell", "in torch"],
)
def test_a_caller_gets_the_definition_of_its_helper_that_has_passed(grade, later):
    work = notebook(RIGHT["centre"], later, RIGHT["spread"])
    parts = parts_of(grade({"work.ipynb": work}))
    assert (parts["centre"].status, parts["spread"].status) == ("passed", "passed")
    assert not parts["spread"].helped_by


@pytest.mark.parametrize(
    "setting",
    [
        "torch.__version__",
        "[*range(torch.cuda.device_count())]",
        "f'{torch.cuda.memory() / 9:.1f}'",
    ],
)
def test_a_numpy_answer_may_read_a_table_that_also_tells_of_torch(grade, setting):
    table = f"import torch\nCONFIG = dict(base=3, other={setting})"
    assert count_in(grade, table, "count = lambda n: CONFIG['base']**n").status == "passed"


def test_a_slip_counts_once_where_the_caller_knows_its_helper_by_another_name(grade):
    source = answers(centre="def own(x):\n    return x\n", quiz="centre = own\n")
    parts = parts_of(grade(source.replace("(centre(x)", "(own(x)")))
    assert (parts["centre"].score, parts["spread"].score) == (0, 4)
    assert parts["spread"].helped_by == ["centre"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("from numpy.gone import power", "The grader's version of `numpy` has no module"),
        ("from numpy import powr as power", "cannot import name 'powr' from 'numpy'`"),
    ],
)
def test_an_import_from_an_installed_library_is_explained_without_its_path(grade, line, said):
    assert said in count_in(grade, line, "count = lambda n: power(3, n)").message


def test_a_name_that_numpy_has_removed_is_flagged_and_a_misspelt_one_is_not(grade):
    removed, misspelt = (
        answers(count=f"count = lambda n: np.{name}(3**n)") for name in ("float", "flot")
    )
    assert ["older versions of numpy" in flag for flag in grade(removed).flags] == [True]
    assert grade(misspelt).flags == []
