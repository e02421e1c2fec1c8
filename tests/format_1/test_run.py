"""The course, the run and the exports that the first release stored."""

import shutil
import zipfile

from tests.format_1.kit import (
    STORED,
    autograder,
    contents,
    edit,
    final_marks,
    results,
    rows,
    table,
)

# The group of s5 and s6, whose `clip_length` also stretches a short vector.
GROUP = "e6ed0261"


def grade(root, out):
    autograder("grade", "week1", root / "class", "--out", out, "--jobs", 1, cwd=root / "course")


def export_to_moodle(root, out):
    autograder("export", "moodle", "run", "--worksheet", "worksheet.csv", "--out", out, cwd=root)


def moodle_grades(folder):
    """A row with no grade may be left out of the upload."""
    sheet = rows(folder / "worksheet.csv")
    return {row["Identifier"]: row["Grade"] for row in sheet if row["Grade"]}


def test_the_run_exports_the_same_marks_without_a_regrade(root):
    # With the submissions gone, no export can grade them again.
    shutil.rmtree(root / "class")

    # This export has no worksheet, so its class and its times come from people.json.
    autograder("export", "csv", "run", "--out", "plain", cwd=root)
    assert final_marks(root / "plain") == final_marks(STORED / "exports/csv")

    export_to_moodle(root, "upload")
    assert final_marks(root / "upload") == final_marks(STORED / "exports/moodle")
    assert moodle_grades(root / "upload") == moodle_grades(STORED / "exports/moodle")
    sheet = (root / "upload/worksheet.csv").read_text(encoding="utf-8")
    assert "Give an example." in sheet
    assert "Right but for a misprint" in sheet
    with (
        zipfile.ZipFile(root / "upload/feedback.zip") as pages,
        zipfile.ZipFile(STORED / "exports/moodle/feedback.zip") as stored_pages,
    ):
        assert sorted(pages.namelist()) == sorted(stored_pages.namelist())
        page = pages.read("s2_102_assignsubmission_file_/feedback.html").decode()
    assert "You subtract the mean" in page


def test_an_export_replaces_the_files_of_an_earlier_release(root):
    edit(root / "course/marks/week1/overrides.csv", "above_minimum,2,", "above_minimum,3,")

    autograder("export", "csv", "run", "--out", "exports/csv", cwd=root)
    export_to_moodle(root, "exports/moodle")

    expected = final_marks(STORED / "exports/csv")
    expected["Participant 106"] |= {"final": "6.66", "adjustment": "3"}
    assert final_marks(root / "exports/csv") == expected
    assert final_marks(root / "exports/moodle") == expected
    assert moodle_grades(root / "exports/moodle")["Participant 106"] == "33.30"


def test_the_course_passes_verify(root):
    autograder("verify", "--jobs", 1, cwd=root / "course")


def test_a_regrade_into_the_stored_run_changes_no_mark(root):
    grade(root, root / "run")

    assert results(root / "run") == results(STORED / "run")
    assert contents(root / "run/history") == contents(STORED / "run/history")
    # The hand marks still belong to these submissions.
    autograder("export", "csv", "run", "--out", "plain", cwd=root)
    assert final_marks(root / "plain") == final_marks(STORED / "exports/csv")


def test_a_new_run_gives_the_same_marks(root):
    grade(root, root / "new")

    assert results(root / "new") == results(STORED / "run")
    columns = rows(STORED / "run/grades.csv")[0].keys() - {"confinement"}
    new, stored = (run / "grades.csv" for run in (root / "new", STORED / "run"))
    assert table(new, "student", columns) == table(stored, "student", columns)


def test_a_stored_group_can_be_adopted(root):
    message = "You also stretch a vector that is short enough."
    autograder("adopt", root / "run", GROUP, "stretches", "--message", message, cwd=root / "course")
    grade(root, root / "run")

    expected = results(STORED / "run")
    for student in ("moodle-105", "moodle-106"):
        expected[student]["clip_length"]["diagnosis"] = "stretches"
    assert results(root / "run") == expected
    assert message in (root / "run/students/moodle-106/feedback.html").read_text(encoding="utf-8")
