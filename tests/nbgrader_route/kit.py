"""Runs nbgrader's commands on a course that `autograder nbgrader` made."""

import contextlib
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from unittest import mock

import nbformat
from jupyter_core.application import NoStart
from nbgrader.api import Gradebook
from nbgrader.apps.nbgraderapp import NbGraderApp
from nbgrader.validator import Validator

from autograder.course.model import Course
from autograder.gradebook.graded_run import open_run
from autograder.gradebook.plain import export_csv
from autograder.platforms.nbgrader.course_folder import set_up
from tests import toy
from tests.handout.filled import with_answers

SCRIPTS = Path(sysconfig.get_path("scripts"))
ON_TIME = "2026-03-01 12:00:00.000000 UTC"
TOY_ANSWERS = toy.RIGHT | {"pick": 'pick = "b"', "ratio": "ratio = 0.75"}
BESSEL = toy.body("spread", "return x.var(axis=0, ddof=1)")


def own_jupyter_folders(root):
    """The environment in which nobody's own Jupyter settings are read or written."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {name: str(root / name.lower()) for name in names}


def inactive_environment():
    """As for someone who types `.venv/bin/nbgrader`: alembic is not on PATH."""
    folders = os.environ["PATH"].split(os.pathsep)
    path = [folder for folder in folders if not Path(folder, "alembic").exists()]
    return os.environ | {"PATH": os.pathsep.join(path), "OMP_NUM_THREADS": "1", "COLUMNS": "200"}


def script(cwd, name, *arguments, under=(), status=0):
    """An installed command, in a process of its own."""
    done = subprocess.run(
        [*under, str(SCRIPTS / name), *map(str, arguments)],
        cwd=cwd,
        env=inactive_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def nbgrader(cwd, *arguments, status=0):
    """The same application as the command runs, without its three seconds of imports."""
    app, said, ended = NbGraderApp.instance(), io.StringIO(), 0
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(said),
        contextlib.redirect_stderr(said),
        mock.patch.object(Validator, "stream", said),
        mock.patch.object(sys, "path", sys.path[:]),
        mock.patch.object(sys, "excepthook", sys.excepthook),
    ):
        try:
            app.initialize(list(map(str, arguments)))
            app.start()
        except NoStart:
            pass  # how a Jupyter application says that its subcommand has run
        except SystemExit as stop:
            ended = stop.code or 0
        finally:
            app.reset()
    assert ended == status, said.getvalue()
    assert "Traceback" not in said.getvalue() or status, said.getvalue()
    return said.getvalue()


def bytes_under(folder):
    """Every file but `marks-seen.json`, which notes the time of each look at `marks/`."""
    files = (p for p in folder.rglob("*") if p.is_file() and p.name != "marks-seen.json")
    return {p.relative_to(folder): p.read_bytes() for p in files}


def fill(folder, files):
    """Leave only these files in a folder. Each is a notebook, a text or bytes."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in files.items():
        content = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


class Hub:
    """An nbgrader course, and the course that it was made from."""

    def __init__(self, course, root, assignment="toy", url=None):
        self.course, self.root, self.assignment = course, root, assignment
        self.url = url or f"sqlite:///{root / 'gradebook.db'}"

    def __call__(self, *arguments, status=0):
        return nbgrader(self.root, *arguments, status=status)

    def update(self, *only):
        return "\n".join(set_up(Course(self.course), self.root, only or [self.assignment]))

    def copy(self, folder):
        """Both folders, with all that has been graded so far."""
        hub = Hub(folder / "course", folder / "hub", self.assignment)
        shutil.copytree(self.course, hub.course)
        shutil.copytree(self.root, hub.root)
        toy.edit(hub.root / "nbgrader_config.py", str(self.course), str(hub.course))
        toy.edit(hub.runs / "run.json", str(self.root.parent), str(folder))
        return hub

    def configure(self, text):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write(text + "\n")

    def released(self):
        return nbformat.read(self.root / "release" / self.assignment / self.notebook_name, 4)

    @property
    def notebook_name(self):
        return f"{self.assignment}.ipynb"

    def toy_notebook(self, written="Because it grows.", **changes):
        notebook = with_answers(self.released(), TOY_ANSWERS | changes)
        next(cell for cell in notebook.cells if cell.id == "powers_written").source = written
        return notebook

    def hand_in(self, student, files, timestamp=ON_TIME):
        """As `collect` leaves it. `files` may be the notebook alone."""
        folder = self.root / "submitted" / student / self.assignment
        files = {self.notebook_name: files} if "cells" in files else files
        fill(folder, files | ({"timestamp.txt": timestamp} if timestamp else {}))

    def open_exchange(self):
        (self.root.parent / "exchange").mkdir()
        self.configure(self.exchange_settings + "c.ExchangeCollect.check_owner = False")

    @property
    def exchange_settings(self):
        exchange = str(self.root.parent / "exchange")
        return f"c.Exchange.root = {exchange!r}\nc.Exchange.cache = 'cache'\n"

    def home(self, student):
        return self.root.parent / "homes" / student

    def submit(self, student, files):
        """Hand in these files with nbgrader's own command, from the student's own folder."""
        fill(self.home(student) / self.assignment, files)
        (self.home(student) / "nbgrader_config.py").write_text(
            f"{self.exchange_settings}c.CourseDirectory.course_id = {self.root.name!r}\n"
            f"c.CourseDirectory.student_id = {student!r}"
        )
        nbgrader(self.home(student), "submit", self.assignment)

    def autograded(self, student):
        return self.root / "autograded" / student / self.assignment / self.notebook_name

    def feedback(self, student):
        return self.root / "feedback" / student / self.assignment / f"{self.assignment}.html"

    @property
    def runs(self):
        return self.root / "autograder-runs" / self.assignment

    def gradebook(self):
        return Gradebook(self.url, course_id="")

    def totals(self):
        with self.gradebook() as book:
            return {s.student_id: s.score for s in book.assignment_submissions(self.assignment)}

    def grades(self, student):
        with self.gradebook() as book:
            notebook = book.find_submission_notebook(self.assignment, self.assignment, student)
            return {grade.name: grade.to_dict() for grade in notebook.grades}

    def auto_scores(self, student):
        return {name: grade["auto_score"] for name, grade in self.grades(student).items()}

    def mark(self, student, cell, score, comment=None, extra=None):
        """What the formgrader's handlers write."""
        where = (cell, self.assignment, self.assignment, student)
        with self.gradebook() as book:
            grade = book.find_grade(*where)
            grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
            if comment:
                book.find_comment(*where).manual_comment = comment
            book.db.commit()

    def exported(self):
        with (self.root / "grades.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["assignment"] == self.assignment]
        return {row["student_id"]: float(row["score"]) for row in rows}

    def our_export(self, column):
        """A column of what `autograder export csv` writes."""
        with open_run(self.runs) as run:
            export_csv(run, self.root / "ours", roster=None, zero_missing=False)
        with (self.root / "ours/final-marks.csv").open(encoding="utf-8-sig") as file:
            return {row["id"]: float(row[column]) for row in csv.DictReader(file)}
