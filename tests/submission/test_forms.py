"""Every right answer works, and scratch work is not run."""

import dataclasses

import pytest

from autograder.course.errors import UserError
from autograder.submission import limits
from autograder.submission.course_code import CourseCode
from autograder.submission.loader import load_cells
from tests.submission.forms import (
    BY_HELPER,
    BY_K,
    BY_TABLE,
    CHECK,
    HELPER,
    MODULES,
    RAN,
    SCRATCH,
    STYLES,
)
from tests.submission.kit import (
    DOUBLE,
    EXPERIMENT,
    NET_STARTER,
    RIGHT,
    STARTER,
    assert_doubles,
    call,
    load,
    notebook,
)


def first(work, part, exercise="twice"):
    return work.exercises[exercise].readings[part].first


@pytest.mark.parametrize("cells", (STYLES | SCRATCH).values(), ids=STYLES | SCRATCH)
def test_notebook(cells, assignment):
    assert_doubles(load(notebook(*cells), assignment))


PLAIN = {k: v for k, v in (STYLES | SCRATCH).items() if not any(c[0] in "%>" for c in v)}


@pytest.mark.parametrize("cells", PLAIN.values(), ids=PLAIN)
def test_the_same_as_one_file(cells, assignment):
    assert_doubles(load("\n".join(cells), assignment))


@pytest.mark.parametrize("files", MODULES.values(), ids=MODULES)
def test_several_files(files, assignment):
    work = load(files, assignment)
    assert_doubles(work)
    assert work.flags == ()


def test_a_definition_replaces_the_one_that_is_imported_above_it(assignment):
    files = {"s.ipynb": notebook("from twice import *", DOUBLE), "twice.py": "double = abs"}
    assert_doubles(load(files, assignment))


def test_a_star_import_brings_no_note_about_the_starter(assignment):
    files = {
        "s.py": "from h import *\nimport math\ndouble = lambda x: math.prod([2, x])",
        "h.py": "",
    }
    assert first(load(files, assignment), "double").notes == ()


def test_a_file_of_answers_that_was_not_handed_in_is_named(assignment):
    work = load("from math import *\nfrom my_answers import *", assignment)
    message = work.exercises["twice"].unusable["double"].message
    assert message.endswith("imports `my_answers`, which is neither handed in nor installed.")


def test_each_exercise_gets_only_its_own_imports(assignment):
    source = (
        "import operator, fractions\ndouble = lambda x: operator.mul(2, x)\n"
        "class Scaler:\n    def forward(self, x):\n        return fractions.Fraction(x)"
    )
    work = load(source, assignment)
    imports = {
        id_: [s.source for s in first(work, part, id_).program.statements if s.kind == "import"]
        for id_, part in (("twice", "double"), ("net", "Scaler"))
    }
    assert imports == {"twice": ["import operator"], "net": ["import fractions"]}


def test_an_exercise_loads_alike_alone_and_in_its_assignment(assignment):
    alone = dataclasses.replace(assignment, exercises=assignment.exercises[:1])
    for cells in SCRATCH.values():
        files = notebook(*cells, NET_STARTER)
        assert load(files, alone).exercises["twice"] == load(files, assignment).exercises["twice"]


def test_a_value_that_fails_to_load_leaves_the_earlier_one(assignment):
    assert_doubles(load(notebook("K = 2", "K = open('gone.csv')", BY_K), assignment))


def test_lines_are_kept_where_a_block_is_pruned(assignment):
    cell = "if True:\n    print(\n    1)\n    def double(x):\n        return 1 / 0"
    program = first(load(notebook("", cell), assignment), "double").program
    [(index, line)] = call(program, "double", 1)[0].frames
    assert (program.statements[index].cell, program.statements[index].line + line - 1) == (2, 5)


def test_uses_follows_helpers_and_modules(assignment):
    files = {
        "s.py": "from h import via\ndef quadruple(x):\n    return via(via(x))",
        "h.py": DOUBLE + "def via(x):\n    return double(x)",
    }
    work = load(files, assignment)
    assert (first(work, "quadruple").uses, first(work, "double").uses) == (("double",), ())


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["q_ratio = 3/4"], 0.75),
        (["n = [3]", "q_ratio = len(n)", "del n, q_ratio"], 1),
        (["q_ratio = 'b'", "q_ratio = None"], "b"),
        (["q_ratio = 'a'", "q_ratio: str = 'b'"], "b"),
        (["n = 1", DOUBLE, CHECK, "n = 4\nq_ratio = double(n)"], 8),
    ],
)
def test_quiz(cells, value, assignment):
    [reading] = load(notebook(*cells), assignment).exercises["twice"].readings["q_ratio"]
    assert call(reading.program, "q_ratio")[0] == value


def test_a_scratch_file_does_not_change_an_answer_that_it_imports(assignment):
    files = {"s.py": "q_ratio = [1]", "try.py": "from s import q_ratio\nq_ratio.append(2)"}
    assert call(first(load(files, assignment), "q_ratio").program, "q_ratio")[0] == [1]


def test_live_history_takes_what_ran_last(assignment):
    cells = [STARTER, "K = 3", BY_K, CHECK, "K = 2", BY_K, EXPERIMENT]
    work = load_cells(cells, assignment, "notebook")
    assert_doubles(work)
    assert work.exercises["twice"].notes == {}


def test_course_modules_import_each_other():
    sources = {
        "mistakes.py": "import reference\ndef off(x):\n    return reference.double(x) + 1",
        "reference.py": f"{RIGHT}y = {RAN}",
    }
    program = CourseCode(sources).program({"quadruple": "off"})
    assert call(program, "quadruple", 1) == (3, False)
    assert {s.file for s in program.statements} == {"reference.py", "mistakes.py"}


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1\ndef f(:", "reference.py, line 2"), ("x = 1", "does not define `f`")],
)
def test_faults_in_course_modules(source, message):
    with pytest.raises(UserError, match=message):
        CourseCode({"reference.py": source}).program({"f": "f"})


def test_test_cells_are_not_run_for_a_helper_from_a_file_without_state(assignment):
    cells = "from tools import *", BY_HELPER, f"x = helper(np.ones(2)), {RAN}"
    files = {"s.ipynb": notebook(*cells), "tools.py": f"import numpy as np\n{HELPER}"}
    readings = load(files, assignment).exercises["twice"].readings["double"]
    assert {call(reading.program, "double", 21) for reading in readings} == {(42, False)}


def test_one_tangled_answer_takes_no_reading_from_another(assignment, monkeypatch):
    monkeypatch.setattr(limits, "LATER_STEPS", 300)
    tangle = ["T = {'k': 2}", BY_TABLE, *(f"v{n} = fill(T, v{n - 1})" for n in range(1, 40))]
    corrected = "K = 1", "def quadruple(x):\n    return K * x", "K = 4"
    readings = load(notebook(*tangle, *corrected), assignment).exercises["twice"].readings
    assert not readings["double"].later
    assert [call(r.program, "quadruple", 1)[0] for r in readings["quadruple"]] == [1, 4]


def test_the_first_reading_loads_a_models_weights_and_does_not_train_it(assignment):
    ready = ["model = make()", "model.load_state_dict(weights)", "model.eval()"]
    training = "for epoch in range(9):\n    model.eval()\n    model.load_state_dict(weights)"
    answer = "def double(x):\n    return model(x)"
    work = load("\n".join([ready[0], training, *ready[1:], answer]), assignment)
    first = work.exercises["twice"].readings["double"].first
    assert [statement.source for statement in first.program.statements] == [*ready, answer]


def test_a_helper_that_is_defined_again_to_do_nothing_is_also_read_so(assignment):
    show, double = "def show(x):\n    {}", "def double(x):\n    show(x)\n    return 2 * x"
    cells = show.format("import a_plotter"), double, show.format("pass")
    assert_doubles(load(notebook(*cells), assignment))


BASE = "class Base:\n    k = 1\n    def times(self, x):\n        return self.k * x"
BY_BASE = "def double(x):\n    return Base().times(x)"


def test_no_reading_trains_because_a_model_shares_a_plain_base_class(assignment):
    model = "class Net(Base):\n    def __init__(self):\n        super(Net, self).__init__()"
    training = f"net = Net()\nfor step in range(9):\n    isinstance(net, Base) and {RAN}"
    work = load(notebook(BASE, BY_BASE, model, training), assignment)
    for reading in work.exercises["twice"].readings["double"]:
        assert call(reading.program, "double", 1) == (1, False)


@pytest.mark.parametrize(
    "change",
    [
        "def tune(kind):\n    kind.k = 2\ntune(Base)",
        "def tune():\n    Base.k = 2\ntune()",
        "def tune():\n    setattr(Base, 'k', 2)\ntune()",
        "kinds = [Base]\nfor kind in kinds:\n    kind.k = 2",
        "Other = Base\nOther.k = 2",
    ],
)
def test_a_change_to_a_plain_class_is_found(change, assignment):
    assert_doubles(load(notebook(BASE, BY_BASE, change), assignment))


@pytest.mark.parametrize("own", ["type(self)", "self.__class__"])
def test_an_object_may_change_its_own_class(own, assignment):
    base = f"{BASE}\n    def tune(self):\n        {own}.k = 2"
    assert_doubles(load(notebook(base, BY_BASE, "Base().tune()"), assignment))
