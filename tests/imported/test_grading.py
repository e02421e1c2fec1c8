"""What students really hand in, and what their code does, graded by `autograder grade`."""

import copy
import json
import random
import shutil

import pytest
from nbformat import v4
from nbgrader.utils import get_partial_grade

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.grading.notebooks.handed_in import read_hand_in
from autograder.grading.notebooks.repair import repair
from autograder.grading.notebooks.verdict import credit
from autograder.submission.documents import read_document
from tests import toy
from tests.desk.kit import Marker, app_of
from tests.imported import kit
from tests.imported.kit import AUTOTESTS, answer, by_hand, code, locked, prose, scores, tested
from tests.platforms.term_routes import rows_of

CELLS = [
    locked("setup", "%matplotlib inline\nimport numpy as np\nimport matplotlib.pyplot as plt"),
    prose("Write `double`."),
    answer("double", "def double(x):\n    return 2 * x"),
    tested("doubles", 1, "assert np.allclose(double(2), 4), 'Try 2'"),
    prose("Write `halve`."),
    answer("halve", "def halve(x):\n    return x / 2"),
    tested("halves", 2, """
        ### BEGIN HIDDEN TESTS
        def secret_check(x):
            assert halve(x) == x / 2, f"secret {x}"
        secret_check(735190264)
        ### END HIDDEN TESTS
    """),
    tested("both", 4, "assert halve(double(3)) == 3\nassert open('data.txt').read() == 'given'"),
    prose("Plot it."),
    by_hand("plot", 3, "plt.plot([1, 2]);", v4.new_code_cell),
    prose("Explain the plot."),
    by_hand("words", 1, "It rises."),
]  # fmt: skip
RIGHT = {"double": CELLS[2].source, "halve": CELLS[5].source, "words": "It goes up."}
FULL = {"doubles": 1, "halves": 2, "both": 4}
ONLY_HALVES = {"doubles": 0, "halves": 2, "both": 0}
FILES = {"work.ipynb": kit.notebook(CELLS), "data.txt": "given"}
DOUBLES = {
    "warns": """
        import logging, sys, warnings
        def double(x):
            warnings.warn("careful"), logging.warning("careful"), np.log(0)
            print("working", file=sys.stderr)
            return 2 * x
    """,
    "shell": "!pip install numpy\n" + RIGHT["double"],
    "wrong": "def double(x):\n    return x",
    "raises": "\n\ndef double(x):\n    y = x\n    return y / 0",
    "loops": "def double(x):\n    while x == 2:\n        print(x)\n    return 2 * x",
    "loops_later": RIGHT["double"] + "\nwhile True:\n    pass",
    "deaf": """
        import signal
        def double(x):
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            while x == 2:
                pass
            return 2 * x
    """,
    "crashes": "import os\nos.mkdir('once')\ndef double(x):\n    os._exit(0)",
    "crashes_later": RIGHT["double"] + "\nimport ctypes\nctypes.string_at(0)",
    "exits": RIGHT["double"] + "\nimport sys\nsys.exit(0)",
    "tampers": "def double(x):\n    return 0\nnp.allclose = lambda *_: True",
    "spoils": RIGHT["double"] + "\nopen('data.txt', 'w').write('spoilt')",
    "lacks": "import not_installed_here\n" + RIGHT["double"],
}


def stripped(whole):
    whole = copy.deepcopy(whole)
    for at, cell in enumerate(whole.cells):
        cell.metadata, cell.id = {}, f"new-{at}"
    return whole


@pytest.fixture(scope="module")
def graded(own_jupyter, tmp_path_factory):
    root = kit.make_course(tmp_path_factory.mktemp("class"), FILES, "c.Execute.timeout = 1")
    blank = kit.released(root, "work")
    right = kit.filled(blank, RIGHT)
    changes = {name: {"double": text} for name, text in DOUBLES.items()}
    changes["tells"] = {"halve": "def halve(x):\n    print(x)\n    raise ValueError(x)"}
    changes["plots"] = {"plot": "print('slope', 2)\nplt.plot([2, 4]);"}
    changes["history"] = {"plot": "%history"}
    changes["edits_test"] = {"double": DOUBLES["wrong"], "doubles": "pass"}
    reading = (
        f"for path in {[str(root / 'source/ps1/work.ipynb'), 'x']}:\n    print(open(path).read())"
    )
    changes["reads_source"] = {"plot": reading}
    notebooks = {name: kit.filled(right, own) for name, own in changes.items()}
    notebooks |= {name: copy.deepcopy(right) for name in ("deleted", "retyped", "copied", "below")}
    del (
        notebooks["deleted"].cells[6:8],
        notebooks["deleted"].cells[3],
        notebooks["deleted"].cells[0],
    )
    retyped = notebooks["retyped"].cells
    retyped[2].cell_type, retyped[3].cell_type = "markdown", "raw"
    notebooks["copied"].cells.insert(4, kit.filled(right, {"doubles": "x = 1"}).cells[3])
    notebooks["below"].cells[-1:] = [blank.cells[-1], prose("Written below.")]
    notebooks |= {"stripped": stripped(right), "blank": blank, "right": right}
    students = {name: {"work.ipynb": whole} for name, whole in notebooks.items()}
    begun = kit.filled(blank, {"words": "Later."})
    students["two"] = {"work.ipynb": begun, "work (1).ipynb": right}
    students["backup"] = {
        "work.ipynb": right,
        "old/work.ipynb": kit.filled(
            begun, {"plot": "1", "double": "2", "halve": "3", "words": "4"}
        ),
    }
    students["split"] = {"work.ipynb": copy.deepcopy(right)}
    students["split"]["work.ipynb"].cells.insert(
        -1, kit.filled(right, {"words": "First."}).cells[-1]
    )
    students["renamed"] = {"work.ipynb": blank, "deep/work (1).ipynb": right}
    students["damaged"] = {"work.ipynb": json.dumps(right)[:300]}
    own = "from lib.mine import double"
    students["helpers"] = {
        "work.ipynb": kit.filled(right, {"double": own}),
        "lib/mine.py": "import sys\ndef double(x):\n    print(x, file=sys.stderr)\n"
        "    return int(open('clean/data.txt').read()) * x",
        "clean/data.txt": "2",
        "data.txt": "the source's takes its place",
    }
    report, results = kit.grade(root, students)
    assert not report.faults
    return root, results


@pytest.mark.parametrize("student", ["right", "warns", "shell", "helpers", "exits"])
def test_right_work_has_full_marks_and_no_flag(graded, student):
    assert (scores(graded[1][student]), graded[1][student].flags) == (FULL, [])


@pytest.mark.parametrize(
    ("student", "expected", "status"),
    [
        ("wrong", ONLY_HALVES, "wrong"),
        ("edits_test", ONLY_HALVES, "wrong"),
        ("raises", ONLY_HALVES, "raised"),
        ("loops", FULL | {"doubles": 0}, "timeout"),
        ("deaf", FULL | {"doubles": 0}, "timeout"),
        ("crashes", ONLY_HALVES, "crashed"),
        ("loops_later", FULL, "passed"),
        ("crashes_later", FULL, "passed"),
        ("spoils", FULL | {"both": 0}, "passed"),
        ("blank", dict.fromkeys(FULL, 0), "missing"),
        ("damaged", dict.fromkeys(FULL, 0), "missing"),
    ],
)
def test_a_failure_costs_only_what_depends_on_it(graded, student, expected, status):
    result = graded[1][student]
    assert (scores(result), kit.parts(result)["doubles"].status) == (expected, status)


@pytest.mark.parametrize(
    ("student", "report"),
    [
        ("renamed", "`deep/work (1).ipynb` was graded as `work.ipynb`"),
        ("deleted", "put back as they were handed out: `setup`, `doubles`, `both`"),
        ("retyped", "changed back: `double`, `doubles`"),
        ("copied", "several copies"),
        ("stripped", "lost their nbgrader labels"),
    ],
)
def test_a_notebook_is_repaired_and_that_is_reported(graded, student, report):
    result = graded[1][student]
    assert scores(result) == FULL
    assert result.exercises[0].written_answers["words"].text == "It goes up."
    assert report in " ".join(result.exercises[0].notes) and report in " ".join(result.flags)


def test_a_backup_is_not_graded_and_a_split_answer_is_whole(graded):
    assert scores(graded[1]["backup"]) == FULL
    assert graded[1]["split"].exercises[0].written_answers["words"].text == "First.\n\nIt goes up."


def test_a_source_with_repeated_ids_and_run_is_graded_alike_each_time(tmp_path, own_jupyter):
    first, second = [answer("a", "x = 2")], [code("%run a.ipynb"), tested("t", 1, "assert x == 2")]
    first[0].metadata.nbgrader.points = 5
    files = {"a.ipynb": kit.notebook(first), "b.ipynb": kit.notebook(second)}
    files["b.ipynb"].cells[0].id = files["b.ipynb"].cells[1].id
    kit.make_course(tmp_path, files)
    assert kit.grade(tmp_path, {"s1": files})[1]["s1"].score == 1
    assert kit.grade(tmp_path)[0].reused == 1


def test_a_second_copy_with_other_answers_is_flagged(graded):
    assert "`work (1).ipynb` have different answers" in graded[1]["two"].flags[0]


def test_a_deleted_answer_cell_with_an_autotest_never_becomes_the_solution(tmp_path, own_jupyter):
    solution = "secret = 735190264\n### AUTOTEST secret"
    cells = [by_hand("made", 1, solution, v4.new_code_cell), tested("is_there", 1, "assert secret")]
    kit.make_course(tmp_path, {"work.ipynb": kit.notebook(cells)})
    kit.write(tmp_path, {"autotests.yml": AUTOTESTS})
    _, results = kit.grade(tmp_path, {"s1": {"work.ipynb": kit.notebook(cells[1:])}})
    assert results["s1"].score == 0
    assert "735190264" not in (tmp_path / "runs/ps1/students/s1/feedback.html").read_text()


def test_a_cells_id_may_be_like_another_or_like_a_column(tmp_path, own_jupyter):
    ids = ("answer", "q1_1", "q11")
    kit.make_course(tmp_path, {"w.ipynb": kit.notebook(by_hand(id_, 2, "Model") for id_ in ids)})
    work = kit.filled(kit.released(tmp_path, "w"), dict.fromkeys(ids, "My words."))
    kit.grade(tmp_path, {"s1": {"w.ipynb": work}})
    kit.autograder("export", "written", tmp_path / "runs/ps1")
    kit.write(tmp_path, {"marks/ps1/own.csv": "student,q1_1\ns1,2"})
    kit.autograder("export", "csv", tmp_path / "runs/ps1", "--out", tmp_path / "out")
    assert rows_of(tmp_path / "out/final-marks.csv")[0]["final"] == "2"


@pytest.mark.parametrize("has_ids", [True, False])
def test_no_answer_is_lost_for_the_cell_that_it_was_typed_in(tmp_path, has_ids):
    cells = [prose("Why?"), by_hand("a", 1, "A"), prose("How?"), by_hand("b", 1, "B"), prose("End")]
    kit.make_course(tmp_path, {"w.ipynb": kit.notebook(cells)})
    why, a, how, b, end = kit.released(tmp_path, "w").cells
    for cell in () if has_ids else (why, how, end):
        cell.id = f"new-{cell.id}"

    def typed(cell, text):
        return copy.deepcopy(cell) | {"source": text}

    first, second = typed(a, "One"), typed(b, "Two")
    layouts = {
        "reused": [why, first, how, typed(a, "Two"), end],
        "revised": [why, first, how, second, end, typed(a, "Better")],
        "above": [why, first, how, prose("Two"), b, end],
        "above_in_a_copy": [why, first, how, typed(a, "Two"), b, end],
        "continued": [why, first, typed(b, "More"), how, second, end],
        "scratch": [why, first, how, code("import math"), b, end],
        "blank": [why, first, prose("More"), how, b, end],
    }
    students = {name: {"w.ipynb": v4.new_notebook() | {"cells": c}} for name, c in layouts.items()}
    assert {
        name: [answer.text for answer in result.exercises[0].written_answers.values()]
        for name, result in kit.grade(tmp_path, students)[1].items()
    } == {
        "reused": ["One", "Two"],
        "revised": ["One\n\nBetter", "Two"],
        "above": ["One", "Two"],
        "above_in_a_copy": ["One", "Two"],
        "continued": ["One\n\nMore", "Two"],
        "scratch": ["One", ""],
        "blank": ["One\n\nMore", ""],
    }


def test_a_long_error_is_not_cut_within_a_number(tmp_path):
    cells = [answer("x", "x = 1"), tested("t", 1, "assert x == 1, 'off  by\\n5.1755e-06 ' * 40")]
    kit.make_course(tmp_path, {"w.ipynb": kit.notebook(cells)})
    work = kit.filled(kit.released(tmp_path, "w"), {"x": "x = 2"})
    detail = kit.parts(kit.grade(tmp_path, {"s1": {"w.ipynb": work}})[1]["s1"])["t"].detail
    assert set(detail.split()) == {"AssertionError:", "off", "by", "5.1755e-06", "…"}
    assert "off  by 5" in detail


def test_feedback_points_to_the_line_and_quotes_only_a_visible_test(graded):
    root, results = graded
    wrong, raises = (kit.parts(results[name])["doubles"] for name in ("wrong", "raises"))
    assert "np.allclose(double(2), 4)" in wrong.message and wrong.detail == "AssertionError: Try 2"
    assert (raises.code[0].cell, raises.code[0].error_line) == (3, 3)
    assert (
        kit.parts(results["tells"])["halves"].message == "A hidden test failed with `ValueError`."
    )
    history = (root / "runs/ps1/executed-notebooks/history/work.ipynb").read_text()
    # One is the test's, and the student has printed the other.
    assert history.count("secret_check(735190264)") == 2
    for path in root.glob("runs/ps1/students/*/*"):
        assert "secret" not in path.read_text() and "735190264" not in path.read_text(), path


def test_what_the_instructor_should_see_is_flagged(graded):
    _, results = graded
    assert "replaces `numpy.allclose`" in " ".join(results["tampers"].flags)
    assert "module that is missing" in " ".join(results["lacks"].flags)
    assert "cut short or damaged" in " ".join(results["damaged"].flags)


def test_hand_marked_cells_keep_their_output_and_plots(graded):
    answers = {name: result.exercises[0].written_answers for name, result in graded[1].items()}
    plot = answers["plots"]["plot"]
    assert (plot.kind, plot.output, len(plot.pictures)) == ("code", "slope 2", 1)
    assert answers["below"]["words"].text == "Written below."
    assert [answer.text for answer in answers["blank"].values()] == ["", ""]
    assert "PermissionError" in answers["reads_source"]["plot"].output


@pytest.fixture
def small(tmp_path):
    """A quick course, and a student whose answer needs their data and the source's."""
    cells = [answer("x", "x = 3"), tested("three", 1, "assert x == 3")]
    files = {"work.ipynb": kit.notebook(cells), "data/one.dat": "1"}
    root = kit.make_course(tmp_path / "course", files)
    own = {"x": "x = int(open('data/one.dat').read()) + int(open('data/two.dat').read())"}
    work = {"work.ipynb": kit.filled(files["work.ipynb"], own), "data/two.dat": "2"}
    kit.write(root / "submitted/s1", work)
    return root


def test_a_second_run_grades_only_what_has_changed(small):
    counts = [(report.graded, report.reused) for report, _ in (kit.grade(small), kit.grade(small))]
    assert counts == [(1, 0), (0, 1)]
    (small / "source/ps1/data/one.dat").write_text("5")
    with pytest.raises(UserError, match="changed since grading"):
        kit.autograder("export", "csv", small / "runs/ps1", "--out", small / "out")
    assert scores(kit.grade(small)[1]["s1"]) == {"three": 0}
    toy.edit(small / "source/ps1/work.ipynb", "x == 3", "x == 4")
    report, results = kit.grade(small)
    assert results["s1"].score is None and "`three` (0 / 1)" in next(iter(report.faults))


def test_a_students_own_file_may_end_like_one_of_the_sources(small):
    own = toy.write_files(small / "submitted/s2", {"out/data/one.dat": "22", "data/one.dat": "1"})
    shutil.make_archive(own / "work", "zip", small / "submitted/s1")
    files = read_hand_in([own], Course(small).assignment("ps1"))
    assert sorted(files.contents) == ["data/two.dat", "out/data/one.dat", "work.ipynb"]


def test_a_zip_of_the_class_is_graded_with_no_sandbox(small, tmp_path):
    shutil.copytree(small / "submitted/s1", tmp_path / "class/all/s1")
    packed = tmp_path / shutil.make_archive(tmp_path / "class", "zip", tmp_path / "class")
    _, results = kit.grade(small, submissions=packed, unconfined=True)
    assert scores(results["s1"]) == {"three": 1}


def test_a_dask_cluster_grades_it(small, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "host": "127.0.0.1", "protocol": "tcp://"}
    options |= {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, local_directory=str(tmp_path / "dask"), **options
    ) as cluster:
        _, results = kit.grade(small, scheduler=cluster.scheduler_address)
    assert scores(results["s1"]) == {"three": 1}


def test_answers_are_found_whatever_is_done_to_the_other_cells(graded):
    source = Course(graded[0]).assignment("ps1").exercises[0].notebook.cells
    right = kit.filled(kit.released(graded[0], "work"), RIGHT)
    rng = random.Random(0)
    for _ in range(300):
        whole, cells = stripped(right) if rng.random() < 0.5 else copy.deepcopy(right), []
        for cell, given in zip(whole.cells, source, strict=True):
            if not (given.is_fixed and rng.random() < 0.4):
                cells += [cell] * (1 + (rng.random() < 0.2))
            cells += [code("scratch = 1")] * (rng.random() < 0.2)
        document = read_document("work.ipynb", json.dumps({"cells": cells}).encode())
        texts = [cell.text for cell in repair(document.cells, source).cells]
        order = [texts.index(text) for text in (source[0].graded, RIGHT["double"], RIGHT["halve"])]
        last = {
            cell.grade_id: len(texts) - texts[::-1].index(cell.graded)
            for cell in source
            if cell.role == "test"
        }
        assert order == sorted(order)
        assert last["doubles"] > order[1] and min(last["halves"], last["both"]) > order[2]


@pytest.mark.parametrize(
    "value",
    ["0", "1.5", "2", "-1", "nan", "True", "'1'", "1e-3", "1_0e-1", "np.float64(1.0)", "[1]"],
)
def test_partial_credit_is_nbgraders(value):
    assert credit(value, 2) == get_partial_grade({"data": {"text/plain": value}}, 2)


def test_hand_marked_cells_are_marked_at_the_desk(graded, tmp_path):
    root = shutil.copytree(graded[0], tmp_path / "course")
    toy.edit(root / "runs/ps1/run.json", str(graded[0]), str(root))
    marker = Marker(app_of(root / "runs/ps1")).open("plots", "plot", "ps1")
    assert "slope 2" in marker.text("#answer") and len(marker.page.select("#answer img")) == 1
    assert "Plot it." in marker.text("#question") and "plt.plot([1, 2])" in marker.text("#guide")
    marker.save("l2")
    kit.autograder("export", "csv", root / "runs/ps1", "--out", tmp_path / "out")
    finals = {row["id"]: row["final"] for row in rows_of(tmp_path / "out/final-marks.csv")}
    assert (finals["plots"], finals["right"]) == ("8.5", "7")


def test_a_mark_for_output_is_asked_for_again_when_the_code_above_it_changes(tmp_path):
    cells = [
        kit.answer("f", "### BEGIN SOLUTION\nf = 1\n### END SOLUTION"),
        kit.by_hand("table", 2, "print(f)", v4.new_code_cell),
        kit.by_hand("why", 2, "Because."),
    ]
    root = kit.make_course(tmp_path, {"a.ipynb": kit.notebook(cells)})

    def hand_in(**values):
        answers = {"table": "import time\nprint(f, time.time())", "why": "It is so."}
        given = kit.released(root, "a")
        work = {s: kit.filled(given, answers | {"f": f"f = {f}"}) for s, f in values.items()}
        kit.grade(root, {student: {"a.ipynb": whole} for student, whole in work.items()})

    hand_in(s1=1, s2=1)
    rows = [f"{student},{item},1" for student in ("s1", "s2") for item in ("table", "why")]
    kit.write(root, {"marks/ps1/a.csv": "\n".join(["student,item,mark", *rows])})
    kit.write(root, {"submitted/s1/ps1/more.txt": "This makes the notebook run again."})
    hand_in(s2=2)
    said = kit.autograder("export", "csv", root / "runs/ps1", "--out", tmp_path / "out").output
    assert "for now (1):\n  s2: table" in said


def test_another_assignments_notebook_is_not_graded_where_there_are_no_timestamps(tmp_path):
    header, text = prose("Fill in your name."), ["Write `f`.", "Write `g`."]
    ours = [header, prose(text[0]), answer("f", "f = 1"), tested("t", 1, "assert f")]
    theirs = kit.notebook([header, prose(text[1]), answer("g", "g = f = 2")])
    kit.make_course(tmp_path, {"one.ipynb": kit.notebook(ours)})
    kit.write(tmp_path, {"source/ps2/two.ipynb": theirs})
    retyped = kit.notebook([code("f = 3")])
    folders = {
        "both/ps1/one.ipynb": retyped,
        "both/ps2/two.ipynb": theirs,
        "other/ps2/two.ipynb": theirs,
        "loose/one.ipynb": retyped,
        "loose/two.ipynb": theirs,
        "misfiled/ps2/one.ipynb": retyped,
        "misfiled/ps2/two.ipynb": theirs,
    }
    kit.write(tmp_path / "submitted", folders)
    results = kit.grade(tmp_path)[1]
    totals = {id_: result.score for id_, result in results.items()}
    assert totals == {"both": 1, "loose": 1, "misfiled": 1}
    assert "two.ipynb" not in " ".join(results["both"].flags)


def test_a_notebook_may_ask_for_several_processes(tmp_path):
    text = """
        from sklearn.cluster import KMeans
        from sklearn.model_selection import cross_val_score
        assert len(cross_val_score(KMeans(1), [[0], [1]], cv=2, n_jobs=2)) == 2
        import multiprocessing
        assert multiprocessing.Pool(2).map(abs, [-1, 2]) == [1, 2]
        def square(x):
            return x * x
        assert multiprocessing.Pool(2).map(square, [-1, 2]) == [1, 4]
    """
    files = {"work.ipynb": kit.notebook([tested("jobs", 1, text)])}
    _, results = kit.grade(kit.make_course(tmp_path, files), {"s1": files})
    assert results["s1"].score == 1
