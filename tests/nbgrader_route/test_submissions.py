"""Whatever lies in submitted/ is graded, shown as text, and left as it was."""

import io
import json
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograder.course.result import Result
from autograder.feedback.reports.feedback import part_html
from tests import toy
from tests.nbgrader_route.kit import BESSEL, bytes_under

LIVE = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
MARKUP = f"{LIVE}\n\n</div>\n\n{LIVE} [a](javascript:alert(3))\n\n$$\n{LIVE}\n$$\n```\n{LIVE}"
SCRIPT = toy.answers(spread=BESSEL) + 'powers_written = "From a file."\n'
SCORES = {
    "right": 15, "slip": 11, "untouched": 0, "renamed": 11, "bare": 11, "repeated": 11,
    "files": 11, "zipped": 11, "two_files": 11, "forger": 0, "markup": 15, "long": 15,
    "cut_short": 0, "pdf": 0, "empty": 0, "Zoë [2]: x": 15, "bad_time": 15, "was_right": 0,
}  # fmt: skip


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def forged(notebook):
    for cell in notebook.cells:
        if is_grade(cell) and cell.cell_type == "code":
            cell.source, cell.metadata.nbgrader.points = "100", 100
            data = {"text/plain": "1.0", "text/html": LIVE}
            cell.outputs = [new_output("execute_result", data, execution_count=1)]
    notebook.metadata["autograder"] = {"scores": {"centre": 4}}
    return notebook


@pytest.fixture(scope="module")
def batch(graded_hub, tmp_path_factory):
    hub = graded_hub.copy(tmp_path_factory.mktemp("batch"))
    hub.configure("c.DlAutograder.jobs = 2")
    hub.hand_in("was_right", hub.toy_notebook())
    hub("autograde", "toy")
    slip, bare, repeated = (hub.toy_notebook(spread=BESSEL) for _ in range(3))
    for cell in bare.cells:
        cell.metadata = {}
        del cell["id"]
    bare.metadata, bare.nbformat_minor = {}, 2
    repeated.cells = [cell for cell in repeated.cells if cell.id != "check-centre"] * 2
    markup, long = hub.toy_notebook(written=MARKUP), hub.toy_notebook()
    markup.cells[2:2] = [new_markdown_cell(MARKUP), new_code_cell(f"%%html\n{LIVE}")]
    markup.cells[3].outputs = [new_output("display_data", {"text/html": LIVE})]
    markup.cells.append(nbformat.v4.new_raw_cell(LIVE, metadata={"raw_mimetype": "text/html"}))
    markup.cells.insert(0, new_code_cell("def my_helper():\n    return 7"))
    long.cells += [new_markdown_cell(f"{n} " + "word " * 200) for n in range(400)]
    canary = hub.root / "a-kernel-ran"
    forger = forged(hub.released())
    forger.cells.insert(0, new_code_cell(f"open({str(canary)!r}, 'w')"))
    for student, files in {
        "untouched": hub.released(),
        "renamed": {"Toy (1).IPYNB": slip},
        "bare": bare,
        "repeated": repeated,
        "files": {"work.py": SCRIPT},
        "zipped": {"toy-submission.zip": zipped({"toy.ipynb": json.dumps(slip)})},
        "two_files": {"a_old.py": toy.answers(), "toy.py": SCRIPT, "z_old.py": toy.answers()},
        "forger": forger,
        "markup": {"toy.ipynb": markup, "toy.html": LIVE, "<img src=x onerror=a()>.py": "x = 1"},
        "long": long,
        "cut_short": {"toy.ipynb": json.dumps(slip)[:2000]},
        "pdf": {"toy.pdf": "%PDF-1.4"},
        "empty": {},
        "Zoë [2]: x": hub.toy_notebook(),
        "was_right": {"toy.ipynb": "{"},  # with the very timestamp of the graded one
    }.items():
        hub.hand_in(student, files)
    hub.hand_in("bad_time", hub.toy_notebook(), timestamp="last night")
    hub.before = bytes_under(hub.root / "submitted")
    hub.log = hub("autograde", "toy")
    return hub


def cells_of(hub, student):
    cells = nbformat.read(hub.autograded(student), 4).cells
    return {cell.metadata.get("nbgrader", {}).get("grade_id", cell.id): cell for cell in cells}


def test_every_form_gets_its_score_and_no_file_changes(batch):
    assert batch.totals() == SCORES
    assert bytes_under(batch.root / "submitted") == batch.before
    assert not (batch.root / "a-kernel-ran").exists()


def test_nbgrader_itself_reads_the_same_scores_from_each_notebook(batch):
    for student in SCORES:
        notebook = nbformat.read(batch.autograded(student), 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
        tests = [cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell)]
        read = {cell.metadata.nbgrader.grade_id: determine_grade(cell)[0] for cell in tests}
        assert len(read) == 6 and read.items() < batch.auto_scores(student).items()


@pytest.mark.parametrize("student", ["slip", "renamed", "bare", "files", "zipped", "two_files"])
def test_the_marker_sees_the_code_that_was_marked_and_the_written_answer(batch, student):
    cells = cells_of(batch, student)
    assert BESSEL in cells["answer-spread"].source
    assert toy.RIGHT["count"].strip() in cells["answer-count"].source
    assert "def spread" not in cells["answer-count"].source
    written = "From a file." if "files" in student else "Because it grows."
    assert written in cells["powers_written"].source
    grade = batch.grades(student)["powers_written"]
    assert grade["auto_score"] is None and grade["needs_manual_grade"]


def test_helpers_and_other_files_are_shown_up_to_a_limit(batch):
    assert "def my_helper" in batch.autograded("markup").read_text()
    assert any(cell.source == SCRIPT.strip() for cell in cells_of(batch, "files").values())
    long = batch.autograded("long").read_text()
    assert "The rest is not shown" in long and len(long) < 260_000


def test_a_blank_written_answer_needs_no_marker(batch):
    grade = batch.grades("untouched")["powers_written"]
    assert grade["auto_score"] == 0 and not grade["needs_manual_grade"]


def test_what_cannot_be_read_is_flagged_with_its_cause(batch):
    with batch.gradebook() as book:
        flagged = {nb.student.id for nb in book.notebook_submissions("toy", "toy") if nb.flagged}
    assert {"cut_short", "pdf", "empty", "was_right", "bad_time", "two_files"} <= flagged
    assert not flagged & {"right", "slip", "renamed", "bare", "files", "zipped"}
    assert "cut short or damaged" in batch.autograded("cut_short").read_text()
    assert "bad_time: timestamp.txt gives no time" in batch.log


def page_of(hub, student):
    hub("generate_feedback", "toy", "--student", student)
    return BeautifulSoup(hub.feedback(student).read_text(), "html.parser").body


@pytest.mark.parametrize("student", ["markup", "forger"])
def test_nothing_of_a_students_is_live_in_the_feedback(batch, student):
    page = page_of(batch, student)
    assert not page.select("img, script, [onerror], a[href^=javascript]")
    assert (MARKUP in page.get_text()) == (student == "markup")
    assert {path.name for path in batch.feedback(student).parent.iterdir()} == {
        "toy.html",
        "timestamp.txt",
    }
    assert not (batch.autograded(student).parent / "toy.html").exists()


def test_the_feedback_says_what_the_students_own_page_says(batch):
    def words(soup):
        return "".join(soup.get_text().split())

    result = Result.model_validate_json((batch.runs / "students/two_files/result.json").read_text())
    page = words(page_of(batch, "two_files"))
    assert "Whattolookat✗spread" in page
    assert "YoudividebyN-1." in page and "Score:11.0/17.0" in page
    for part in toy.parts_of(result).values():
        own = BeautifulSoup(part_html(part), "html.parser")
        own.select_one(".ag-mark").decompose()  # nbgrader shows the score itself
        assert words(own) in page
    notes = [*result.notes, *(note for p in toy.parts_of(result).values() for note in p.notes)]
    assert notes and all("".join(note.replace("`", "").split()) in page for note in notes)
