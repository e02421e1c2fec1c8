"""The package, installed outside the checkout."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
import zipfile

import pytest

from tests.environments import environment_with
from tests.toy import REPOSITORY

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the project as it stands, with its solutions."""
    root = tmp_path_factory.mktemp("source")
    for name in ("autograder", "exercises", "solutions"):
        shutil.copytree(REPOSITORY / name, root / name, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md", "course.yaml", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    run("git", "init", "-q", cwd=root)
    run("git", "add", ".", cwd=root)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", *identity, "-c", "commit.gpgsign=false", "commit", "-qm", "All", cwd=root)
    run(sys.executable, "-m", "build", "--no-isolation", cwd=root)
    return root


def installed(home, requirement):
    """A new environment that shares our third-party packages, but cannot see the checkout."""
    venv.create(home / "env", symlinks=True)
    python = home / "env/bin/python"
    (packages,) = home.glob("env/lib/*/site-packages")
    (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", "-q", *offline, requirement, cwd=home)
    found = run(python, "-c", "import autograder; print(autograder.__file__)", cwd=home)
    assert found.startswith(str(packages))
    return home / "env/bin/autograder"


def scores(folder):
    rows = csv.DictReader((folder / "grades.csv").read_text().splitlines())
    return {row["student"]: float(row["score"]) for row in rows}


def test_no_distribution_holds_anything_from_solutions(source):
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(next(source.glob("dist/*.tar.gz"))) as sdist:
        files |= {item.name: sdist.extractfile(item).read() for item in sdist if item.isfile()}
    assert "autograder/cli/grade.py" in files
    assert not [name for name in files if "solutions/" in name or "exercises/" in name]

    shipped = b"\n".join(files.values()).decode(errors="replace")
    assert (source / "solutions/seed.txt").read_text().strip() not in shipped
    shipped_lines = {line.strip() for line in shipped.splitlines()}
    for path in source.glob("solutions/*/*.*"):
        own = [line.strip() for line in path.read_text().splitlines() if len(line.strip()) > 50]
        assert not [x for x in own if x in shipped_lines and not x.startswith(("from ", "@pytest"))]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_grades_a_new_course_and_this_one(source, tmp_path, origin):
    requirement = next(source.glob("dist/*.whl")) if origin == "wheel" else f"git+{source.as_uri()}"
    autograder = installed(tmp_path, requirement)

    run(autograder, "init", "course", cwd=tmp_path)
    run(autograder, "grade", "sample", "sample-class", "--out", "../new", cwd=tmp_path / "course")
    assert scores(tmp_path / "new") == {"synthetic_mistaken": 0, "synthetic_right": 10}

    (tmp_path / "class").mkdir()
    shutil.copy(REPOSITORY / "solutions/l1/right_loops.py", tmp_path / "class/s1.py")
    run(autograder, "grade", "core", "class", "--out", "old", "--course", REPOSITORY, cwd=tmp_path)
    assert scores(tmp_path / "old") == {"s1": 10}


def test_the_commands_need_no_package_that_is_not_declared(source, tmp_path):
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    scripts = environment_with(tmp_path / "env", project["dependencies"])
    wheel = next(source.glob("dist/*.whl"))
    run(scripts / "python", "-m", "pip", "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    run(scripts / "autograder", "init", "course", cwd=tmp_path)
    for command in (
        "--help",
        "release sample --out ../handout",
        "grade sample sample-class --unconfined",  # the sandbox follows no link to a package
        "export csv runs/sample --out ../marks",
    ):
        run(scripts / "autograder", *command.split(), cwd=tmp_path / "course")
    assert "synthetic_right,,synthetic_right,graded,10" in (
        (tmp_path / "marks/final-marks.csv").read_text()
    )
