"""The zip, the deadline and the result's layout, with no code being run."""

import json
import subprocess
import zipfile
from importlib import metadata as installed

import pytest

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.result import ExerciseResult, PartResult
from autograder.gradebook.final import Lateness
from autograder.platforms.gradescope.bundle import export_gradescope
from autograder.platforms.gradescope.lateness import lateness_of
from autograder.platforms.gradescope.layout import Settings
from autograder.platforms.gradescope.results import Report
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from tests.gradescope.container import dated_course, metadata, seen_at_once, valid
from tests.toy import answers, autograder

TOY = Settings(assignment="toy")
LATE = "2026-03-30T12:00:00+02:00"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = dated_course(tmp_path_factory.mktemp("course"))
    rows = "student;assignment;days\nS2@Example.org;toy;1\nZwei, Synthetic;toy;5\nelse;torchy;9\n"
    (root / "extensions.csv").write_text(rows)
    return Course(root)


@pytest.fixture(scope="module")
def exported(course, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    options = ("--out", out, "--show-marks", "after-due-date")
    done = autograder("export", "gradescope", "toy", *options, cwd=course.root)
    assert done.returncode == 0, done.stderr
    assert "holds the solutions" in done.stdout and "points to 15" in done.stdout
    assert "manual grading and add: powers (2)" in done.stdout
    with zipfile.ZipFile(out / "autograder.zip") as archive:
        yield archive


def test_the_zip_holds_its_scripts_and_one_assignment(exported):
    for script in ("setup.sh", "run_autograder"):
        text = exported.read(script)
        assert exported.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        assert text.startswith(b"#!/bin/bash\n") and b"\r" not in text
        subprocess.run(["bash", "-n"], input=text, check=True)
    assert not [name for name in exported.namelist() if "/desk/" in name]
    own = [name for name in exported.namelist() if not name.startswith("engine/")]
    assert "course/solutions/powers/key.yaml" in own
    assert not any(b"torch" in exported.read(name) or "nets" in name for name in own)
    settings = Settings.model_validate_json(exported.read("gradescope.json"))
    assert settings.marks_visible == "after_due_date" and len(settings.extensions) == 2
    pins = exported.read("constraints.txt").decode().split()
    assert f"pydantic-core=={installed.version('pydantic-core')}" in pins


def test_torch_is_the_cpu_build_of_the_version_here(course, tmp_path):
    for _ in range(2):  # its own earlier zip may be replaced
        path = export_gradescope(course, Settings(assignment="torchy"), tmp_path / "a.ZIP").path
    assert path == tmp_path / "a.ZIP" and path.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(path) as archive:
        assert b"--torch-backend cpu" in archive.read("setup.sh")
        version = installed.version("torch").partition("+")[0]
        assert f"torch=={version}" in archive.read("constraints.txt").decode().split()


def test_the_zip_replaces_nothing_and_never_lies_where_a_handout_would_take_it(course, tmp_path):
    for name in ("other.zip", "notes.txt"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(UserError, match=name):
            export_gradescope(course, TOY, tmp_path / name)
        assert (tmp_path / name).read_text() == "mine"
    with pytest.raises(UserError, match="holds solutions"):
        export_gradescope(course, TOY, course.root / "exercises/powers")


@pytest.mark.parametrize(
    ("content", "fraction"),
    [
        (metadata("2026-03-28T16:04:59.999999-07:00"), 0),  # the last minute of grace
        (metadata("2026-03-28T16:05:00-07:00"), 0.1225),
        (metadata(LATE), 0.245),
        (metadata(LATE, email="s2@example.org"), 0.1225),
        (metadata(LATE, name="Synthetic Zwei"), 0),
        (metadata(LATE, assignment=metadata()["assignment"]), 0.245),
        (metadata(LATE, assignment={"due_date": "2026-04-09T15:59:00-07:00"}), 0),
        (metadata(LATE) | {"users": [{"email": "s1@x.org"}, {"email": "s2@example.org"}]}, 0.1225),
        (metadata(LATE) | {"users": [None, 3]}, None),
        (metadata("2026-03-30T12:00:00"), None),
        (metadata("0001-01-01T00:00:00+14:00"), None),
        (metadata(17), None),
        ([], None),
    ],
)
def test_lateness(course, exported, tmp_path, content, fraction):
    (tmp_path / "m.json").write_text(json.dumps(content))
    settings = Settings.model_validate_json(exported.read("gradescope.json"))
    late = lateness_of(course, course.assignment("toy"), settings, tmp_path / "m.json")
    assert (late.fraction, late.unknown) == (fraction or 0, fraction is None)


def report_of(course, source, name="work.py"):
    assignment = course.assignment("toy")
    work = load_work(Files({name: source.encode()}, "r"), assignment)
    return Report(assignment, "after_published", "user", Lateness(), work, [name], "r")


def marked(exercise, share, message=""):
    status = "passed" if share == 1 else "wrong"
    parts = [
        PartResult(
            function=name, score=most * share, max_score=most, status=status, message=message
        )
        for name, most in exercise.points.items()
    ]
    score = exercise.max_score * share
    return ExerciseResult(id=exercise.id, score=score, max_score=exercise.max_score, parts=parts)


def test_what_shows_at_once_does_not_depend_on_the_hidden_checks(course):
    report = report_of(course, answers())
    before = valid(report.content())
    assert before["score"] == -1
    for share in (0, 0.5, 1):
        report.marked = {e.id: marked(e, share, "Why.") for e in report.assignment.exercises}
        assert report.content()["score"] == 15 * share
        assert seen_at_once(valid(report.content())) == seen_at_once(before)


def test_a_students_text_is_bounded_plain_text(course):
    written = 'powers_written = """<script>a\r\nb</script>"""\n'
    report = report_of(course, answers() + written, name="x\n\x1b[2J.py")
    noise = "\x1b[31m\r\n\ud800" * 100_000
    report.public = report.marked = {e.id: marked(e, 0, noise) for e in report.assignment.exercises}
    text = json.dumps(valid(report.content()), ensure_ascii=False)
    assert len(text.encode()) < 120_000 and "\\u001b" not in text
    assert "<script>a\\nb</script>" in text
