"""Provided files, starters that are packages, and files that a student hands in besides code."""

import io
import json
import textwrap
import zipfile

import numpy as np
import pytest

from autograder.submission.files import read_files
from autograder.submission.loader import copies_notes
from tests.shapes.kit import HEAD, changed, course, marker, scores
from tests.toy import autograder, write_files

LAYERS = """
    def double(x):
        ### BEGIN SOLUTION
        return 2 * x
        ### END SOLUTION
"""
NET = """
    from ..utils import scaled

    def net(x):
        ### BEGIN SOLUTION
        return scaled(x) + 1
        ### END SOLUTION
"""
UTILS = """
    from pathlib import Path

    from .layers import *

    def scaled(x):
        return double(x) * float((Path(__file__).parent / "gain.txt").read_text())
"""
HIDDEN = '''
    def test_double(student, rng):
        """Doubles."""
        x = rng.normal(size=3)
        assert_matches(student.double(x), 2 * x)

    def test_net(student, reference, rng):
        """The net."""
        x = rng.normal(size=3)
        assert_matches(student.net(x), reference.net(x))
'''


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return course(
        tmp_path_factory.mktemp("package"),
        "provides: [pkg/]\nfunctions: {double: {points: 1}, net: {points: 2}}",
        None,
        HIDDEN,
        public={"pkg/__init__.py": "", "pkg/utils.py": UTILS, "pkg/gain.txt": "3"},
        secret={"reference/pkg/layers.py": LAYERS, "reference/pkg/nets/net.py": NET},
    )


@pytest.fixture(scope="module")
def mark(package):
    with marker(package) as mark:
        yield mark


@pytest.mark.parametrize(
    ("layers", "net"),
    [
        ("pkg/layers.py", "pkg/nets/net.py"),
        ("layers.py", "nets/net.py"),
        ("layers.py", "net.py"),
        ("pkg (1)/layers.py", "pkg (1)/nets/net.py"),
        ("pkg/layers (1).py", "pkg/nets/my_net.py"),
        ("hw/code/pkg/layers.py", "hw/code/pkg/nets/net.py"),
    ],
)
def test_a_package_is_graded_however_it_was_packed(mark, layers, net):
    helper = "/".join([*layers.split("/")[:-1], "mine.py"])
    own = "from .mine import TWO\n" + changed(LAYERS, "2 * x", "TWO * x")
    parts = mark({layers: own, net: NET, helper: "TWO = 2"})
    assert scores(parts) == {"double": 1, "net": 2}
    assert parts["net"].defined_at.file == net and not parts["net"].helped_by


@pytest.mark.parametrize(
    "files",
    [
        {"pkg (1)/layers.py": LAYERS, "pkg (1)/nets/net.py": NET, "layers.py": "x = 1"},
        {"mine/layers.py": LAYERS, "mine/nets/net.py": NET.replace("..utils", "mine.utils")},
        {
            "pkg/nets/net.py": "def net(x):\n    raise NotImplementedError",
            "done/pkg/nets/net.py": NET,
            "done/pkg/layers.py": LAYERS,
        },
    ],
    ids=["a namesake", "a renamed package", "beside the starter"],
)
def test_imports_still_work_in_a_package_that_has_moved(mark, files):
    assert scores(mark(files)) == {"double": 1, "net": 2}


def test_code_may_use_a_pool_of_threads(mark):
    body = "with ThreadPool(2) as pool:\n            return pool.map(lambda item: 2 * item, x)"
    source = "from multiprocessing.pool import ThreadPool\n" + changed(LAYERS, "return 2 * x", body)
    assert mark({"layers.py": source})["double"].score == 1


def test_a_slip_counts_once_through_provided_code(mark):
    for files in ({"pkg/layers.py": LAYERS.replace("2 *", "3 *")}, {}):
        assert scores(mark(files | {"pkg/nets/net.py": NET})) == {"double": 0, "net": 2}


def test_the_courses_copy_wins_and_the_student_is_told(mark):
    files = {"pkg/layers.py": LAYERS, "pkg/nets/net.py": NET}
    assert mark(files | {"pkg/utils.py": "def scaled(x):\n    return 0"})["net"].score == 2
    assert "`pkg/utils.py` differs from the course's" in mark.result.notes[0]
    mark(files | {"pkg/utils.py": UTILS})
    assert not mark.result.notes


def test_provided_files_cannot_be_changed_but_the_folder_can_be_written(mark):
    body = """open("notes.txt", "w").close()
    try:
        open("pkg/gain.txt", "a").write("0")
    except PermissionError:
        return 2 * x * float(open("pkg/gain.txt").read()) / 3"""
    assert mark({"layers.py": changed(LAYERS, "return 2 * x", body)})["double"].score == 1


def test_a_handout_holds_the_provided_files_and_the_package_without_its_answers(package, tmp_path):
    assert autograder("release", "hw", "--out", tmp_path, cwd=package).returncode == 0
    assert (tmp_path / "pkg/gain.txt").read_text() == "3"
    assert "raise NotImplementedError" in (tmp_path / "pkg/nets/net.py").read_text()
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        inside = [wheel.read(name) for name in wheel.namelist() if "/handout/" in name]
    everything = b"".join([*inside, *(p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())])
    assert b"2 * x" not in everything and b"scaled(x) + 1" not in everything
    assert autograder("release", "hw", "--out", tmp_path, cwd=package).returncode == 0


LOADS = """
    import numpy as np

    def predict(x):
        ### BEGIN SOLUTION
        return x @ np.load("weights.npy")
        ### END SOLUTION
"""


def test_weights_go_from_submit_through_a_zipped_class_to_the_worker(tmp_path):
    check = '''
        def test_predict(student, reference):
            """Predicts."""
            assert_matches(student.predict(np.eye(2)), reference.predict(np.eye(2)))
    '''
    yaml = "collects: [weights.npy]\nfunctions: {predict: {points: 1}}"
    root = course(tmp_path / "course", yaml, LOADS, check)
    np.save(root / "solutions/ex/weights.npy", [1.0, 2.0])
    work = tmp_path / "work"
    assert autograder("release", "hw", "--out", work, cwd=root).returncode == 0
    write_files(work, {"ex.py": changed(LOADS, "np\n", "np\nLOG = 'log.csv'\n"), "log.csv": "1"})
    np.save(work / "weights.npy", [1.0, 2.0])
    said = autograder("submit", cwd=work).stdout
    assert "weights.npy" in said and "Left out: `log.csv`" in said

    other = io.BytesIO()
    np.save(other, [1.0, 3.0])
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as packed:
        packed.write(work / "hw-submission.zip", "s1.zip")
        for student in ("s2", "s3", "s4"):
            packed.write(work / "ex.py", f"{student}/ex.py")
        packed.writestr("s2/weights.npy", other.getvalue())
        packed.write(work / "weights.npy", "s4/saved/Weights (1).npy")
    autograder("grade", "hw", tmp_path / "class.zip", "--jobs", 1, cwd=root)
    results = [
        json.loads(p.read_text()) for p in sorted(root.glob("runs/hw/students/*/result.json"))
    ]
    assert [result["score"] for result in results] == [1, 0, 0, 1]
    assert results[0]["receipt"] in said
    assert results[2]["notes"] == ["`weights.npy` was not found among your files."]

    (work / "saved").mkdir()
    (work / "weights.npy").rename(work / "saved/weights.npy")
    write_files(work, {"ex.py": changed(LOADS, "weights.npy", "saved/weights.npy")})
    said = " ".join(autograder("submit", cwd=work).stdout.split())
    assert "The grader has `saved/weights.npy` as `weights.npy`" in said and "Left out" not in said


def test_a_star_import_does_not_hide_a_function_from_its_stand_in(mark):
    net = """
        from ..layers import *
        from ..other import *
        def net(x):
            return 2 * double(x) + double(x, 2) + ONE
    """
    layers = "def double(x, by=3):\n    return by * x"
    other = {"pkg/other.py": "from .layers import *\nfrom .more import *", "pkg/more.py": "ONE = 1"}
    parts = mark({"pkg/layers.py": layers, "pkg/nets/net.py": net} | other)
    assert scores(parts) == {"double": 0, "net": 2}


@pytest.mark.parametrize(
    ("used", "other"),
    [("w.txt", "w (1).txt"), ("w (10).txt", "w (9).txt"), ("work/w.txt", "old/w.txt")],
)
def test_the_likelier_copy_of_a_collected_file_counts_and_that_is_flagged(tmp_path, used, other):
    write_files(tmp_path, {used: "used", other: "other", "ex.py": ""})
    files = read_files([tmp_path], collects=["w.txt"])
    assert files.collected["w.txt"].strip() == b"used"
    assert copies_notes(files) == [f"`{used}` is used, and not `{other}`."]


def test_code_may_save_over_its_own_collected_file(tmp_path):
    right = "def keep(x):\n    ### BEGIN SOLUTION\n    return x + 1\n    ### END SOLUTION"
    check = 'def test_keep(student):\n    "One more."\n    assert_matches(student.keep(1), 2)'
    yaml = "collects: [w.txt]\nfunctions: {keep: {points: 1}}"
    root = course(tmp_path, yaml, right, check, secret={"w.txt": "1"})
    saving = right.replace("return", "open('w.txt', 'w').write('2'); return")
    write_files(root, {"class/s/ex.py": saving, "class/s/w.txt": "1"})
    autograder("grade", "hw", root / "class", cwd=root)
    assert json.loads((root / "runs/hw/students/s/result.json").read_text())["score"] == 1


SAVING = """
    def train():
        ### BEGIN SOLUTION
        return 1
        ### END SOLUTION

    def predict():
        ### BEGIN SOLUTION
        return float(open("w.txt").read())
        ### END SOLUTION
"""
SLIDING = '''
    def test_train(student):
        """Trains."""
        assert_matches(student.train(), 1)

    def test_predict(student, score):
        """Predicts."""
        score(student.predict(), "As good as the weights")
'''


@pytest.mark.parametrize("once", ["true", "false"])
@pytest.mark.parametrize(("handed_in", "earned"), [("1", 4), ("0.25", 1), (None, 0)])
def test_a_function_is_marked_on_the_file_that_was_handed_in(tmp_path, once, handed_in, earned):
    yaml = "collects: [w.txt]\nfunctions:\n"
    yaml += f"  train: {{points: 1, once: {once}}}\n  predict: {{points: 4}}"
    public = {"test_public.py": HEAD + textwrap.dedent(SLIDING)}
    root = course(tmp_path / "c", yaml, SAVING, SLIDING, public=public, secret={"w.txt": "1"})
    source = changed(SAVING, "return 1", "return open('w.txt', 'w').write('0.5') / 3")
    collected = {"w.txt": handed_in.encode()} if handed_in else {}
    with marker(root) as mark:
        assert scores(mark(source, collected=collected)) == {"train": 1, "predict": earned}
    work = write_files(tmp_path / "work", {"ex.py": source} | dict.fromkeys(collected, handed_in))
    said = autograder("check", work, cwd=root).stdout
    assert "predict" in said and "50%" not in said
