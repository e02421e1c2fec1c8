"""Every form of submission, from nbgrader's `submit` to its `fetch_feedback`."""

import json
import re

import nbformat
import pytest
from nbconvert import PythonExporter

from tests import toy
from tests.nbgrader_route.kit import BESSEL, Hub, nbgrader
from tests.nbgrader_route.test_submissions import zipped

# These have a notebook at the top of their folder, by whose name nbgrader finds a page.
FETCHING = {
    "notebook": 15, "renamed": 11, "odd_name": 11, "two_notebooks": 11, "bare": 11,
    "version_3": 11, "beside_handout": 11, "with_helper": 11, "packed_beside": 11,
    "resubmitted": 11, "cut_short": 0, "untouched": 0,
}  # fmt: skip
TOLD = {
    "capitals": 11, "as_json": 11, "files": 11, "exported": 11, "packed": 11, "own_zip": 11,
    "folder": 11, "pdf": 0, "empty": 0, "by_mail": 11,
}  # fmt: skip


def forms(hub):
    """Each student's files. A written answer names its student, and so shows whose a page is."""

    def notebook(student, spread=BESSEL):
        return hub.toy_notebook(f"Written by {student}.", spread=spread)

    def script(student):
        return toy.answers(spread=BESSEL) + f'powers_written = "Written by {student}."\n'

    bare = notebook("bare")
    for cell in bare.cells:
        cell.metadata = {}
    exported = notebook("exported")
    exported.cells.append(nbformat.v4.new_code_cell('powers_written = "Written by exported."'))
    old = [{"cell_type": "code", "input": [script("version_3")]}]
    return {
        "notebook": {"toy.ipynb": notebook("notebook", toy.RIGHT["spread"])},
        "renamed": {"toy (1).ipynb": notebook("renamed")},
        "odd_name": {"[Zoë] 作业 v1.2+.ipynb": notebook("odd_name")},
        "two_notebooks": {"toy.ipynb": hub.released(), "mine.ipynb": notebook("two_notebooks")},
        "bare": {"toy.ipynb": bare},
        "version_3": {"toy.ipynb": {"nbformat": 3, "worksheets": [{"cells": old}]}},
        "beside_handout": {"toy.ipynb": hub.released(), "work.py": script("beside_handout")},
        "with_helper": {
            "toy.ipynb": notebook("with_helper", "from lib.tools import spread"),
            "lib/tools.py": BESSEL,
        },
        "packed_beside": {"toy.ipynb": notebook("packed_beside")},
        "resubmitted": {"second.ipynb": notebook("resubmitted")},
        "cut_short": {"toy.ipynb": json.dumps(bare)[:2000]},
        "untouched": {"toy.ipynb": hub.released()},
        "capitals": {"TOY.IPYNB": notebook("capitals")},
        "as_json": {"toy.ipynb.json": notebook("as_json")},
        "files": {"work.py": script("files")},
        "exported": {"toy.py": PythonExporter().from_notebook_node(exported)[0]},
        "own_zip": {"work.zip": zipped({"work/toy.py": script("own_zip")})},
        "folder": {"my work/toy.ipynb": notebook("folder")},
        "pdf": {"toy.pdf": "%PDF-1.4"},
        "empty": {},
        "by_mail": {"toy.ipynb": notebook("by_mail")},
    }


@pytest.fixture(scope="module")
def term(own_jupyter, tmp_path_factory):
    root = tmp_path_factory.mktemp("exchange")
    hub = Hub(toy.make_course(root / "course"), root / "hub")
    hub.update()
    hub.open_exchange()
    hub("generate_assignment", "toy")
    hub("release_assignment", "toy")
    everyone = forms(hub)
    hub.hand_in("by_mail", everyone.pop("by_mail"), timestamp=None)
    hub.submit("resubmitted", {"first.ipynb": hub.toy_notebook("Written by nobody.")})
    hub("collect", "toy")
    hub("autograde", "toy", "--student", "resubmitted")
    hub("generate_feedback", "toy")
    hub("release_feedback", "toy")

    own = root / "own"
    own.mkdir()
    nbformat.write(everyone["packed_beside"]["toy.ipynb"], own / "toy.ipynb")
    done = toy.autograder("submit", "toy", own, cwd=hub.course)
    packed = {"toy-submission.zip": (own / "toy-submission.zip").read_bytes()}
    assert done.returncode == 0, done.stdout + done.stderr
    everyone["packed_beside"] |= packed
    for student, files in (everyone | {"packed": packed}).items():
        hub.submit(student, files)
    hub("collect", "toy", "--update")
    hub("autograde", "toy")
    hub("generate_feedback", "toy", "--force")
    hub.release_log = hub("release_feedback", "toy")
    for student in (FETCHING | TOLD).keys() - {"by_mail"}:
        nbgrader(hub.home(student), "fetch_feedback", "toy")
    return hub


def fetched(hub, student):
    """The pages that came for a student's latest submission."""
    stamp = (hub.root / "submitted" / student / "toy/timestamp.txt").read_text()
    return list((hub.home(student) / "toy/feedback" / stamp).glob("*.html"))


def test_every_form_gets_its_mark(term):
    assert term.totals() == FETCHING | TOLD


@pytest.mark.parametrize(("student", "mark"), (FETCHING | TOLD).items())
def test_a_page_shows_its_own_students_work_and_mark(term, student, mark):
    page = term.feedback(student).read_text()
    author = {"packed": "packed_beside"}.get(student, student)
    assert set(re.findall(r"Written by (\w+)\.", page)) == ({author} if mark else set())
    assert f"Score: {mark}.0 / 17.0" in page


@pytest.mark.parametrize("student", FETCHING)
def test_a_student_fetches_their_own_page(term, student):
    pages = {page.read_bytes() for page in fetched(term, student)}
    assert pages == {term.feedback(student).read_bytes()}


def test_the_instructor_is_told_of_everyone_else_and_what_to_send(term):
    told = re.findall(r"(\w+) cannot fetch this feedback.* Send them (.*)", term.release_log)
    assert sorted(told) == [(student, str(term.feedback(student))) for student in sorted(TOLD)]
    assert not any(fetched(term, student) for student in TOLD.keys() - {"by_mail"})
