"""The commands in a locale that has only ASCII."""

import shutil
import zipfile

from tests.handout.kit import autograder

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def run(*arguments, cwd, expected=0):
    done = autograder(*arguments, cwd=cwd, **ASCII)
    assert done.returncode == expected and "Traceback" not in done.stderr, done.stderr
    assert done.stdout.isascii()
    return done.stdout


def test_signs_are_spelt_out(tmp_path):
    course = tmp_path / "Übung"
    run("init", course, cwd=tmp_path)
    run("release", "sample", "--out", "für alle", cwd=course)
    shutil.copy(course / "sample-class/synthetic_right.py", course / "für alle/leaky_relu.py")
    assert "+ leaky_relu" in run("check", cwd=course / "für alle")
    assert "Receipt: " in run("submit", cwd=course / "für alle")


def test_files_and_students_may_have_any_name(tmp_path):
    course = tmp_path / "course"
    run("init", course, cwd=tmp_path)
    (course / "exercises/leaky_relu/Maße.txt").write_text("α", encoding="utf-8")
    run("release", "sample", "--out", tmp_path / "handout", cwd=course)
    run("export", "gradescope", "sample", "--out", tmp_path / "gradescope", cwd=course)
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for student in ("Jürgen", "小明"):
            archive.write(course / "sample-class/synthetic_right.py", f"{student}/work.py")
    run("grade", "sample", tmp_path / "class.zip", "--out", tmp_path / "run", cwd=course)
    run("export", "csv", tmp_path / "run", "--out", tmp_path / "marks", cwd=course)
    assert {path.name for path in tmp_path.glob("run/students/*")} == {"Jürgen", "小明"}
