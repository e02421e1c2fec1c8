import json
import shutil

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.platforms.moodle import export
from tests import toy
from tests.browser import PHONE, chromium, overflowing, visit
from tests.platforms.term import (
    ANSWERED,
    FOUR,
    FULL,
    TWO,
    Term,
    make_zip,
    read_csv,
    unzipped,
    write_csv,
)

NAMES = {
    101: "Synthetic Twin",
    102: "Synthetic Twin",
    103: "Übung, Zoë",
    104: "=Formula Sample",
    105: "Absent Sample",
}
# Day of March, hour, minute. 102 is 23 h 31 min late by the stopwatch, but into a second day.
TIMES = {101: (28, 23, 59), 102: (30, 0, 30), 103: (29, 23, 59), 104: (29, 0, 9)}
GRADES = {101: "100.00", 102: "32.00", 103: "72.00", 104: "100.00", 105: ""}
ENGLISH = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
LANGUAGES = {
    "en": (ENGLISH, "Participant ", "Submitted for grading - ", "100.00", "Yes"),
    "de": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert "
        "werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
        *("Teilnehmer/in", "Zur Bewertung abgegeben", "100,00", "Ja"),
    ),
    # Headers that no table holds: only their order can tell.
    "fr": (
        "Qui,Nom,Adresse,État,Note,Plafond,Libre,Remis,Noté,Avis",
        "Participant",
        "Remis",
        "100,00",
        "Oui",
    ),
}
DAYS = {
    "en": {28: "Saturday", 29: "Sunday", 30: "Monday"},
    "de": {28: "Samstag", 29: "Sonntag", 30: "Montag"},
    "fr": {28: "samedi", 29: "dimanche", 30: "lundi"},
}
STATUS, GRADE, SUBMITTED, COMMENT = 3, 4, 7, 9


def spelt(language, day, hour, minute):
    half = f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}"
    return {
        "en": f"{DAYS['en'][day]}, {day} March 2026, {half}",
        "de": f"{DAYS['de'][day]}, {day}. März 2026, {hour:02}:{minute:02}",
        "fr": f"{DAYS['fr'][day]} {day} mars 2026, {hour:02}:{minute:02}",
    }[language]


def sheet(language="en"):
    header, prefix, status, maximum, yes = LANGUAGES[language]
    rows = [header.split(",")]
    for id_, name in NAMES.items():
        time = spelt(language, *TIMES[id_]) if id_ in TIMES else "-"
        person = [f"{prefix}{id_}", name, f"s{id_}@example.org"]
        rows.append([*person, status, "", maximum, yes, time, "-", ""])
    return rows


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    work = {101: ANSWERED, 102: TWO, 103: FOUR, 104: FULL}
    files = {f"{NAMES[n]}_{n}_assignsubmission_file/powers.py": text for n, text in work.items()}
    files["Dropped Sample_199_assignsubmission_file/powers.py"] = FULL
    files["stray.py"] = FULL
    return Term.graded(tmp_path_factory.mktemp("moodle"), files)


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def drop_unmatched(term):
    for student in ("moodle-199", "stray"):
        shutil.rmtree(term.run / "students" / student)


def fill(term, rows, *options, code=0, **dialect):
    path = write_csv(term.root / "Grades.csv", rows, **dialect)
    term.export("moodle", "--worksheet", path, *options, code=code)
    return read_csv(term.out / "worksheet.csv")


def grades(rows, column=GRADE):
    """Each participant's grade, which is blank if the upload has no row for them."""
    return dict.fromkeys(NAMES, "") | {int(row[0][-3:]): row[column] for row in rows[1:]}


def test_the_real_command_needs_no_course_option(graded, tmp_path):
    path = write_csv(tmp_path / "Grades.csv", sheet())
    run = graded.copy(tmp_path).run
    done = toy.autograder("export", "moodle", run, "--worksheet", path, "--out", "up", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert grades(read_csv(tmp_path / "up/worksheet.csv")) == GRADES
    assert "Absent Sample" in done.stdout and "stray" in done.stdout


@pytest.mark.parametrize("language", LANGUAGES)
def test_only_the_grade_and_the_comment_change(term, language):
    before = sheet(language)
    after = fill(term, before)
    assert grades(after) == GRADES
    assert "Late penalty, 2 days: -0.4 (20%)" in after[2][COMMENT]
    for row in after[1:]:
        row[GRADE] = row[COMMENT] = ""
    assert after == before[:5]


def test_everyone_is_accounted_for(term):
    rows = sheet()
    assert [row[GRADE] for row in fill(term, [*rows, rows[1]])[1::4]] == ["100.00", "100.00"]
    assert term.noted(notices.NOT_SUBMITTED) == ["Absent Sample (Participant 105)"]
    assert term.noted(notices.UNMATCHED) == ["Dropped Sample (moodle-199)", "stray"]
    assert term.noted(notices.REPEATED) == ["Synthetic Twin (Participant 101)"]
    assert term.noted(notices.UNMARKED_LEFT_OUT) == ["Synthetic Twin (Participant 101)"]
    assert term.finals("name")["Participant 104"] == "'=Formula Sample"


def test_the_feedback_zip_has_names_that_moodle_splits_rightly(term):
    fill(term, sheet())
    pages = {
        name.split("_", 4)[1]: (name, page)
        for name, page in unzipped(term.out / "feedback.zip").items()
    }
    assert sorted(pages) == ["101", "102", "103", "104"]
    name, page = pages["103"]
    assert name == "Übung, Zoë_103_assignsubmission_file_/feedback.html"
    assert "Final mark: 3.6 of 5, entered as 72 of 100" in page
    assert '<p class="total"><b>3.6</b> / 5</p>' in page and page.count('class="total"') == 1


def test_a_markers_words_stay_text_on_the_page(term, tmp_path):
    words = "<script>alert(1)</script> \\"
    term.marks(f"student,item,mark,reason\ns103@example.org,pick,1,{words}")
    comment = fill(term, sheet())[3][COMMENT]
    assert "<" not in comment and "\\" not in comment
    pages = unzipped(term.out / "feedback.zip")
    (tmp_path / "page.html").write_text(next(pages[name] for name in pages if "_103_" in name))
    with chromium() as browser, visit(browser, (tmp_path / "page.html").as_uri(), PHONE) as seen:
        assert words in seen.page.inner_text("#final-mark")
        assert not (seen.dialogs or seen.errors or overflowing(seen.page))


def test_comments_are_kept_and_ours_do_not_pile_up(term):
    rows = sheet()
    rows[2][COMMENT], rows[5][COMMENT], rows[5][GRADE] = 'See me,\n"soon"', "Oral exam", "55.00"
    drop_unmatched(term)
    once = fill(term, rows, "--zero-missing")
    assert once[2][COMMENT].startswith('See me,\n"soon" [autograder]') and grades(once) == GRADES
    assert fill(term, once) == once
    once[2][COMMENT] += " Better now."
    toy.edit(term.course / "course.yaml", "2026-03-28 23:59", "2026-03-30")
    again = fill(term, once)
    assert again[2][GRADE] == "40.00" and again[2][COMMENT].endswith("Better now.")
    assert again[2][COMMENT].count("Final mark") == 1 and "Late" not in again[2][COMMENT]
    assert "Synthetic Twin (Participant 102): 32 becomes 40" in term.noted(notices.REPLACED)


def test_scaling_capping_and_zeros(term):
    rows = sheet("de")
    for row in rows[1:]:
        row[GRADE + 1] = "7,50"
    term.marks("student,item,mark,reason\nTeilnehmer/in101,extra,1,Found a misprint")
    drop_unmatched(term)
    filled = fill(term, rows, "--zero-missing")
    assert grades(filled) == {101: "7.50", 102: "2.40", 103: "5.40", 104: "7.50", 105: "0.00"}
    assert len(term.noted(notices.CAPPED)) == 1
    assert term.noted(export.ZEROS) == ["Absent Sample (Teilnehmer/in105)"]


def test_nobody_gets_zero_while_a_submission_is_unmatched(term):
    assert grades(fill(term, sheet(), "--zero-missing")) == GRADES
    assert term.noted(notices.NO_ZEROS) == ["Absent Sample (Participant 105)"]
    term.export("csv", "--zero-missing")
    assert term.finals()["Participant 105"] == ""
    drop_unmatched(term)
    term.export("csv", "--zero-missing")
    assert term.finals()["Participant 105"] == "0"


def test_a_row_that_gets_no_grade_is_not_uploaded(term):
    rows = sheet()
    rows[2][GRADE + 2] = "No"
    rows.append(["Class mean", *[""] * 9])
    uploaded = [row[0] for row in fill(term, rows)[1:]]
    assert uploaded == ["Participant 101", "Participant 103", "Participant 104"]
    assert len(term.noted(export.NO_ID)) == 1


@pytest.mark.parametrize(
    ("language", "status", "time"),
    [
        ("en", "No submission", "-"),
        ("de", "Keine Abgabe", "-"),
        ("fr", "Rien", "-"),
        ("en", "Reopened - ", spelt("en", 30, 12, 0)),
    ],
)
def test_withdrawn_work_gets_no_mark_in_any_export(term, language, status, time):
    drop_unmatched(term)
    rows = sheet(language)
    fill(term, rows)
    rows[1][STATUS], rows[1][SUBMITTED] = status, time
    assert grades(fill(term, rows, "--zero-missing")) == GRADES | {101: "", 105: "0.00"}
    assert term.noted(export.WITHDRAWN) == [f"Synthetic Twin ({rows[1][0]})"]
    assert not any("_101_" in name for name in unzipped(term.out / "feedback.zip"))
    roster = write_csv(term.root / "roster.csv", [["Email"], ["s101@example.org"]])
    for options, id_ in (([], rows[1][0]), (["--roster", roster], "s101@example.org")):
        term.export("csv", *options)
        finals = term.finals()
        assert [finals[who] for who, s in term.finals("submission").items() if "101" in s] == [""]
        assert finals[id_] == ""
    assert grades(fill(term, sheet(language))) == GRADES


def test_new_work_after_a_withdrawal_counts(term):
    rows = sheet()
    rows[1][STATUS], rows[1][SUBMITTED] = "No submission", "-"
    fill(term, rows)
    make_zip(term.root / "download.zip", {"Synthetic Twin_101_assignsubmission_file/a.py": FOUR})
    term.grade()
    term.export("csv")
    assert term.finals()["Participant 101"] == "4"


def test_work_that_was_not_handed_in_through_moodle_is_not_withdrawn(tmp_path):
    term, rows = Term.graded(tmp_path, {"s101.py": FULL, "s102.py": TWO}), sheet()
    for row in rows[1:]:
        row[STATUS], row[SUBMITTED] = "No submission", "-"
    assert [row[GRADE] for row in fill(term, rows)[1:]] == ["100.00", "40.00"]


@pytest.mark.parametrize(
    "dialect", [{"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}]
)
def test_a_sheet_saved_by_a_spreadsheet(term, dialect):
    header, *rows = sheet("de")
    clean = fill(term, [header, *rows])
    assert fill(term, [["Woche 1"], [], header, *rows, [""] * 10], **dialect) == clean


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "Extension granted until: "), ("de", "Verlängert bis: "), ("fr", "Prolongé jusqu'au ")],
)
def test_moodles_own_extensions_count(term, language, words):
    rows = sheet(language)
    rows[2][STATUS] += f" - {words}{spelt(language, 30, 12, 0)} -  - "
    assert grades(fill(term, rows)) == GRADES | {102: "40.00"}


def with_deadlines(language, days):
    """A sheet with the columns of overrides, which stand after some blank ones."""
    rows = sheet(language)
    due = "Due date" if language == "en" else "Délai"
    rows[0][STATUS:GRADE] = ["Room", "Town", "Phone", rows[0][STATUS], "From", due, "Until"]
    for row, day in zip(rows[1:], days, strict=True):
        row[STATUS:GRADE] = ["", "", "", row[STATUS], "", spelt(language, day, 23, 59), ""]
    return rows


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    ("days", "changed"),
    [
        ([28, 30, 28, 28, 28], {102: "40.00"}),
        ([28, 30, 30, 30, 28], {102: "40.00", 103: "80.00"}),
        ([29, 29, 29, 29, 29], {102: "36.00", 103: "80.00"}),
    ],
    ids=["one", "most", "all"],
)
def test_each_rows_later_deadline_counts(term, language, days, changed):
    assert grades(fill(term, with_deadlines(language, days)), GRADE + 6) == GRADES | changed
    assert len(term.noted(export.LATER_DUE)) == sum(day > 28 for day in days[:4])


def test_the_latest_of_a_rows_deadlines_counts(term):
    toy.edit(term.course / "course.yaml", "2026-03-28 23:59", "2026-03-29 23:59")
    rows = with_deadlines("en", [28, 30, 28, 28, 28])
    rows[2][STATUS + 3] += f"Extension granted until: {spelt('en', 29, 12, 0)}"
    assert grades(fill(term, rows), GRADE + 6) == GRADES | {102: "40.00", 103: "80.00"}


def test_times_in_another_zone_and_unknown_times(term):
    rows = sheet()
    rows[2][SUBMITTED], rows[3][SUBMITTED] = "-", "Someday, 45 Smarch 2026, 10:00"
    filled = fill(term, rows, "--timezone", "Europe/London")
    assert grades(filled) == {101: "90.00", 102: "40.00", 103: "80.00", 104: "90.00", 105: ""}
    unknown = "\n".join(term.noted(notices.TIME_UNKNOWN))
    assert "Participant 102" in unknown and "Smarch" in unknown


def test_a_withheld_or_locked_grade_is_not_exported(term):
    path = term.run / "students/moodle-101/result.json"
    result = json.loads(path.read_text())
    result["score"] = result["exercises"][0]["score"] = None
    path.write_text(json.dumps(result | {"confinement": "unconfined"}))
    rows = sheet()
    rows[2][GRADE + 2] = "No"
    drop_unmatched(term)
    filled = fill(term, rows, "--zero-missing", code=1)
    assert grades(filled) == GRADES | {101: "", 102: "", 105: "0.00"}
    assert not any("_101_" in name for name in unzipped(term.out / "feedback.zip"))
    assert term.finals()["Participant 101"] == ""
    assert term.noted(notices.UNCONFINED) == term.noted(notices.WITHHELD) != []
    assert len(term.noted(export.LOCKED)) == 1


def test_one_changed_name_is_reported_and_many_are_not_trusted(term):
    rows = sheet()
    rows[1][1], rows[3][1] = "Someone Else", "Zoe Uebung"
    assert grades(fill(term, rows)) == GRADES
    assert term.noted(export.RENAMED) == ["Someone Else (Participant 101): `Synthetic Twin`"]
    rows[2][1] = "Another Person"
    assert grades(fill(term, rows, "--zero-missing")) == GRADES | {101: "", 102: ""}
    assert len(term.noted(notices.IN_DOUBT)) == 2
    assert grades(fill(term, rows, "--trust-ids")) == GRADES


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_anonymous_sheet(term, language):
    rows = [[row[0], *row[STATUS:]] for row in sheet(language)]
    assert grades(fill(term, rows), GRADE - 2) == GRADES


def test_an_uncertain_column_is_asked_for(term):
    rows = [[*row[:GRADE], row[GRADE], *row[GRADE + 2 :]] for row in sheet("fr")]
    with pytest.raises(UserError, match=r"--grade-column.*5 `Note`"):
        fill(term, rows)
    with pytest.raises(UserError, match="--maximum"):
        fill(term, rows, "--grade-column", "Note")
    assert not term.out.exists()
    assert grades(fill(term, rows, "--grade-column", "5", "--maximum", "100")) == GRADES


def test_wrong_files_are_refused(term):
    header, *rows = sheet()
    with pytest.raises(UserError, match="its own ids"):
        fill(term, [header, *([row[0] + "0", *row[1:]] for row in rows)])
    with pytest.raises(UserError, match="scale of labels"):
        fill(term, [[name.replace("Maximum Grade", "Scale") for name in header], *rows])
    own = write_csv(term.out / "worksheet.csv", sheet())
    with pytest.raises(UserError, match="would overwrite"):
        term.export("moodle", "--worksheet", own)
    assert read_csv(own) == sheet()


def test_the_plain_sheet_agrees_with_the_worksheet(term):
    term.marks("student,item,mark\ns101@example.org,powers_written,1.5")
    fill(term, sheet())
    for_moodle = term.finals()
    term.export("csv")
    assert term.finals() == for_moodle
    assert (for_moodle["Participant 101"], for_moodle["Participant 102"]) == ("6.5", "1.6")
    roster = write_csv(term.root / "roster.csv", [["Email"], ["S102@example.org"]])
    term.export("csv", "--roster", roster)
    assert term.finals()["S102@example.org"] == "1.6"


def test_exports_share_a_folder_but_spare_a_foreign_zip(term):
    toy.write_files(term.out, {"feedback.zip": "scans of the oral exam"})
    with pytest.raises(UserError, match=r"holds feedback\.zip"):
        fill(term, sheet())
    assert [path.name for path in term.out.iterdir()] == ["feedback.zip"]
    (term.out / "feedback.zip").unlink()
    filled = fill(term, sheet())
    term.export("csv")
    assert read_csv(term.out / "worksheet.csv") == filled
    drop_unmatched(term)
    assert grades(fill(term, sheet(), "--zero-missing"))[105] == "0.00"


def test_sheets_in_two_languages_are_one_class(term):
    fill(term, sheet())
    size = len(term.finals())
    fill(term, sheet("de"))
    term.export("csv")
    assert len(read_csv(term.out / "final-marks.csv")) == size + 1


def test_new_work_under_an_old_time_is_pointed_out(term):
    fill(term, sheet())
    assert not term.noted(notices.OLD_TIME)
    path = term.run / "students/moodle-102/result.json"
    path.write_text(path.read_text().replace('"receipt": "', '"receipt": "new'))
    fill(term, sheet())
    (who,) = term.noted(notices.OLD_TIME)
    assert "102" in who


def test_marks_out_of_other_points_are_not_exported(term):
    path = term.course / "exercises/powers/exercise.yaml"
    path.write_text(path.read_text().replace("points: 3", "points: 4"))
    with pytest.raises(UserError, match="Grade again"):
        fill(term, sheet())


def test_a_namesake_must_be_told_apart(term):
    term.marks("student,item,mark\nSynthetic Twin,powers_written,1")
    with pytest.raises(UserError, match=r"line 2.*Participant 101.*Participant 102"):
        fill(term, sheet())


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    # The first group's id is also that of a participant in the other group.
    files = {
        "Team A B_103_assignsubmission_file_powers.py": FULL,
        "Team 2_7_assignsubmission_file_powers.py": TWO,
        "Default group_assignsubmission_file_powers.py": FOUR,
    }
    return Term.graded(tmp_path_factory.mktemp("teams"), files)


@pytest.mark.parametrize(
    ("language", "label"), [("en", "Group"), ("de", "Gruppe"), ("fr", "Équipe")]
)
def test_teams(teams, tmp_path, language, label):
    term, rows = teams.copy(tmp_path), sheet(language)
    groups = [label, "Team A/ B", "Team A/ B", "Team 2", "Default group", "Team 3"]
    for row, group in zip(rows, groups, strict=True):
        if row is not rows[0]:
            row[SUBMITTED] = spelt(language, 28, 12, 0)
        row.insert(GRADE, group)
    term.marks("student,item,mark,reason\ns102@example.org,final,1,Private matter")
    filled = fill(term, rows)
    assert grades(filled, GRADE + 1) == {
        101: "100.00",
        102: "20.00",
        103: "40.00",
        104: "80.00",
        105: "",
    }
    pages = unzipped(term.out / "feedback.zip")
    assert sorted(name.split("_")[1] for name in pages) == ["103", "7"]
    assert not any("Private matter" in page for page in pages.values())
    assert term.noted(export.NO_PAGE) == ["Default group"]
    assert term.noted(export.SAME_NUMBER) == ["Team A/ B"]


def test_a_teams_withdrawn_work_gets_no_mark_under_a_roster_that_lacks_the_team(teams, tmp_path):
    term, rows = teams.copy(tmp_path), sheet()
    for row, group in zip(rows, ["Group", "Team A/ B", "Team A/ B", "Team 2", "", ""], strict=True):
        if group == "Team A/ B":
            row[STATUS], row[SUBMITTED] = "No submission", "-"
        row.insert(GRADE, group)
    fill(term, rows)
    term.export("csv", "--roster", write_csv(term.root / "roster.csv", [["id"], ["s9"]]))
    assert term.finals()["moodle-103"] == "" and term.finals()["moodle-7"] == "2"


def test_teams_of_older_sites(tmp_path):
    files = {f"Team 2-{NAMES[n]}_{n}_assignsubmission_file_/powers.py": FOUR for n in (101, 104)}
    term, rows = Term.graded(tmp_path, files), sheet()
    for row in rows:
        row.insert(GRADE, "Group" if row is rows[0] else "Team 2")
    assert grades(fill(term, rows), GRADE + 1) == dict.fromkeys(NAMES, "") | {
        101: "80.00",
        104: "80.00",
    }
    assert sorted(name.split("_")[1] for name in unzipped(term.out / "feedback.zip")) == [
        "101",
        "104",
    ]


def test_a_groups_id_is_never_taken_for_a_participants(teams, tmp_path):
    assert set(grades(fill(teams.copy(tmp_path), sheet())).values()) == {""}
