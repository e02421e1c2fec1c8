import signal
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Course
from autograder.platforms import unpack
from autograder.platforms.canvas import names as canvas
from autograder.platforms.moodle import names as moodle
from autograder.platforms.uploads import NOBODY, open_uploads
from autograder.submission.files import read_files
from tests import toy
from tests.platforms.term import FULL, make_course, make_zip
from tests.toy import write_files


def found(path, out=None, assignment=None, exercises=()):
    with open_uploads(path, out or path.parent / "out", assignment, exercises) as uploads:
        return {upload.student: (upload, read_files(upload.paths).contents) for upload in uploads}


@pytest.fixture(params=["zip", "folder", "zip of a folder", "folder in a folder"])
def download(request, tmp_path):
    def pack(files):
        if request.param.endswith("a folder"):
            files = {f"Course-Week 1-42/{name}": text for name, text in files.items()}
        if request.param.startswith("zip"):
            return make_zip(tmp_path / "class.zip", files | {"__MACOSX/._x": ""})
        return write_files(tmp_path / "class", files)

    return pack


@pytest.mark.parametrize("joint", ["/", "_/", "_"], ids=["4.1", "3.1", "flat"])
def test_every_moodle_layout(download, joint):
    files = {
        f"Twin, Zoë_1_assignsubmission_file{joint}work.py": "a",
        f"Twin, Zoë_1_assignsubmission_file{joint}my_helper.py": "b",
        f"Twin, Zoë_1_assignsubmission_onlinetext{joint}onlinetext.html": "<p>",
        f"Twin, Zoë_2_assignsubmission_file{joint}x_1_assignsubmission_file_y.py": "c",
        f"Twin, Zoë_2_assignsubmission_file{joint}timestamp.txt": "2020-01-01 00:00 UTC",
        f".Dot Sample_3_assignsubmission_file{joint}work.py": "d",
        f"Default group_assignsubmission_file{joint}work.py": "e",
        "loose.py": "f",
    }
    class_ = found(download(files))
    assert {id_: contents for id_, (_, contents) in class_.items()} == {
        "moodle-1": {"work.py": b"a", "my_helper.py": b"b"},
        "moodle-2": {"x_1_assignsubmission_file_y.py": b"c"},
        "moodle-3": {"work.py": b"d"},
        "moodle-Default group": {"work.py": b"e"},
        "loose": {"loose.py": b"f"},
    }
    assert class_["moodle-2"][0].origin == {"platform": "moodle", "id": "2", "name": "Twin, Zoë"}
    assert class_["moodle-2"][0].submitted_at is None
    assert class_["loose"][0].flags == (NOBODY,)


def test_canvas(download):
    files = {
        "sampleone_late_1_91_work-1.py": "a",
        "sample_two_2_92_part_3_4_b.py": "b",
        "samplethree_3_text.html": "<p>",
        "LATE_anon_aB3dE_94_work.py": "c",
        "anon_12345_95_work.py": "d",
        "samplefour_4_96_hw1_question_2_3_a.py": "e",
    }
    class_ = found(download(files))
    assert {id_: list(contents) for id_, (_, contents) in class_.items()} == {
        "canvas-1": ["work.py"],
        "canvas-2": ["part_3_4_b.py"],
        "canvas-3": [],
        "canvas-4": ["hw1_question_2_3_a.py"],
        "canvas-anon_aB3dE": ["work.py"],
        "canvas-anon_12345": ["work.py"],
    }
    assert [id_ for id_, (u, _) in class_.items() if "late" in u.origin] == [
        "canvas-1",
        "canvas-anon_aB3dE",
    ]


@pytest.mark.parametrize("wrapper", ["", "class/"])
@pytest.mark.parametrize(
    "names",
    [
        ["s1/work.py", "s2.py"],
        ["hw_1_1001_a.py", "hw_1_1002_b.py"],
        ["a_2026_03_hw.py", "b_2026_03_hw.py"],
        ["s1/work.py"],
    ],
)
def test_a_plain_class_is_not_taken_for_an_lms(tmp_path, names, wrapper):
    path = make_zip(tmp_path / "class.zip", {wrapper + name: "a" for name in names})
    expected = [name.split("/")[0].removesuffix(".py") for name in names]
    assert (
        list(found(path))
        == list(found(write_files(tmp_path / "c", dict.fromkeys(names, "a"))))
        == expected
    )


@pytest.mark.parametrize(
    ("forms", "seen"),
    [
        (
            [f"Week 1_{{}}_attempt_2026-03-01-10-00-00 ({n}).py" for n in (1, 2)],
            "`Week 1_s1`",
        ),
        (
            [f"7-80 - {{}} - {day} 1447 900/work.py" for day in ("1 Rajab", "2 Rajab")],
            "`7-80 - s1`",
        ),
        (["list.pdf", "Work/Sample_A_{}_7/work.py"], "`Sample_A_s1`, `Sample_A_s2`"),
    ],
    ids=["a student per file", "a student per attempt", "the class as one student"],
)
def test_a_download_that_is_not_one_entry_per_student_is_refused(download, forms, seen):
    names = [form.format(student) for form in forms for student in ("s1", "s2")]
    with pytest.raises(UserError, match=seen):
        found(download(dict.fromkeys(names, "a")))


@pytest.mark.parametrize(
    "names",
    [
        ["hw_attempt_2026-03-01-10-00-00_s1.py", "hw_attempt_2026-03-01-10-00-00_s2.py"],
        ["hw_s1_attempt_2026-03-01-10-00-00.py", "hw_s2_attempt_2026-03-01-10-00-00.py"],
        ["2025-26 - DL - s1 1001/work.py", "2025-26 - DL - s2 1002/work.py"],
        ["Sample_A_s1_7/work.py", "Sample_B_s2_8/work.py"],
        ["s1/my_own_try_1/work.py", "s1/my_own_try_2/work.py"],
        ["s1/mlp_relu_run_1/work.py", "s1/cnn_tanh_run_2/work.py", "s2/work.py"],
    ],
)
def test_a_class_folder_that_only_resembles_such_a_download_is_graded(tmp_path, names):
    class_ = found(write_files(tmp_path / "class", dict.fromkeys(names, "a")))
    assert class_.keys() == {name.split("/")[0].removesuffix(".py") for name in names}


def test_an_entry_of_a_refused_folder_can_be_chosen(tmp_path):
    names = ["s1/mlp_relu_run_1/work.py", "s1/cnn_tanh_run_2/work.py"]
    folder = write_files(tmp_path / "class", dict.fromkeys(names, "a"))
    with pytest.raises(UserError, match="--student"):
        found(folder)
    with open_uploads(folder, tmp_path / "out", only=["s1"]) as uploads:
        assert [upload.student for upload in uploads] == ["s1"]


def test_a_repeated_id_is_kept_apart(download):
    class_ = found(download({f"Sample {n}_1_assignsubmission_file/w.py": n for n in "AB"}))
    assert sorted(contents["w.py"] for _, contents in class_.values()) == [b"A", b"B"]
    assert all("repeated" in upload.flags[0] for upload, _ in class_.values())


def test_names_that_are_utf8_without_saying_so(tmp_path):
    path = make_zip(tmp_path / "class.zip", {"zoXX_1_91_work.py": "a"})
    path.write_bytes(path.read_bytes().replace(b"zoXX", "zoë".encode()))
    assert found(path)["canvas-1"][0].name == "zoë"


def test_one_students_trouble_stops_no_one_else(tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "ENTRY_BYTES", 100)
    link = zipfile.ZipInfo("s4/link.py")
    link.external_attr = 0o120777 << 16
    files = {
        "s1/work.py": "fine",
        "s1/data.npy": "x" * 500,
        "s2/work.py": "to be damaged",
        "s3/work.py": "small",
        "s3/big.py": "x" * 500,
        link: "../s1/work.py",
        "s4/../../../escaped.py": "x",
        "../escaped.py": "x",
        f"s5/{'long' * 100}.py": "long",
        "s6/a": "",
        "s6/a/b.py": "x",
    }
    path = make_zip(tmp_path / "class.zip", files)
    path.write_bytes(path.read_bytes().replace(b"to be damaged", b"is now broken"))
    with open_uploads(path, tmp_path / "out") as uploads:
        by_id = {upload.student: upload for upload in uploads}
        flagged = [id_ for id_, upload in by_id.items() if upload.flags]
        assert flagged == ["outside the zip", "s2", "s3", "s4", "s6"]
        with pytest.raises(GraderFault):  # withheld, not a zero
            read_files(by_id["s2"].paths)
        contents = {
            id_: list(read_files(by_id[id_].paths).contents.values())
            for id_ in ("s1", "s3", "s4", "s5")
        }
        assert contents == {"s1": [b"fine"], "s3": [b"small"], "s4": [], "s5": [b"long"]}
        scratch = by_id["s1"].paths[0].parents[1]
        assert scratch.stat().st_mode & 0o077 == 0 and not list(scratch.rglob("escaped.py"))
    assert not scratch.exists() and not (scratch.parent / "escaped.py").exists()


def test_what_is_no_class(tmp_path):
    (tmp_path / "class.zip").write_text("PK, cut short")
    for path in (tmp_path / "class.zip", tmp_path / "missing", make_zip(tmp_path / "none.zip", {})):
        with pytest.raises(UserError, match=path.name):
            found(path)


@pytest.mark.parametrize("out", [".", "results", "s1", "s1/out", "s1/../results/week1"])
def test_no_results_go_among_the_submissions(tmp_path, out):
    folder = write_files(tmp_path / "class", {"s1/work.py": "a"})
    (tmp_path / "link").symlink_to(folder)
    with pytest.raises(UserError, match="among the submissions"):
        found(tmp_path / "link", folder / out)


@pytest.fixture
def students_in(tmp_path):
    exercises = Course(make_course(tmp_path / "course")).assignment("week1").exercises

    def students_in(files):
        class_ = found(make_zip(tmp_path / "late.zip", files), None, "week1", exercises)
        return {id_: upload.flags for id_, (upload, _) in class_.items()}

    return students_in


@pytest.mark.parametrize(
    "files",
    [
        {"kim/powers.py": FULL, "kim/Week1.ipynb": "{}"},
        {"kim/powers.py": FULL, "kim/tools.py": "def cube(n): ...", "kim/README.md": "count = 1"},
        {"kim/week1/mine.py": FULL, "kim/week1/tools.py": ""},
    ],
)
def test_a_zip_of_one_students_folder_is_one_student(students_in, files):
    assert students_in(files) == {"kim": ()}


@pytest.mark.parametrize("other", ["lee.py", "lee/powers.py", "lee.zip"])
def test_a_handout_left_in_the_class_folder_hides_nobody(students_in, other):
    files = {"class/week1.ipynb": "{}", "class/kim.pdf": "", f"class/{other}": FULL}
    flags = students_in(files)
    assert list(flags) == ["kim", "lee", "week1"]
    assert not flags["lee"] and "may be no student" in flags["week1"][0]


def test_a_class_folder_may_be_named_after_the_assignment(students_in):
    assert students_in({"week1/kim.py": FULL, "week1/lee.py": ""}) == {"kim": (), "lee": ()}


def test_a_graded_student_keeps_their_id_when_a_namesake_arrives(tmp_path):
    folder = write_files(tmp_path / "class", {"kim.py": "first", "Kim.py": "second"})
    write_files(tmp_path / "out", {"students/kim/result.json": "{}"})
    class_ = found(folder)
    assert len(class_) == 2 and class_["kim"][1] == {"kim.py": b"first"}


def test_the_next_run_removes_the_class_that_a_killed_one_unpacked(tmp_path, monkeypatch):
    path = make_zip(tmp_path / "class.zip", {"s1/work.py": "a", "s2/work.py": "b"})
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    script = (
        "import pathlib, signal, sys\n"
        "from autograder.platforms.uploads import open_uploads\n"
        "with open_uploads(*map(pathlib.Path, sys.argv[1:])):\n"
        "    signal.raise_signal(signal.SIGKILL)"
    )
    killed = subprocess.run([sys.executable, "-c", script, path, tmp_path / "out"])
    assert killed.returncode == -signal.SIGKILL and list(temporary.rglob("work.py"))
    found(path)
    assert not list(temporary.iterdir())


def test_another_assignments_folder_is_no_submission(tmp_path):
    files = {
        f"{folder}/timestamp.txt": "2026-03-01 12:00" for folder in ("a/ps1", "b/ps2", "c/ps1")
    }
    files |= {"a/ps1/p.py": "old", "b/ps2/p.py": "b", "c/ps1/p.py": "old", "c/ps2/p.py": "c"}
    files |= {"d/p.py": "d", "e/PS2-late/p.py": "e", "e/PS2-late/timestamp.txt": "2026-03-01"}
    class_ = found(write_files(tmp_path / "submitted", files), assignment="ps2")
    assert {id_: work for id_, (_, work) in class_.items()} == {
        id_: {"p.py": id_.encode()} for id_ in "bcde"
    }


@pytest.mark.parametrize(
    ("older", "newer"),
    [("backup", "week1"), ("week1 (1)", "week1 (2)"), ("week1-9", "week1-10"), ("a", "a (1)")],
)
def test_of_two_zips_the_later_one_keeps_its_paths(tmp_path, older, newer):
    (tmp_path / "class/s1").mkdir(parents=True)
    for name in (older, newer):
        make_zip(tmp_path / f"class/s1/{name}.zip", {"work.py": name})
    assert found(tmp_path / "class")["s1"][1]["work.py"] == newer.encode()


def test_a_class_in_one_folder_too_many_is_not_one_student(students_in):
    with pytest.raises(UserError, match="`submissions` seems to hold the work of several"):
        students_in({f"hw/submissions/s{n}/work.py": FULL for n in range(5)})
    assert list(students_in({f"hw/kim/work ({n}).py": FULL for n in range(9)})) == ["kim"]


def test_one_student_s_folder_is_no_class_but_stray_files_in_a_class_stop_nobody(tmp_path):
    exercises = Course(toy.make_course(tmp_path / "course")).assignment("toy").exercises
    own = {f"{exercise.id}.py": FULL for exercise in exercises} | {"tools.py": ""}
    with pytest.raises(UserError, match="the files of one person, `s9`"):
        found(write_files(tmp_path / "s9", own), None, "toy", exercises)
    class_ = write_files(tmp_path / "class", own | {f"s{n}.py": FULL for n in range(9)})
    assert "s8" in found(class_, None, "toy", exercises)


def test_timestamps(tmp_path):
    files = {
        "s1/timestamp.txt": "2026-03-01 12:00:00.000000 UTC\n",
        "s2/week1/timestamp.txt": "2026-03-01 12:00:00",
        "s2/week1/work.py": "one",
        "s2/week2/timestamp.txt": "2026-04-01 12:00:00",
        "s2/week2/work.py": "two",
        "s3/timestamp.txt": "",
    }
    class_ = found(write_files(tmp_path / "class", files), assignment="week1")
    noon = datetime(2026, 3, 1, 12, tzinfo=UTC)
    assert [upload.submitted_at for upload, _ in class_.values()] == [noon, noon, None]
    assert class_["s2"][1] == {"work.py": b"one"} and class_["s3"][0].flags


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("._~/\\ 1a"))
def test_no_name_steers_a_feedback_file(name):
    folder, file = moodle.feedback_path(name, "42").split("/")
    assert folder.split("_")[1:] == ["42", "assignsubmission", "file", ""]
    assert file == "feedback.html" and folder[0] not in ".~" and "\\" not in folder
    path = canvas.feedback_path(name, "42", "7")
    assert path.split("_")[1:] == ["42", "7", "feedback.html"] and path.split("_")[0].isalpha()
