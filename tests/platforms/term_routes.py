"""Takes a model's term through each platform, with the commands that an instructor would use."""

import csv
import re
import shutil

import yaml
from typer.testing import CliRunner

from autograder.cli import build_app
from tests import toy
from tests.platforms.term import read_csv, unzipped, write_csv
from tests.platforms.term_model import OUT_OF, STUDENTS


def autograder(*arguments, code=0):
    arguments = list(map(str, arguments))
    done = CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def rows_of(path):
    header, *rows = read_csv(path)
    return [dict(zip(header, row, strict=True)) for row in rows]


def name_of(student):
    """The first two are namesakes."""
    return f"Student {'AABCDEF'[STUDENTS.index(student)]}"


def source_of(work, number):
    return (
        f"def count(n):\n    return {'3**n' if work.count else '-1'}\n\n"
        f"pick = {'b' if work.quiz else 'a'!r}\nratio = {0.75 if work.quiz == 2 else 0.1}\n"
        f"powers_written = 'Attempt {number}.'\n"
    )


class Folders:
    """Folders with nbgrader's timestamps, and a roster. The other routes change what differs."""

    can_withdraw = False

    def __init__(self, model, root):
        self.model, self.root, self.out = model, root, root / "out"
        self.course, self.sources = toy.make_course(root / "course"), {}
        late = {"grace_minutes": 10, "percent_per_day": model.percent, "cutoff_days": model.cutoff}
        spec = {"title": "Synthetic", "timezone": "UTC", "count_written": True}
        spec |= {"late": late | {"slip_days": model.budget}, "drop_lowest": model.drop}
        spec["assignments"] = {
            id_: {"title": f"Sheet {id_}", "exercises": ["powers"], "due": str(due)}
            | {"weight": model.weight[id_]}
            for id_, due in model.due.items()
        }
        (self.course / "course.yaml").write_text(yaml.safe_dump(spec))

    def run(self, id_):
        return self.course / "runs" / id_

    def called(self, student):
        """How the instructor's files name a student."""
        return f"{student}@example.org"

    def works(self, id_):
        """Yield those who have handed in, with their work and its text."""
        for student in STUDENTS:
            if work := self.model.own[id_, student].work:
                source = self.sources.setdefault(work, source_of(work, len(self.sources)))
                yield student, work, source

    def files(self, id_, student, work, source):
        stamp = f"{self.model.handed_in(id_, work):%Y-%m-%d %H:%M:30} UTC"
        return {f"{student}/powers.py": source, f"{student}/timestamp.txt": stamp}

    def grade(self, id_):
        folder = self.root / "download"
        shutil.rmtree(folder, ignore_errors=True)
        for each in self.works(id_):
            toy.write_files(folder, self.files(id_, *each))
        autograder("grade", id_, folder, "--course", self.course)

    def export(self, id_):
        """Return the marks by student, and the students' pages."""
        rows = [["id", "name", "email"], *([s, name_of(s), self.called(s)] for s in STUDENTS)]
        roster = write_csv(self.root / "roster.csv", rows)
        autograder("export", "csv", self.run(id_), "--roster", roster, "--out", self.out)
        marks = {row["id"]: row["final"] for row in rows_of(self.out / "final-marks.csv")}
        return marks, self.pages(r"(s\d)", str)

    def pages(self, pattern, student_of):
        pages = unzipped(self.out / "feedback.zip")
        return {student_of(re.search(pattern, name)[1]): page for name, page in pages.items()}


class Moodle(Folders):
    can_withdraw = True

    def number(self, id_, student):
        """Each assignment gives the same numbers to other people."""
        return str(100 + (STUDENTS.index(student) + self.model.ids.index(id_)) % len(STUDENTS))

    def files(self, id_, student, work, source):
        folder = f"{name_of(student)}_{self.number(id_, student)}_assignsubmission_file"
        return {} if work.withdrawn else {f"{folder}/powers.py": source}

    def export(self, id_):
        header = "Identifier,Full name,Email address,Status,Grade,Maximum grade"
        rows = [[*header.split(","), "Last modified (submission)", "Feedback comments"]]
        for student in STUDENTS:
            work, status, time = self.model.own[id_, student].work, "No submission", "-"
            if work and not work.withdrawn:
                status, time = "Submitted", f"{self.model.handed_in(id_, work):%Y-%m-%d %H:%M}"
            person = [f"Participant {self.number(id_, student)}", name_of(student)]
            rows.append([*person, self.called(student), status, "", OUT_OF + 1, time, ""])
        sheet = write_csv(self.root / "sheet.csv", rows)
        autograder("export", "moodle", self.run(id_), "--worksheet", sheet, "--out", self.out)
        filled = rows_of(self.out / "worksheet.csv")
        marks = {row["Email address"][:2]: unscaled(row["Grade"]) for row in filled}
        students = {self.number(id_, student): student for student in STUDENTS}
        return marks, self.pages(r"_(\d+)_", students.get)


def unscaled(grade):
    return float(grade) * OUT_OF / (OUT_OF + 1)


class Canvas(Folders):
    def files(self, id_, student, work, source):
        name = name_of(student).replace(" ", "").lower()
        return {f"{name}_1{student[1]}_90{student[1]}_powers.py": source}

    def export(self, id_):
        times = [[self.called(s), self.model.handed_in(id_, w)] for s, w, _ in self.works(id_)]
        write_csv(self.course / "marks" / id_ / "times.csv", [["student", "submitted"], *times])
        rows = [["Student", "ID", "SIS Login ID", "Section", f"Sheet {id_} (7)"]]
        rows.append(["Points Possible", "", "", "", OUT_OF + 1])
        rows += [[name_of(s), f"1{s[1]}", self.called(s), "A", ""] for s in STUDENTS]
        sheet = write_csv(self.root / "sheet.csv", rows)
        autograder("export", "canvas", self.run(id_), "--gradebook", sheet, "--out", self.out)
        filled = read_csv(self.out / "gradebook.csv")[1:]
        marks = {row[2][:2]: unscaled(row[4]) for row in filled}
        return marks, self.pages(r"_1(\d)_", "s{}".format)


class Nbgrader(Folders):
    def __init__(self, model, root):
        from tests.nbgrader_route.kit import Hub

        super().__init__(model, root)
        self.hubs = {id_: Hub(self.course, root / "hub", id_) for id_ in model.ids}
        self.hubs["a"].update(*model.ids)
        for id_, hub in self.hubs.items():
            hub("generate_assignment", id_)
        with hub.gradebook() as book:
            for student in STUDENTS:
                book.add_student(student)

    def run(self, id_):
        return self.hubs[id_].runs

    def called(self, student):
        return student

    def grade(self, id_):
        for student, work, source in self.works(id_):
            stamp = self.files(id_, student, work, source)[f"{student}/timestamp.txt"]
            self.hubs[id_].hand_in(student, {"powers.py": source}, stamp)
        self.hubs[id_]("autograde", id_)

    def export(self, id_):
        hub = self.hubs[id_]
        hub("export", "--assignment", id_)
        with (hub.root / "grades.csv").open() as file:
            rows = list(csv.DictReader(file))
        # nbgrader writes 0 for someone who has neither a submission nor a mark.
        return {
            r["student_id"]: r["score"] for r in rows if r["timestamp"] or float(r["score"])
        }, None
