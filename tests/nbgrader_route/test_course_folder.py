"""`autograder nbgrader DIR`, and living beside the instructor's own assignments."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.errors import UserError
from autograder.course.notebooks.config import read_config
from tests import toy
from tests.nbgrader_route.kit import Hub, bytes_under

OWN_CONFIG = """\
c = get_config()  # mein Kurs: größer
c.CourseDirectory.course_id = "mine"
c.CourseDirectory.source_directory = "masters"
c.CourseDirectory.db_url = "sqlite:///marks.db"
c.ClearSolutions.begin_solution_delimeter = "BEGIN ANSWER"
c.ClearSolutions.end_solution_delimeter = "END ANSWER"
c.IncludeHeaderFooter.header = "header.ipynb"
"""
OWN_PLUGINS = """
from nbgrader.converters import Autograde
from nbgrader.plugins import BasePlugin
from nbgrader.preprocessors import NbGraderPreprocessor

class Sign(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        nb.cells[0].source += "  # seen"
        return nb, resources

class OnePoint(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1

c.Autograde.sanitize_preprocessors = [Sign, *Autograde().sanitize_preprocessors]
c.AssignLatePenalties.plugin_class = OnePoint
"""
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def labelled(cell, name, **flags):
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    cell.metadata.nbgrader = plain | {"grade_id": name} | flags
    return cell


def test_an_update_with_nothing_changed_writes_nothing(hub):
    hub.configure("c.Exchange.timezone = 'Europe/Berlin'")
    before = bytes_under(hub.root)
    assert "toy: unchanged." in hub.update()
    assert bytes_under(hub.root) == before


def test_a_file_that_is_no_longer_provided_leaves_the_source(hub):
    toy.write_files(hub.course, {"exercises/powers/labels.csv": "1"})
    yaml, label = hub.course / "exercises/powers/exercise.yaml", hub.root / "source/toy/labels.csv"
    toy.edit(yaml, "library:", "provides: [labels.csv]\nlibrary:")
    hub.update()
    assert label.exists()
    toy.edit(yaml, "provides: [labels.csv]\n", "")
    hub.update()
    assert not label.exists()


def test_an_update_touches_only_the_source_and_our_block(hub):
    hub.mark("slip", "powers_written", 2)
    hub.configure("c.Exchange.timezone = 'Europe/Berlin'")
    (hub.root / "source/toy/notes.txt").write_text("mine")
    before = bytes_under(hub.root)
    (hub.course / "exercises/powers/statement.md").write_text("Write `count`, please.")
    hub.update("toy", "torchy")
    after = bytes_under(hub.root)
    changed = {path.name for path in before if before[path] != after[path]}
    assert {name for name in changed if not name.endswith(".whl")} == {
        "toy.ipynb",
        "nbgrader_config.py",
        "gradebook.db",
    }
    assert hub.totals() == {"right": 15, "slip": 13}
    assert (hub.root / "nbgrader_config.py").read_text().endswith("'Europe/Berlin'\n")
    hub("generate_assignment", "toy", "--force")
    assert "please" in str(hub.released())


def test_an_existing_courses_own_settings_are_kept_and_followed(tmp_path):
    hub = Hub(toy.make_course(tmp_path / "course"), tmp_path / "hub")
    hub.root.mkdir()
    own = OWN_CONFIG.replace("\n", "\r\n").encode()
    (hub.root / "nbgrader_config.py").write_bytes(own)
    pledge = labelled(new_markdown_cell("Yes"), "pledge", grade=True, solution=True, points=1)
    nbformat.write(new_notebook(cells=[pledge]), hub.root / "header.ipynb")
    hub.update()
    hub.update()
    text = (hub.root / "nbgrader_config.py").read_bytes()
    assert text.startswith(own) and text.count(b"# BEGIN") == 1
    assert text.count(b"\n") == text.count(b"\r\n")
    assert {path.name for path in hub.root.iterdir()} >= {"masters", "marks.db"}

    hub("generate_assignment", "toy")
    sources = {cell.id: cell.source for cell in hub.released().cells}
    assert sources["answer-count"].startswith("def count(n):\n    # YOUR CODE HERE")
    assert sources["answer-pick"].startswith("pick = None")
    notebook = hub.toy_notebook()
    notebook.cells[0].source = "All my own work."
    hub.hand_in("s", notebook)
    hub("autograde", "toy")
    (hub.root / "marks.db").rename(hub.root / "gradebook.db")
    assert hub.totals() == {"s": 15} and hub.grades("s")["pledge"]["needs_manual_grade"]
    assert "All my own work." in hub.autograded("s").read_text()
    hub.mark("s", "pledge", 1)
    hub("export", "--db", hub.url)
    assert hub.exported() == {"s": 16}


def test_the_instructors_own_requirements_are_not_replaced(tmp_path):
    hub = Hub(toy.make_course(tmp_path / "course"), tmp_path / "hub")
    toy.write_files(hub.root, {"source/toy/requirements.txt": "pandas"})
    before = bytes_under(hub.root)
    with pytest.raises(UserError, match=r"requirements\.txt was not written by this command"):
        hub.update()
    assert bytes_under(hub.root) == before


def edit_notebook(hub):
    toy.edit(hub.root / "source/toy/toy.ipynb", "Write `count`.", "My own words.")


def own_assignment(hub):
    (hub.root / "source/toy/toy.ipynb").rename(hub.root / "source/toy/part1.ipynb")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (edit_notebook, "has been edited since"),
        (lambda hub: (hub.root / "source/toy/toy.ipynb").write_text("[]"), "was not written by"),
        (own_assignment, "another assignment of the same name"),
        (lambda hub: hub.configure("c.x = = 1"), "cannot be run: SyntaxError"),
        (lambda hub: hub.configure("# END dl-autograder"), "once each"),
        (lambda hub: hub.configure("c.DlAutograder.jobs = 'all'"), "jobs"),
        (lambda hub: (hub.root / "gradebook.db").write_text("x" * 200), "not a database"),
    ],
)
def test_what_is_in_the_way_is_named_and_nothing_changes(hub, spoil, message):
    spoil(hub)
    before = bytes_under(hub.root)
    with pytest.raises(UserError, match=message):
        hub.update("torchy", "toy")
    assert bytes_under(hub.root) == before


def test_other_assignments_keep_their_kernel_preprocessors_and_late_plugin(hub):
    hub.configure(OWN_PLUGINS)
    answer = labelled(new_code_cell("x = 1"), "x", solution=True)
    check = labelled(new_code_cell("assert x == 2"), "test", grade=True, locked=True, points=5)
    (hub.root / "source/ps1").mkdir()
    nbformat.write(
        new_notebook(cells=[answer, check], metadata=KERNEL), hub.root / "source/ps1/ps1.ipynb"
    )
    theirs = Hub(hub.course, hub.root, "ps1")
    hub("db", "assignment", "add", "ps1", "--duedate", "2026-01-01 00:00:00 UTC")
    hub("generate_assignment", "ps1")
    notebook = theirs.released()
    notebook.cells[0].source = "x = 2"
    theirs.hand_in("right", notebook)
    hub.hand_in("slip", {"work.py": toy.answers()})

    hub("autograde", "*")
    assert "x = 2  # seen" in theirs.autograded("right").read_text()
    assert "# seen" not in hub.autograded("slip").read_text()
    assert "Skipping existing assignment" in hub("autograde", "ps1")
    hub("export")
    assert theirs.exported() == {"right": 4, "slip": 0}
    assert hub.exported() == {"right": 15, "slip": 15}

    (hub.course / "course.yaml").unlink()
    assert "holds no course.yaml" in hub("autograde", "toy", status=1)
    hub("export", "--assignment", "ps1")


def test_written_questions_that_do_not_count_are_worth_nothing(hub):
    toy.edit(hub.course / "course.yaml", "title: Toy\n", "title: Toy\ncount_written: false\n")
    hub.update()
    hub("generate_assignment", "toy", "--force")
    hub("autograde", "toy")
    grade = hub.grades("right")["powers_written"]
    assert grade["max_score"] == 0 and not grade["needs_manual_grade"]


def test_where_this_package_is_missing_the_instructors_settings_still_load(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "autograder.platforms.nbgrader.hooks", None)
    with pytest.warns(UserWarning, match="cannot be graded here"):
        config = read_config(hub.root)
    assert config.CourseDirectory.course_id == "hub"
