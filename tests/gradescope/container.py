"""The platform's layout under a temporary root."""

import functools
import importlib.util
import json
import os
import py_compile
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from autograder.course.model import Course
from autograder.platforms.gradescope.bundle import export_gradescope
from autograder.platforms.gradescope.layout import Settings
from tests.toy import edit, make_course

NOBODY = 65534
_BYTECODE = {}
PACKAGES = {"PYTHONPATH": sysconfig.get_path("purelib")}

# Each stands in for a kernel that lacks something, for the script and all that it starts.
_FILTERED = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule({rule})
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
NO_LANDLOCK = "pyseccomp.ERRNO(errno.ENOSYS), 444"
NO_SECCOMP = "pyseccomp.ERRNO(errno.EINVAL), 'prctl', pyseccomp.Arg(0, pyseccomp.EQ, 22)"


def dated_course(root):
    """Due on the evening before Berlin's clocks go forward."""
    make_course(root)
    policy = "timezone: Europe/Berlin\nlate: {percent_per_day: 12.25, grace_minutes: 5}\nlimits:"
    edit(root / "course.yaml", "limits:", policy)
    edit(root / "course.yaml", "toy: {title: Toy,", "toy: {title: Toy, due: '2026-03-28 23:59',")
    return root


def metadata(created_at="2026-03-28T10:00:00.365935-07:00", **user):
    return {
        "id": 1,
        "created_at": created_at,
        "assignment": {"due_date": "2026-04-05T15:59:00.000000-07:00", "total_points": "15.0"},
        "users": [{"id": 7, "name": "Synthetic Één", "email": "s1@example.org"} | user],
        "previous_submissions": [],
    }


@functools.cache
def python_for_nobody():
    if os.geteuid() != 0:
        pytest.skip("only root can confine code by making it another user")
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "capture_output": True}
    for python in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        trial = ["/usr/bin/env", python, "-c", "import numpy"]
        if subprocess.run(trial, env=PACKAGES, cwd="/", **as_nobody).returncode == 0:
            return python
    pytest.skip("no Python with these packages can be read by the user `nobody`")


def _reuse_bytecode(engine):
    """As in a built image. Otherwise every test would compile the engine anew."""
    for path in engine.rglob("*.py"):
        compiled = Path(importlib.util.cache_from_source(path))
        source = path.read_bytes()
        if source not in _BYTECODE:
            checked = py_compile.PycInvalidationMode.CHECKED_HASH
            py_compile.compile(path, invalidation_mode=checked)
            _BYTECODE[source] = compiled.read_bytes()
        compiled.parent.mkdir(exist_ok=True)
        compiled.write_bytes(_BYTECODE[source])


class Container:
    """Everything starts out open to all, so that only the script can have closed it."""

    def __init__(self, root, course, **settings):
        self.root = root
        bundle = export_gradescope(Course(course), Settings(assignment="toy", **settings), course)
        with zipfile.ZipFile(bundle.path) as archive:
            for entry in archive.infolist():
                (root / archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
        _reuse_bytecode(root / "source/engine")
        shutil.copy(root / "source/run_autograder", root)
        for folder in (root / "submission", root / "results", root):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o777)
        (root / "submission_metadata.json").write_text(json.dumps(metadata()))

    def hand_in(self, source):
        (self.root / "submission/work.py").write_text(source)

    def start(self, *arguments, lacking=None, python=sys.executable, path=os.defpath):
        command = [str(self.root / "run_autograder"), *arguments]
        if lacking:
            command = [sys.executable, "-c", _FILTERED.format(rule=lacking), *command]
        environment = PACKAGES | {"PATH": path} | ({"AUTOGRADER_PYTHON": python} if python else {})
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=environment, cwd="/", **streams)

    def run(self, **options):
        process = self.start(**options)
        self.printed = process.communicate()[0]
        assert process.returncode == 0, self.printed
        return self.results()

    def results(self):
        data = (self.root / "results/results.json").read_bytes()
        assert b"\r" not in data
        return valid(json.loads(data))


def valid(results):
    assert type(results["score"]) in (int, float)
    assert results["output_format"] == results["test_output_format"] == "text"
    assert results["test_name_format"] == "text" and results["stdout_visibility"] == "hidden"
    for test in results["tests"]:
        assert test["visibility"] in ("visible", "after_due_date", "after_published")
        assert test.get("status", "passed") in ("passed", "failed")
        assert test["name"] and test["output"] and "\r" not in test["output"]
    return results


def marks(results):
    scored = (test for test in results["tests"] if test.get("max_score"))
    return {test["name"].partition(": ")[2]: test["score"] for test in scored}


def seen_at_once(results):
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    rest = {key: value for key, value in results.items() if key not in ("score", "tests")}
    return json.dumps([rest, shown], ensure_ascii=False)
