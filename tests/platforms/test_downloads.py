"""Synthetic downloads from Blackboard, Brightspace, ILIAS and Canvas's quizzes."""

import io
import random
import re
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from autograder.course.errors import GraderFault, UserError
from autograder.gradebook import notices
from autograder.platforms import unpack
from autograder.platforms.uploads import NOBODY, open_uploads
from autograder.submission.files import read_files
from tests import toy
from tests.platforms.term import FULL, TWO, Term, make_zip, read_csv, unzipped, write_csv
from tests.platforms.term_routes import autograder

BERLIN = ZoneInfo("Europe/Berlin")
PACKINGS = ["zip", "folder", "zip of a folder", "folder in a folder"]
NOON = datetime(2026, 3, 2, 12, tzinfo=BERLIN)


def packed(root, files, how):
    shutil.rmtree(root / "class", ignore_errors=True)
    if how.endswith("a folder"):
        files = {f"Week 1 Download/{name}": content for name, content in files.items()}
    if how.startswith("zip"):
        return make_zip(root / "class.zip", files | {"__MACOSX/._x": ""})
    with zipfile.ZipFile(make_zip(root / "class.zip", files)) as archive:
        archive.extractall(root / "class")
    return root / "class"


def found(path, timezone="Europe/Berlin"):
    with open_uploads(path, path.parent / "out", timezone=timezone) as uploads:
        return {
            upload.student: (upload, {n: c.decode() for n, c in read(upload).items()})
            for upload in uploads
        }


def read(upload):
    return read_files(upload.paths).contents


def work(class_):
    return {student: files for student, (_, files) in class_.items()}


@pytest.fixture(params=PACKINGS)
def download(request, tmp_path):
    return lambda files: found(packed(tmp_path, files, request.param))


@pytest.fixture
def zipped(tmp_path):
    return lambda files, *zone: found(packed(tmp_path, files, "zip"), *zone)


def blackboard(login, name, time, files, title="Week_1", word="attempt", zone=None):
    start = f"{title}_{login}_{word}_{time:%Y-%m-%d-%H-%M-%S}"
    labels = ("Name", "Assignment", "Date") if word == "attempt" else ("Naam", "Taak", "Datum")
    values = (
        f"{name} ({login})",
        title,
        f"{time:%A, %B %d, %Y %I:%M:%S %p} {zone or time.tzname()}",
    )
    record = "".join(f"{label}: {value}\r\n" for label, value in zip(labels, values, strict=True))
    record += "\r\nComments:\r\nName: Someone Else (other)\r\n"
    return {f"{start}.txt": record} | {f"{start}_{file}": text for file, text in files.items()}


def brightspace(number, name, time, files, joint="/"):
    if isinstance(time, datetime):
        time = f"{time:%b} {time.day}, {time:%Y} {time.hour % 12 or 12}{time:%M %p}"
    start = f"{number}-900 - {name} - {time}{joint}"
    return {"index.html": "<table>"} | {start + file: text for file, text in files.items()}


def ilias(number, login, name, files, folder="Week 1/Abgaben"):
    first, _, last = name.partition(" ")
    person = re.sub(rb"[\x7f-\xff]", b"_", f"{last}_{first}_{login}_{number}".encode()).decode()
    return {f"{folder}/{person}/{file}": text for file, text in files.items()}


def canvas_quiz(number, name, files):
    start = re.sub(r"[^-\w]", "", f"{name.replace(' ', '_')}x{number}", flags=re.ASCII).lower()
    return {
        f"{start}_question_{70 + at}_{10 * number + at}_{file}": text
        for at, (file, text) in enumerate(files.items())
    }


NAMES = [
    "Student One",
    "Student One",
    "Stu-Dent O'Two Jr.",
    "学生 三",
    "Студент Пять",
    "Zoë (Z) Six",
]
LOGINS = ["s{}", "s.{}-x", "s_{}", "00{}", "s{}@example.org"]
FILES = [
    "work.py",
    "my_helper_2.py",
    "a - b.py",
    "работа.py",
    "x_1_assignsubmission_file_y.py",
    "x_s9_attempt_2020-01-01-00-00-00_y.py",
    "9-9 - s9 - Jan 1, 2020 100 AM - y.py",
]


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("layout", ["blackboard", "brightspace", "ilias", "canvas"])
def test_a_random_class_is_read_back(tmp_path, layout, seed):
    rng, entries, expected = random.Random(f"{layout} {seed}"), {}, {}
    word, joint = rng.choice(["attempt", "poging"]), rng.choice(["/", " - "])
    title = rng.choice(["HW", "hw_1_2", "Week 1 - 线性"])
    for number in rng.sample(range(10, 999), rng.choice([1, 2, 3, 9])):
        name, login = rng.choice(NAMES), rng.choice(LOGINS).format(number)
        minutes = rng.sample(range(200_000), rng.randint(1, 3) if layout[0] == "b" else 1)
        for minute in sorted(minutes):
            time = (NOON.astimezone(UTC) + timedelta(minutes=minute)).astimezone(BERLIN)
            names = rng.sample(FILES[: 4 if layout == "canvas" else None], rng.randint(1, 3))
            files = handed_in = {file: f"# {number} {minute} {file}" for file in names}
            if rng.random() < 0.25:
                handed_in = {"my work.zip": make_zip(io.BytesIO(), files).getvalue()}
            handed_in = handed_in | ({"report.pdf": "%PDF"} if rng.random() < 0.3 else {})
            if layout == "blackboard":
                entries |= blackboard(login, name, time, handed_in, title, word)
                expected[login] = (files, name, time)
            elif layout == "brightspace":
                entries |= brightspace(number, name, time, handed_in, joint)
                expected[f"brightspace-{number}"] = (files, name, time)
            elif layout == "ilias":
                entries |= ilias(number, login.replace("_", ""), name, handed_in)
                expected[login.replace("_", "")] = (files, None, None)
            else:
                entries |= canvas_quiz(number, name, handed_in)
                expected[f"canvas-{number}"] = (files, None, None)
    shuffled = dict(rng.sample(sorted(entries.items()), len(entries)))
    class_ = found(packed(tmp_path, shuffled, PACKINGS[seed % 4]))
    assert {
        student: (files, upload.name if layout[0] == "b" else None, upload.submitted_at)
        for student, (upload, files) in class_.items()
    } == expected


def test_attempts_are_not_mixed_and_the_last_with_code_counts(download):
    first, later = {"work.py": "1", "helper.py": "1"}, NOON + timedelta(days=9)
    class_ = download(
        brightspace(1, "Student 1", NOON, first)
        | brightspace(1, "Student 1", later, {"work.py": "2"})
        | brightspace(2, "Student 2", NOON, first)
        | brightspace(2, "Student 2", later, {"report.pdf": "%PDF"})
        | brightspace(3, "Student 3", NOON, first)
        | brightspace(3, "Student 3", later, first)
    )
    (one, files), (two, kept), (three, _) = class_.values()
    assert (files, one.submitted_at) == ({"work.py": "2"}, later)
    assert one.flags == ("Only in earlier attempts, and so not graded: `helper.py`.",)
    assert (kept, two.submitted_at) == (first, NOON) and "holds no code" in two.flags[0]
    assert not three.flags


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("Mar 2, 2026 105 PM", "13:05"),
        ("Mar 2, 2026 1205 AM", "00:05"),
        ("Mar 2, 2026 1205\u202fPM", "12:05"),
        ("March 2, 2026 0741 PM", "19:41"),
        ("Mar 2, 2026 1:05 PM", "13:05"),
        ("2 March, 2026 2026", "20:26"),
        ("2 March 2026 005", "00:05"),
        ("2 maart 2026 13_05", "13:05"),
        ("2. März 2026 1305", "13:05"),
        ("2 mars 2026 13 h 05", "13:05"),
        ("2 de marzo de 2026 105 p. m.", "13:05"),
        ("2026-03-02 1305", "13:05"),
        ("2026年3月2日 下午 105", "13:05"),
        ("02-03-2026 1305", None),
        ("02\u200f-03\u200f-2026 1305", None),
        ("2 Zzz 2026 1305", None),
        ("Mar 2, 2026 2575", None),
    ],
)
def test_brightspaces_spellings_of_a_time(zipped, text, clock):
    upload, files = zipped(brightspace(1, "Student 1", text, {"work.py": "a"}))["brightspace-1"]
    assert upload.submitted_at == (clock and datetime.fromisoformat(f"2026-03-02 {clock}+01:00"))
    assert files and bool(upload.flags) == (clock is None)


def test_attempts_in_no_certain_order_are_refused_until_a_date_shows_it(zipped):
    files = brightspace(1, "Student 1", "02-03-2026 900", {"work.py": "March"})
    files |= brightspace(1, "Student 1", "03-02-2026 900", {"work.py": "February"})
    with pytest.raises(UserError, match="which attempt of brightspace-1 is the last"):
        zipped(files)
    files |= brightspace(2, "Student 2", "13-03-2026 900", {"work.py": "a"})
    assert work(zipped(files))["brightspace-1"] == {"work.py": "March"}


@pytest.mark.parametrize(
    ("clock", "zone", "utc", "flag"),
    [
        ("2026-03-02 12:00", "MEZ", "2026-03-02 11:00", None),
        ("2026-03-02 12:00", "UTC", "2026-03-02 12:00", None),
        ("2026-03-02 12:00", "EST", None, "is in EST"),
        ("2026-10-25 02:30", "CEST", "2026-10-25 00:30", None),
        ("2026-10-25 02:30", "CET", "2026-10-25 01:30", None),
        ("2026-10-25 02:30", " ", "2026-10-25 00:30", "earlier"),
        ("2026-03-29 02:30", " ", None, "does not exist"),
    ],
)
def test_the_zone_in_blackboards_record(zipped, clock, zone, utc, flag):
    files = blackboard("s1", "Student 1", datetime.fromisoformat(clock), {"w.py": ""}, zone=zone)
    upload, _ = zipped(files)["s1"]
    assert upload.submitted_at == (utc and datetime.fromisoformat(f"{utc}Z"))
    assert flag in upload.flags[0] if flag else not upload.flags


@pytest.mark.parametrize(("zone", "hour"), [("Asia/Riyadh", 9), ("America/Halifax", 16)])
def test_an_abbreviation_with_two_meanings_is_the_courses_zone(zipped, zone, hour):
    upload, _ = zipped(blackboard("s1", "S", NOON, {"w.py": ""}, zone="AST"), zone)["s1"]
    assert upload.submitted_at == datetime(2026, 3, 2, hour, tzinfo=UTC)


def test_blackboard_with_a_group_a_missing_record_and_a_stray_file(download):
    start = "Week_1_{}_attempt_2026-03-02-12-00-00"
    class_ = download(
        blackboard("s1", "Student 1", NOON, {})
        | {
            start.format("s_2") + "_work.py": "2",
            start.format("Team A") + ".txt": "Name: Team A\nAssignment: Week_1\n",
            start.format("Team A") + "_work.py": "A",
            "stray.py": "",
        }
    )
    assert work(class_) == {
        "Team A": {"work.py": "A"},
        "s1": {},
        "s_2": {"work.py": "2"},
        "stray": {"stray.py": ""},
    }
    assert "group" in class_["Team A"][0].flags[0] and class_["stray"][0].flags == (NOBODY,)


def test_a_brightspace_group_is_one_result_whoever_hands_in(download):
    files = brightspace(5, "Team A - Student 1", NOON, {"work.py": "1"})
    files |= brightspace(5, "Team A - Student 2", NOON + timedelta(hours=1), {"work.py": "2"})
    ((upload, files),) = download(files).values()
    assert (upload.name, files) == ("Team A", {"work.py": "2"})


def test_one_brightspace_folder_is_one_student(download):
    files = brightspace(5, "Student 1", NOON, {"a.py": "1", "b.py": "2"})
    del files["index.html"]
    assert work(download(files)) == {"brightspace-5": {"a.py": "1", "b.py": "2"}}


@pytest.mark.parametrize(
    "files",
    [
        blackboard("s1", "S", NOON, {"w.py": ""}) | blackboard("s1", "S", NOON, {"w.py": ""}, "W2"),
        {f"1-{n} - Student 1 - Mar {n}, 2026 900 AM/w.py": "" for n in (1, 2)},
        ilias(1, "s1", "A B", {"w.py": ""}, "B_A_s1_1/Week 1/Abgaben")
        | ilias(1, "s1", "A B", {"w.py": ""}, "B_A_s1_1/Week 2/Abgaben"),
    ],
    ids=["blackboard", "brightspace", "ilias"],
)
def test_several_assignments_are_refused(download, files):
    with pytest.raises(UserError, match="assignments"):
        download(files)


def test_an_ilias_download_among_other_work_is_not_one_student(download):
    files = ilias(1, "s1", "A B", {"w.py": ""}) | ilias(2, "s2", "A B", {"w.py": ""})
    with pytest.raises(UserError, match="several people: `B_A_s1_1`, `B_A_s2_2`"):
        download(files | {"s3.py": ""})
    class_ = download({name.replace("B_A_s2_2", "s2"): "" for name in files})
    assert [upload.flags for upload, _ in class_.values()] == [(), (NOBODY,)]


def test_ilias_files_get_their_names_back(download):
    again = {"work.py": "1", "work (2).py": "2", "Late Submission - work (10).py": "10"}
    class_ = download(
        ilias(1, "s1", "Student One", again | {"own (2).py": "own"}, "Week 1/Travaux")
        | ilias(
            2, "s_2", "Student Two", {"Verspaetete Abgabe - helperpy.sec": "h"}, "Week 1/Travaux"
        )
        | {
            "Week 1/Week 1.xlsx": "",
            "Week 1/Feedback_files/to_One_Student_s1_1/from_Two_Student_s_2_2/review.py": "",
            "Week 1/Travaux/Three_Student_s3_3/": "",
        }
    )
    assert work(class_) == {
        "s1": {"work.py": "10", "own (2).py": "own"},
        "s_2": {"helper.py": "h"},
    }
    one, two = (upload for upload, _ in class_.values())
    assert (one.name, one.origin["id"], one.submitted_at) == ("Student One", "1", None)
    assert "late" in one.flags[0] and "3 times" in one.flags[1] and "login" in two.flags[0]


def test_each_member_of_an_ilias_team_has_all_its_files(download):
    team = "Week 1/Submissions/Team 7"
    class_ = download(
        ilias(1, "s1", "Student One", {"work.py": "1"}, team)
        | ilias(2, "s2", "Student Two", {"helper.py": "2", "work.py": "3"}, team)
        | {f"{team}/Three_Student_s3_3/": ""}
        | ilias(4, "s4", "Student Four", {"work.py": "4"}, "Week 1/Submissions/Team 8")
    )
    texts = {student: "".join(sorted(files.values())) for student, files in work(class_).items()}
    assert texts == {"s1": "123", "s2": "123", "s3": "123", "s4": "4"}


@pytest.mark.parametrize(("first", "last"), [("One", "Two"), ("Two", "One")])
def test_an_ilias_teams_late_upload_counts_whoever_made_it(zipped, first, last):
    team = "Week 1/Submissions/Team 7"
    class_ = zipped(
        ilias(1, "s1", f"Student {first}", {"work.py": "1", "work (2).py": "2"}, team)
        | ilias(2, "s2", f"Student {last}", {"Late Submission - work.py": "3"}, team)
    )
    assert work(class_) == {"s1": {"work.py": "3"}, "s2": {"work.py": "3"}}


def test_an_ilias_team_shares_a_time_and_a_hand_mark(tmp_path):
    team = "Week 1/Submissions/Team 7"
    files = ilias(1, "s1", "Student One", {"work.py": FULL}, team)
    files |= ilias(2, "s2", "Student Two", {"report.pdf": ""}, team)
    files |= ilias(3, "s3", "Student Three", {"work.py": FULL}, "Week 1/Submissions/Team 8")
    term = Term.graded(tmp_path, files)
    term.marks("student,submitted\ns1,2026-03-29 12:00", "times.csv")
    term.export("csv")
    assert term.finals() == {"s1": "4.5", "s2": "4.5", "s3": "5"}
    for whom, mark in (("s2", 2), ("Team 7", 3)):
        autograder("marks", "set", term.run, whom, "final", mark, "--reason", "Agreed")
    term.export("csv")
    assert term.finals() == {"s1": "3", "s2": "2", "s3": "5"}


def test_a_mailed_version_of_one_ilias_member_makes_no_other_late(tmp_path):
    team = "Week 1/Submissions/Team 7"
    files = ilias(1, "s1", "Student One", {"work.py": TWO}, team)
    term = Term.graded(tmp_path, files | ilias(2, "s2", "Student Two", {"a.pdf": ""}, team))
    (mail := tmp_path / "mail.py").write_text(FULL)
    places = "--out", term.run, "--course", term.course
    autograder("grade", "week1", mail, "--student", "s1", *places)
    term.marks("student,submitted\ns1,2026-03-29 12:00", "times.csv")
    term.export("csv")
    assert term.finals() == {"s1": "4.5", "s2": "2"}


@pytest.mark.parametrize(
    "files",
    [
        ilias(1, "s1", "A B", {"w.py": "to be damaged"})
        | ilias(2, "s2", "A B", {"w.py": "x" * 300})
        | ilias(3, "s3", "A B", {"w.py": "x" * 300}),
        blackboard("s1", "A B", NOON, {"w.py": "earlier"})
        | blackboard("s1", "A B", NOON + timedelta(hours=1), {"w.py": "to be damaged"})
        | blackboard("s2", "A B", NOON, {"w.py": "x" * 300}),
    ],
    ids=["ilias", "blackboard"],
)
def test_damage_withholds_one_grade_and_limits_are_each_students_own(tmp_path, monkeypatch, files):
    monkeypatch.setattr(unpack, "ENTRY_BYTES", 400)
    path = make_zip(tmp_path / "class.zip", files)
    path.write_bytes(path.read_bytes().replace(b"to be damaged", b"is now broken"))
    with open_uploads(path, tmp_path / "out", timezone="Europe/Berlin") as (damaged, *others):
        with pytest.raises(GraderFault):
            read(damaged)
        assert others and all(read(other) and not other.flags for other in others)


def test_a_damaged_earlier_attempt_changes_nothing(tmp_path):
    files = brightspace(1, "A", "Mar 1, 2026 900 AM", {"w.py": "to be damaged"})
    files |= brightspace(1, "A", "Mar 2, 2026 900 AM", {"w.py": "counts"})
    files |= brightspace(1, "A", "Mar 3, 2026 900 AM", {"w.pdf": ""})
    path = make_zip(tmp_path / "class.zip", files)
    path.write_bytes(path.read_bytes().replace(b"to be damaged", b"is now broken"))
    assert work(found(path)) == {"brightspace-1": {"w.py": "counts"}}


def test_the_export_has_usernames_and_penalties_by_the_courses_clock(tmp_path):
    due = datetime(2026, 3, 28, 23, 59, tzinfo=BERLIN)
    term = Term.graded(
        tmp_path,
        blackboard("s1", "Student 1", due - timedelta(days=1), {"work.py": TWO})
        | blackboard("s1", "Student 1", due, {"work.py": FULL})
        | blackboard("s_2", "Student 2", due + timedelta(minutes=30), {"work.py": FULL}),
    )
    term.export("csv")
    assert term.finals() == {"s1": "5", "s_2": "4.5"}
    assert term.finals("name")["s1"] == "Student 1"
    assert term.finals("submitted")["s1"] == "2026-03-28 23:59+01:00"


def test_a_roster_gives_brightspaces_students_their_usernames(tmp_path):
    files = brightspace(11, "Student 1", NOON, {"work.py": FULL})
    term = Term.graded(tmp_path, files | brightspace(12, "Student 1", NOON, {"work.py": TWO}))
    rows = [["id", "identifier"], ["s1", "brightspace-11"], ["s2", "brightspace-12"]]
    term.export("csv", "--roster", write_csv(tmp_path / "roster.csv", rows))
    assert term.finals() == {"s1": "5", "s2": "2"}


def test_brightspaces_own_export_is_a_roster_but_tells_no_namesakes_apart(tmp_path):
    files = brightspace(11, "Student 1", NOON, {"work.py": FULL})
    for number in (12, 13):
        files |= brightspace(number, "Student 2", NOON, {"work.py": TWO})
    term = Term.graded(tmp_path, files)
    rows = [["Username", "Last Name", "First Name"], *([f"s{n}", n, "Student"] for n in "12")]
    term.export("csv", "--roster", write_csv(tmp_path / "roster.csv", rows))
    assert (term.finals()["s1"], term.finals()["s2"]) == ("5", "")


def test_brightspaces_export_with_an_identifier_keeps_its_own_ids(tmp_path):
    late = datetime(2026, 3, 29, 12)
    files = brightspace(11, "Student 1", late, {"work.py": FULL})
    term = Term.graded(tmp_path, files | brightspace(12, "Student 1", late, {"work.py": TWO}))
    (term.course / "extensions.csv").write_text("student,days\ns1,1\n0124,1")
    rows = [["OrgDefinedId", "Username", "Name", "identifier"]]
    rows += [[f"#012{n + 2}", f"#s{n}", "Student 1", f"brightspace-1{n}"] for n in (1, 2)]
    term.export("csv", "--roster", write_csv(tmp_path / "roster.csv", rows))
    assert term.finals() == {"#s1": "5", "#s2": "2"}


def test_a_row_with_a_brightspace_id_gets_no_namesakes_work(tmp_path):
    term = Term.graded(tmp_path, brightspace(12, "Student 1", NOON, {"work.py": TWO}))
    rows = [["id", "name", "identifier"], ["s1", "Student 1", "brightspace-11"]]
    term.export("csv", "--roster", write_csv(tmp_path / "roster.csv", rows))
    assert term.finals()["s1"] == "" and "s1.html" not in unzipped(term.out / "feedback.zip")


def test_a_corrected_timezone_does_not_make_an_attempt_an_earlier_one(tmp_path):
    files = [brightspace(n, f"Student {n}", NOON, {"work.py": TWO}) for n in (1, 2, 3)]
    term = Term.graded(tmp_path, files[0] | files[1])
    places = "--out", term.run, "--course", term.course, "--jobs", 1
    autograder("grade", "week1", make_zip(tmp_path / "batch.zip", files[2]), *places)
    toy.edit(term.course / "course.yaml", "Europe/Berlin", "Asia/Tokyo")
    whole = make_zip(tmp_path / "all.zip", files[0] | files[1] | files[2])
    autograder("grade", "week1", whole, *places)
    term.export("csv")
    assert set(term.finals("submitted").values()) == {"2026-03-02 12:00+09:00"}


def second_week(term, files):
    source, run = make_zip(term.root / "second.zip", files), term.root / "second"
    autograder("grade", "week2", source, "--out", run, "--course", term.course, "--jobs", 1)
    return run


def test_the_term_does_not_add_up_two_brightspace_accounts(tmp_path):
    term = Term.graded(tmp_path, brightspace(12, "Student 1", NOON, {"work.py": TWO}))
    second = second_week(term, brightspace(11, "Student 1", NOON, {"work.py": ""}))
    roster = write_csv(tmp_path / "roster.csv", [["id", "name"], ["s1", "Student 1"]])
    for run in (term.run, second):
        autograder("export", "csv", run, "--out", tmp_path / f"{run.name}-out", "--roster", roster)
    term.export("term", second, code=1)
    assert term.noted(notices.NOT_TOLD_APART)
    (term.course / "aliases.csv").write_text("assignment,student,id\nweek1,s1,s1\nweek2,s1,s1")
    assert "1 of 1 have a total" in term.export("term", second)


@pytest.mark.parametrize(("name", "code"), [("Group A", 1), ("Student Renamed", 0)])
def test_a_brightspace_group_is_not_the_student_of_its_number(tmp_path, name, code):
    term = Term.graded(tmp_path, brightspace(12, "Student One", NOON, {"work.py": TWO}))
    second = second_week(term, brightspace(12, name, NOON, {"work.py": ""}))
    term.export("term", second, code=code)
    assert bool(term.noted(notices.NOT_TOLD_APART)) == bool(code)


def test_one_number_in_two_platforms_is_not_one_person(tmp_path):
    files = ilias(11, "s1", "Student One", {"work.py": FULL})
    term = Term.graded(tmp_path, files | ilias(12, "s2", "Student Two", {"work.py": TWO}))
    files = brightspace(12, "Student One", NOON, {"work.py": ""})
    second = second_week(term, files | brightspace(13, "Student Two", NOON, {"work.py": ""}))
    term.export("term", second)
    header, *rows = read_csv(term.out / "term.csv")
    first = {row[header.index("name")]: row[header.index("week1")] for row in rows}
    assert first == {"Student One": "5", "Student Two": "2"}
