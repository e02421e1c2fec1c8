import errno
import os
import stat
import zipfile
from pathlib import Path

import pytest

from autograder.course.errors import GraderFault, UserError
from autograder.submission import limits
from autograder.submission.files import read_files
from autograder.submission.folder import find_uploads, safe_id
from tests.submission.kit import RIGHT, WRONG, assert_doubles, load_folder, notebook, write, zipped

LITTER = {
    "__MACOSX/a.py": WRONG,
    "._a.py": WRONG,
    ".ipynb_checkpoints/core-checkpoint.ipynb": notebook(WRONG),
    ".git/a.py": WRONG,
    "env/pyvenv.cfg": "",
    "env/bin/a.py": WRONG,
    "lib/site-packages/a.py": WRONG,
    "autograder/__init__.py": WRONG,
    ".autograder/a.py": WRONG,
    "engine.whl": zipped({"a.py": WRONG}),
    "course.yaml": "",
    "exercises/twice/starter.py": WRONG,
    "report.pdf": "%PDF",
    "data.json": '{"x": 1}',
}


@pytest.mark.parametrize(
    "name",
    [
        "core (1).ipynb",
        "core-1.ipynb",
        "Core_AB.IPYNB",
        "core.ipynb.json",
        "core.json",
        "作业.ipynb",
    ],
)
def test_notebook_names(name, tmp_path, assignment):
    assert_doubles(load_folder(tmp_path, {name: notebook(RIGHT)}, assignment))


def test_packing_changes_neither_contents_nor_receipt(tmp_path):
    work = {"lösung.py": RIGHT, "lib/h.py": "K = 2", "exercises.py": ""}
    loose = read_files([write(tmp_path / "loose", work | LITTER)])
    assert (sorted(loose.contents), loose.problems) == (sorted(work), ())
    enclosed = {f"my work/{name}": content for name, content in (work | LITTER).items()}
    packed = {
        "plain/any.zip": zipped(loose.contents),
        "enclosed/a.ZIP": zipped(enclosed),
        "windows/a.zip": zipped({name.replace("/", "\\"): c for name, c in enclosed.items()}),
        "twice/a.zip": zipped({"b.zip": zipped(work)}),
        "loose/submission.zip": zipped(work),
    }
    write(tmp_path, packed)
    for name in packed:
        assert read_files([tmp_path / name]) == loose
        assert read_files([(tmp_path / name).parent]) == loose
    write(tmp_path, {"loose/lib/h.py": "K = 3"})
    both = read_files([tmp_path / "loose"])
    assert {both.contents["lib/h.py"], both.contents["submission.zip/lib/h.py"]} == {
        b"K = 2",
        b"K = 3",
    }
    assert both.receipt != loose.receipt
    write(tmp_path, {"again.zip": zipped(both.contents)})
    assert read_files([tmp_path / "again.zip"]).receipt == both.receipt


def test_a_zip_from_macos_keeps_the_receipt_of_the_first_release(tmp_path):
    packed = zipped({"lXXsung.py": RIGHT}).replace(b"lXXs", "lös".encode())
    write(tmp_path, {"a.zip": packed, f"loose/{'lösung'.encode().decode('cp437')}.py": RIGHT})
    assert read_files([tmp_path / "a.zip"]) == read_files([tmp_path / "loose"])


def test_a_folder_of_the_students_own_may_have_any_name(tmp_path):
    files = {"exercises/a.py": "", "autograder/b.py": "", "env/c.py": ""}
    assert sorted(read_files([write(tmp_path, files)]).contents) == sorted(files)


def link_entry():
    info = zipfile.ZipInfo("b.py")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is empty"),
        ({"core.pdf": "%PDF"}, "only `core.pdf`"),
        ({"a.zip": zipped({"core.html": "<p>"})}, "only `core.html`"),
        ({"a.zip": zipped({"a.py": RIGHT})[:-30]}, "damaged"),
        ({"a.zip": zipped({"../a.py": RIGHT})}, "points outside"),
        ({"a.zip": zipped({"/a.py": RIGHT})}, "points outside"),
        ({"a.zip": zipped({"C:\\a.py": RIGHT})}, "points outside"),
        ({"a.zip": zipped({link_entry(): "../b.py"})}, "is a link"),
        ({"a.zip": zipped({"a.py": RIGHT}, zipfile.ZIP_BZIP2)}, "unusual method"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"a.py": RIGHT})})})}, "nested 2"),
        ({"a.zip": zipped({"d/" * 30 + "a.py": RIGHT})}, "20 folders deep"),
        ({"d/" * 30 + "a.py": RIGHT}, "20 folders deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_usable_is_flagged_with_the_cause(files, cause, tmp_path, assignment):
    work = load_folder(tmp_path, files, assignment)
    assert cause in work.flags[0]
    assert cause in work.exercises["twice"].unusable["double"].message


@pytest.mark.parametrize("in_zip", [False, True])
@pytest.mark.parametrize(
    ("limit", "value"), [("FILE_BYTES", 500), ("TOTAL_BYTES", 500), ("FILES", 3), ("ENTRIES", 3)]
)
def test_limits(limit, value, in_zip, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    many = {f"deep/{n}.py": "#" * 1000 for n in range(5)}
    write(tmp_path, {"a.py": RIGHT} | ({"b.zip": zipped(many)} if in_zip else many))
    files = read_files([tmp_path])
    assert "a.py" in files.contents and len(files.contents) < 6 and files.problems


def test_a_long_zip_index_is_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_INDEX_BYTES", 1000)
    write(tmp_path, {"a.zip": zipped({f"{n}.py": "" for n in range(100)})})
    assert "lists too many files" in read_files([tmp_path]).problems[0]


def test_links_and_pipes(tmp_path):
    own = write(tmp_path, {"other/secret.py": RIGHT, "s1/real.txt": "K = 1"}) / "s1"
    (own / "file.py").symlink_to(tmp_path / "other/secret.py")
    (own / "folder").symlink_to(tmp_path / "other")
    (own / "loop.py").symlink_to(own / "loop.py")
    (own / "inside.py").symlink_to("real.txt")
    os.mkfifo(own / "pipe.py")
    files = read_files([own])
    assert files.contents == {"inside.py": b"K = 1"}
    assert len(files.problems) == 2 and all("outside" in problem for problem in files.problems)
    assert read_files([own / "file.py"]).contents == {}


@pytest.mark.parametrize("number", [errno.EIO, errno.EACCES])
@pytest.mark.parametrize("name", ["a.py", "a.zip"])
def test_our_disk_is_not_the_students_fault(number, name, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    write(tmp_path, {name: RIGHT})
    with monkeypatch.context() as patch, pytest.raises(GraderFault, match=os.strerror(number)):
        patch.setattr(Path, "open", fail)
        read_files([tmp_path])
    with pytest.raises(GraderFault):
        read_files([tmp_path / "gone.py"])


def test_class_folder(tmp_path):
    names = [
        "s1.py", "s1/a.py", "s2.ipynb.json", "Zoë.zip", "s3.pdf", "j.doe.py", "j.roe/a.py",
        "a:b.py", "a_b.py", ".DS_Store", "__MACOSX/s1.py", "Thumbs.db",
    ]  # fmt: skip
    write(tmp_path, dict.fromkeys(names, ""))
    (tmp_path / "s4").symlink_to(tmp_path / "s1")
    uploads = {upload.student: upload for upload in find_uploads(tmp_path)}
    assert [student[:5] for student in uploads] == [
        "Zoë", "a_b", "a_b-" + list(uploads)[2][4], "j.doe", "j.roe", "s1", "s2", "s3", "s4",
    ]  # fmt: skip
    assert uploads["a_b"].paths == (tmp_path / "a_b.py",)
    assert len(uploads["s1"].paths) == 2 and "`s1.py`" in uploads["s1"].flags[0]
    assert uploads["s4"].paths == () and "link" in uploads["s4"].flags[0]
    assert uploads["s2"].flags == ()


def test_no_class(tmp_path):
    for path in (tmp_path, tmp_path / "gone"):
        with pytest.raises(UserError, match="one folder or file for each student"):
            find_uploads(path)


@pytest.mark.parametrize("text", ["", "..", "../x", "a\\b", "CON", "a\0\n", "é" * 300, "\udcff"])
def test_safe_id(text, tmp_path):
    student = safe_id(text)
    (tmp_path / student).mkdir()
    assert [path.name for path in tmp_path.iterdir()] == [student] == [safe_id(student)]
