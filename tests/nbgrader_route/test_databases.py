"""A gradebook that `db_url` puts somewhere other than `gradebook.db`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from autograder.course.errors import UserError
from autograder.gradebook.graded_run import open_run
from autograder.gradebook.slip_days import final_marks
from tests import toy
from tests.nbgrader_route.kit import BESSEL, Hub, bytes_under, script

PASSWORD = "synthetic-pass-7c41"


@pytest.fixture
def postgresql():
    """The URL of a server of its own, which listens on a Unix socket and asks for a password."""
    pytest.importorskip("psycopg", reason="the PostgreSQL driver psycopg is not installed")
    places = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if (initdb := shutil.which("initdb", path=os.pathsep.join(places))) is None:
        pytest.skip("PostgreSQL's server is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(name, *arguments):
            command = [Path(initdb).with_name(name), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "marker", "--pwfile=password", "-A", "scram-sha-256", "-EUTF8", "-N")
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h '' -k {folder}")
        try:
            yield f"postgresql+psycopg://marker:{PASSWORD}@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def test_postgresql(postgresql, tmp_path, monkeypatch):
    hub = Hub(toy.make_course(tmp_path / "course"), tmp_path / "hub", url=postgresql)
    monkeypatch.setenv("GRADEBOOK_URL", postgresql)
    hub.root.mkdir()
    hub.configure("import os\nc.CourseDirectory.db_url = os.environ['GRADEBOOK_URL']")
    hub.configure("c.CourseDirectory.course_id = 'toy'\nc.DlAutograder.jobs = 1")
    said = hub.update() + hub("generate_assignment", "toy")
    hub.hand_in("slip", hub.toy_notebook(spread=BESSEL))
    said += hub("autograde", "toy")
    hub.mark("slip", "centre", 1)
    toy.write_files(hub.course, {"marks/toy/a.csv": "student,item,mark\nslip,powers_written,2"})
    said += hub("export") + hub("generate_feedback", "toy")
    export = ("autograder", "export", "csv", hub.runs, "--out", hub.root / "ours")
    said += script(tmp_path, *export)
    assert "Marks from postgresql database postgres" in said
    assert hub.exported() == hub.our_export("final") == {"slip": 10}
    assert not (hub.root / "gradebook.db").exists()
    assert not [name for name, data in bytes_under(tmp_path).items() if PASSWORD.encode() in data]

    for url, message in {
        postgresql.replace(PASSWORD, f"{PASSWORD}x"): "authentication failed",
        postgresql.replace(PASSWORD, f"x@{PASSWORD}"): "write @ as %40",
        f"marker:{PASSWORD}": "not the URL of a database",
    }.items():
        monkeypatch.setenv("GRADEBOOK_URL", url)
        for command in (hub.update, lambda: hub.our_export("final")):
            with pytest.raises(UserError, match=message) as refusal:
                command()
            said += str(refusal.value)
    assert PASSWORD not in said


def test_a_file_of_another_name(hub, tmp_path):
    hub.mark("right", "centre", 1)
    (hub.root / "gradebook.db").rename(hub.root / "marks.db")
    with pytest.raises(UserError, match="no gradebook with `toy` was found"):
        hub.our_export("final")

    hub("export", "--db", "sqlite:///marks.db")
    hub.configure("c.CourseDirectory.db_url = 'sqlite:///marks.db'")
    assert hub.our_export("final") == hub.exported() == {"right": 12, "slip": 11}


def finals(run):
    with open_run(run) as graded:
        return {marked.person.id: marked.final.mark for marked in final_marks(graded, [])}


def test_a_run_of_autograder_grade_on_the_collected_work(hub, tmp_path):
    hub.mark("right", "centre", 1)
    hub.mark("slip", "spread", 1)
    (hub.root / "gradebook.db").rename(hub.root / "marks.db")
    hub.configure("c.CourseDirectory.db_url = 'sqlite:///marks.db'")
    hub.hand_in("slip", hub.toy_notebook())  # which the marker has not seen
    run = tmp_path / "run"
    script(hub.course, "autograder", "grade", "toy", hub.root / "submitted", "--out", run)
    assert finals(run) == {"right": 12, "slip": 15}

    # A file of that name around any other submissions could be a student's, so it is not run.
    info, canary = run / "run.json", tmp_path / "ran"
    hub.configure(f"open({str(canary)!r}, 'w').close()")
    toy.edit(info, "hub/submitted", "hub/work")
    with pytest.raises(UserError, match=f"add `gradebook: {hub.root}` to course.yaml"):
        finals(run)
    toy.edit(info, "hub/work", "hub")
    assert finals(run) == {"right": 15, "slip": 15} and not canary.exists()
    toy.edit(hub.course / "course.yaml", "title: Toy\n", "title: Toy\ngradebook: ../hub\n")
    assert finals(run) == {"right": 12, "slip": 15}
