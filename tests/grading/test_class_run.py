import csv
import shutil
import subprocess
import venv
from sysconfig import get_path

import pytest

from autograder.course.model import Course
from autograder.grading import made_from, run
from autograder.grading.engine import Engine
from autograder.grading.job import Conditions, Job
from autograder.submission.files import read_files
from autograder.submission.folder import find_uploads
from tests.grading.classes import contents, make_class, record
from tests.toy import answers, autograder, body, edit, write_files

GRADE = ("grade", "toy", "class", "--out", "out")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    root = make_class(tmp_path_factory.mktemp("once"), 6)
    assert autograder(*GRADE, cwd=root).returncode == 0
    return root


@pytest.fixture
def root(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "course")


@pytest.fixture
def regrade(root, monkeypatch):
    """Grades again, and returns the exercises that a judge was asked to mark, by student."""

    def again(**options):
        asked = {}

        class Watched(Engine):
            def run(self, libraries, function, job):
                asked[job.upload.student] = sorted(job.conditions.suites.keys() - job.known.keys())
                return super().run(libraries, function, job)

        monkeypatch.setattr(run, "Engine", Watched)
        course, uploads = Course(root), find_uploads(root / "class")
        settings = run.RunOptions(jobs=1, **options)
        run.grade_class(course, course.assignment("toy"), uploads, root / "out", settings)
        return asked

    return again


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_run_writes_a_mark_for_every_function_of_every_student(root):
    table = rows(root / "out/grades.csv")
    assert [float(row["score"]) for row in table] == [15, 11, 13, 13.5, 13, 13]
    assert float(table[2]["moments.centre"]) == 2

    result = record(root / "out", "s01")
    assert (result["format"], result["student"], result["assignment"]) == (1, "s01", "toy")
    assert (result["score"], result["max_score"], result["confinement"]) == (11, 15, "landlock")
    spread = result["exercises"][0]["parts"][1]
    assert (spread["function"], spread["status"], spread["diagnosis"]) == (
        "spread",
        "wrong",
        "bessel",
    )
    assert "N - 1" in (root / "out/students/s01/feedback.html").read_text()


def test_a_table_that_was_edited_is_kept_when_a_run_replaces_it(root):
    table = root / "out/grades.csv"
    written = table.read_text()
    for number, column in enumerate(("remark", "group"), 1):
        table.write_text(edited := written.replace("student,", f"{column},student,", 1))
        assert f"history/grades-{number}.csv" in autograder(*GRADE, cwd=root).stdout
        assert (root / f"out/history/grades-{number}.csv").read_text() == edited
        assert table.read_text() == written

    shutil.rmtree(root / "out/students/s01")
    assert "history/grades" not in autograder(*GRADE, "--student", "s02", cwd=root).stdout
    assert "s01" not in table.read_text()


def test_one_job_gives_what_several_do(root):
    assert autograder(*GRADE[:-1], "single", "--jobs", 1, cwd=root).returncode == 0
    assert autograder(*GRADE[:-1], "several", "--jobs", 3, cwd=root).returncode == 0
    assert contents(root / "single") == contents(root / "several")


def test_nothing_changed_means_nothing_is_marked(root, regrade):
    before = contents(root / "out")
    edit(root / "exercises/powers/statement.md", "Write", "Please write")
    assert regrade() == {}
    assert contents(root / "out") == before


def test_a_changed_submission_alone_is_marked_again(root, regrade):
    write_files(root, {"class/s01.py": answers()})
    assert regrade() == {"s01": ["moments", "powers"]}
    assert record(root / "out", "s01")["score"] == 15


def test_equal_submissions_are_marked_once(root, regrade):
    write_files(root, {f"class/{name}/work.py": answers() for name in ("twin_a", "twin_b")})
    assert regrade() == {"twin_a": ["moments", "powers"], "twin_b": []}
    assert record(root / "out", "twin_b")["score"] == 15


def test_a_corrected_suite_regrades_its_exercise_and_keeps_the_history(root, regrade):
    edit(root / "solutions/powers/test_hidden.py", "def test_huge", "def dropped")
    assert set(map(tuple, regrade().values())) == {("powers",)}

    (change,) = rows(root / "out/history/1/changes.csv")
    assert {"s03", "1.5"} <= {value.lstrip("+") for value in change.values()}
    assert "count" in " ".join(change.values())
    assert '"score": 13.5' in (root / "out/history/1/s03/result.json").read_text()
    assert record(root / "out", "s03")["score"] == 15


BOTH = {"moments", "powers"}


@pytest.mark.parametrize(
    ("file", "old", "new", "missed"),
    [
        ("solutions/moments/test_hidden.py", "0.25", "0.5", {"moments"}),
        ("solutions/moments/reference.py", "x + gain", "gain + x", {"moments"}),
        ("solutions/moments/mistakes.py", "You divide", "It divides", {"moments"}),
        ("solutions/powers/key.yaml", "0.001", "0.01", {"powers"}),
        ("exercises/powers/exercise.yaml", "points: 3", "points: 4", {"powers"}),
        ("solutions/seed.txt", "toy", "new", BOTH),
        ("course.yaml", "cpu_seconds: 0.6", "cpu_seconds: 0.7", BOTH),
        ("course.yaml", "memory_mb: 256", "memory_mb: 300", BOTH),
        ("class/s00.py", "3**n", "3 ** n", BOTH),
        ("course.yaml", "title: Torchy", "title: Other", set()),
    ],
)
def test_what_decides_a_mark_is_in_its_key(root, file, old, new, missed):
    edit(root / file, old, new)
    assert missed_exercises(root) == missed


@pytest.mark.parametrize("name", ["autograder", "numpy", "torch", "python"])
def test_another_version_misses_the_cache(root, monkeypatch, name):
    newer = made_from.versions() | {name: "99"}
    monkeypatch.setattr(made_from, "versions", lambda: newer)
    assert missed_exercises(root) == BOTH


def test_an_unconfined_mark_is_not_used_for_a_confined_run(root):
    assert missed_exercises(root, "unconfined") == BOTH


def missed_exercises(root, confinement="landlock"):
    course, upload = Course(root), find_uploads(root / "class")[0]
    conditions = Conditions.of(course.assignment("toy"), course.seed(), confinement)
    job = Job(conditions, upload, read_files(upload.paths))
    return BOTH - job.reusable(run.RunFolder(root / "out").result("s00")).keys()


def test_the_seed_option_changes_the_inputs(root, regrade):
    before = record(root / "out", "s00")["seed_fingerprint"]
    assert len(regrade(seed="another")) == 6
    assert record(root / "out", "s00")["seed_fingerprint"] != before


def test_a_timeout_by_the_wall_clock_is_not_kept_as_a_verdict(root, regrade):
    write_files(root, {"class/s00.py": answers(count=body("count", "import time; time.sleep(99)"))})
    regrade()
    assert regrade() == {"s00": ["powers"]}


def test_a_fault_withholds_exits_1_and_is_not_cached(root):
    suite = root / "solutions/powers/test_hidden.py"
    edit(suite, "249)", "248)")
    broken = autograder(*GRADE, cwd=root)
    assert broken.returncode == 1 and "test_huge" in broken.stdout
    assert {row["score"] for row in rows(root / "out/grades.csv")} == {""}
    assert missed_exercises(root) == {"powers"}
    assert '"score": 15' in (root / "out/history/1/s00/result.json").read_text()


def test_grading_a_late_batch_loses_no_earlier_result(root):
    write_files(root, {"late/s99.py": answers()})
    assert autograder("grade", "toy", "late", "--out", "out", cwd=root).returncode == 0
    table = rows(root / "out/grades.csv")
    assert len(table) == 7 and "earlier result" in table[0]["flags"] and not table[6]["flags"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("grade", "tyo", "class", "--out", "out"), "Use one of: toy, torchy"),
        (("grade", "toy", "absent", "--out", "out"), "absent"),
        (("grade", "torchy", "class", "--out", "out"), "holds the results of `toy`"),
        (("grade", "toy", "class", "--out", "course.yaml"), "course.yaml"),
        ((*GRADE, "--course", "class"), "holds no course.yaml"),
    ],
)
def test_a_wrong_command_gets_a_message(root, arguments, words):
    refused = autograder(*arguments, cwd=root)
    assert refused.returncode == 2
    assert words in refused.stderr and "Traceback" not in refused.stderr


def test_one_student_is_regraded_and_the_others_are_left_alone(root):
    write_files(root, {"class/s01.py": answers(), "class/s02.py": answers()})
    assert autograder(*GRADE, "--student", "s01", cwd=root).returncode == 0
    table = rows(root / "out/grades.csv")
    assert [float(row["score"]) for row in table] == [15, 15, 13, 13.5, 13, 13]
    assert not any(row["flags"] for row in table)


def test_results_go_into_the_course_by_default(root):
    assert autograder("grade", "toy", ".", "--course", root, cwd=root / "class").returncode == 0
    assert len(rows(root / "runs/toy/grades.csv")) == 6


@pytest.mark.parametrize("name", ["grades.csv", "report.html", "students/notes.txt"])
def test_a_file_that_grade_did_not_write_is_never_replaced(root, name):
    write_files(root, {f"mine/{name}": "my own"})
    refused = autograder(*GRADE[:-1], "mine", cwd=root)
    assert refused.returncode == 2 and "did not write" in refused.stderr
    assert contents(root / "mine") == {name: b"my own"}


def test_a_result_records_what_it_was_made_from(root, regrade):
    def made_from():
        return record(root / "out", "s00")["exercises"][1]["made_from"]

    def changed_by(file, old, new):
        before = made_from()
        edit(root / file, old, new)
        regrade()
        return {name for name, value in made_from().items() if value != before[name]}

    assert changed_by("class/s00.py", "3**n", "3 ** n") == {"submission"}
    assert changed_by("solutions/powers/test_hidden.py", "(4, 20)", "(5, 20)") == {"suite"}
    assert changed_by("solutions/seed.txt", "toy", "new") == {"seed"}


def test_a_student_is_marked_again_once_their_package_is_installed(root, tmp_path):
    """A second environment, which sees this one's packages, takes the new package."""
    venv.create(tmp_path / "env")
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({get_path('purelib')!r})")
    write_files(root, {"class/s00.py": answers(count="from cubes import count")})
    grade = [tmp_path / "env/bin/python", "-m", "autograder", *GRADE, "--student", "s00"]
    scores = []
    for _ in range(2):
        subprocess.run(grade, cwd=root, check=True, capture_output=True)
        scores.append(record(root / "out", "s00")["score"])
        (packages / "cubes.py").write_text("def count(n):\n    return 3**n")
    assert scores == [12, 15]


def test_an_edit_in_mid_run_changes_no_mark(root, monkeypatch):
    reference = root / "solutions/moments/reference.py"
    right = reference.read_text()

    class Meddled(Engine):
        def run(self, *arguments):
            reference.write_text(right.replace("x + gain", "x - gain"))
            return super().run(*arguments)

    monkeypatch.setattr(run, "Engine", Meddled)
    course, uploads = Course(root), find_uploads(root / "class")
    run.grade_class(course, course.assignment("toy"), uploads, root / "new", run.RunOptions(jobs=1))
    assert contents(root / "new") == contents(root / "out")


def test_a_correction_that_was_broken_at_first_is_compared_with_the_last_real_mark(root, regrade):
    suite = root / "solutions/powers/test_hidden.py"
    edit(suite, "def test_huge(", "def dropped((")
    regrade()
    edit(suite, "dropped((", "dropped(")
    regrade()
    (change,) = rows(root / "out/history/2/changes.csv")
    assert {"s03", "1.5"} <= {value.lstrip("+") for value in change.values()}


def test_a_result_that_cannot_be_stored_stops_no_other(root):
    (root / "out/students/s00/feedback.html").unlink()
    write_files(root, {"out/students/s00/feedback.html/in-the-way": ""})
    edit(root / "solutions/powers/test_hidden.py", "def test_huge", "def dropped")
    stopped = autograder(*GRADE, "--jobs", 1, cwd=root)
    assert stopped.returncode == 2 and "s00" in stopped.stderr and "Traceback" not in stopped.stderr
    assert record(root / "out", "s03")["score"] == 15


def test_no_text_of_a_students_stops_the_class(root):
    half = "print('\\ud83d')\nraise ValueError('\\udc00')"
    write_files(root, {"class/s00.py": answers(affine=body("affine", half))})
    assert autograder(*GRADE, cwd=root).returncode == 0
    assert float(rows(root / "out/grades.csv")[0]["score"]) == 13


@pytest.mark.parametrize("cache", ["kept", "damaged", "not writable"])
def test_the_cache_of_known_mistakes_changes_no_result(root, tmp_path, monkeypatch, cache):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    if cache == "not writable":
        (tmp_path / "cache").touch()
    else:
        assert autograder(*GRADE[:-1], "first", cwd=root).returncode == 0
        files = list((tmp_path / "cache/dl-autograder").iterdir())
        assert files and not any(path.stat().st_mode & 0o077 for path in files)
        for path in files * (cache == "damaged"):
            path.write_bytes(path.read_bytes()[:-9])
    assert autograder(*GRADE[:-1], "second", cwd=root).returncode == 0
    assert contents(root / "second") == contents(root / "out")


def test_a_student_with_an_earlier_ones_files_is_not_called_unchanged(root):
    write_files(root, {f"same/s{at}/work.py": answers() for at in range(3)})
    done = autograder("grade", "toy", "same", "--out", "new", "-j", 1, cwd=root)
    assert "Graded now: 3. Unchanged: 0." in done.stdout
