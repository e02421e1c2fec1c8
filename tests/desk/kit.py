"""A small synthetic class, and markers who use the desk without a browser."""

import contextlib
import json
import subprocess

from bs4 import BeautifulSoup

from autograder.cli import build_app
from autograder.desk.desk import Desk
from autograder.desk.server import make_app
from autograder.grading.made_from import digest_of
from tests import toy
from tests.platforms.term import FULL, TWO, unzipped

WRITTEN = "powers_written"
GUIDE = """\
# Marking guide

| Points | For |
|---|---|
| 1 | SECRET: each step triples. |
| 1 | SECRET: it starts at one. |
"""


def answered(text, code=FULL):
    return f"{code}{WRITTEN} = {text!r}\n"


CLASS = {
    "pupil1": answered("It triples, as in $3^n$."),
    "pupil2": answered("It grows fast.", TWO),
    "pupil3": answered("It  grows\nfast.", TWO.replace("3 * n", "n * 3")),
    "pupil4": answered("Because of the rule of three."),
    "pupil5": answered("No idea.", FULL.replace("3**n", "n.power")),
    "pupil6": FULL,
}


def hand_in(term, **work):
    toy.write_files(term.root / "class", {f"{student}.py": text for student, text in work.items()})
    arguments = ["grade", "a", term.root / "class", "--out", term.run, "--course", term.course]
    arguments = list(map(str, arguments))
    assert not build_app(arguments)(arguments, standalone_mode=False)


def handle(student, assignment="a"):
    return digest_of(assignment, student)[:16]


def exported(term, column="written"):
    term.export("csv")
    return {student: float(cell) for student, cell in term.finals(column).items()}


def page_of(term, student):
    return unzipped(term.out / "feedback.zip")[f"{student}.html"]


def app_of(run):
    return make_app(Desk(run, None, None), "right")


class Marker:
    def __init__(self, app, name="marker-a"):
        self.client = app.test_client()
        self.client.set_cookie("desk-marker", name)

    def get(self, path, **query):
        response = self.client.get(path, query_string={"token": "right", **query})
        assert response.status_code == 200, response.text
        self.page = BeautifulSoup(response.text, "html.parser")
        return self.page

    def post(self, path, sent, status=200):
        response = self.client.post(f"{path}?token=right", json=sent)
        assert response.status_code == status, response.text
        return response.json or response.text

    def text(self, selector):
        return " ".join(" ".join(e.get_text(" ") for e in self.page.select(selector)).split())

    def next(self, item=WRITTEN):
        self.get(f"/next/{item}")
        return self.text("#answer .typed")

    def open(self, student, item=WRITTEN, assignment="a", **query):
        self.get(f"/answer/{item}/{handle(student, assignment)}", **query)
        return self

    def save(self, *applied, status=200, **fields):
        form = self.page.select_one("#mark")
        sent = json.loads(form["data-sent"]) | {"applied": applied, **fields}
        return self.post(form["data-save"].partition("?")[0], sent, status)

    def edit(self, status=200, **changes):
        return self.post(f"/rubric/{WRITTEN}", changes, status)


@contextlib.contextmanager
def served(run, port=0):
    """Run the real command. It ends as by `kill -9`."""
    command = toy.command("mark", run, "--no-browser", "--port", port)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()
