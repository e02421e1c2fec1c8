"""A small course, and synthetic downloads of it. Its assignment has 5 + 2 written points."""

import csv
import io
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from typer.testing import CliRunner

from autograder.cli import build_app
from tests import toy

# The clocks go forward in the night after this deadline.
COURSE = """\
title: Synthetic course
timezone: Europe/Berlin
late: {grace_minutes: 10, percent_per_day: 10, cutoff_days: 3}
assignments:
  week1: {title: Powers, exercises: [powers], due: 2026-03-28 23:59}
  week2: {title: Moments, exercises: [moments], due: 2026-04-11 23:59}
"""
FULL = 'def count(n):\n    return 3**n\n\npick = "b"\nratio = 0.75\n'
ANSWERED = FULL + 'powers_written = "=Because, it triples."\n'
FOUR = FULL.replace('"b"', '"a"')
TWO = FULL.replace("3**n", "3 * n")


def make_course(root):
    toy.make_course(root)
    (root / "course.yaml").write_text(COURSE)
    return root


def make_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def write_csv(path, rows, encoding="utf-8-sig", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(stream.getvalue().encode(encoding))
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


@dataclass
class Term:
    root: Path

    @classmethod
    def graded(cls, root, files):
        term = cls(root)
        make_course(term.course)
        make_zip(root / "download.zip", files)
        term.grade()
        return term

    @property
    def course(self):
        return self.root / "course"

    @property
    def run(self):
        return self.root / "run"

    @property
    def out(self):
        return self.root / "upload"

    def grade(self):
        arguments = [self.root / "download.zip", "--out", self.run, "--course", self.course]
        done = toy.autograder("grade", "week1", *arguments, "--jobs", 1)
        assert done.returncode == 0, done.stdout + done.stderr

    def copy(self, folder):
        return Term(shutil.copytree(self.root, folder / "term"))

    def export(self, kind, *options, code=0):
        out = [] if kind == "written" else ["--out", self.out]
        arguments = ["export", kind, self.run, "--course", self.course, *out, *options]
        arguments = list(map(str, arguments))
        done = CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    def marks(self, text, name="marks.csv"):
        toy.write_files(self.course / "marks" / "week1", {name: text})

    def finals(self, column="final"):
        header, *rows = read_csv(self.out / "final-marks.csv")
        return {row[0]: row[header.index(column)] for row in rows}

    def noted(self, heading):
        """The items under a heading of notes.txt."""
        items, inside = [], False
        for line in (self.out / "notes.txt").read_text().splitlines():
            if not line.startswith(" "):
                inside = line.startswith(heading + " (")
            elif inside:
                items.append(line.strip())
        return items
