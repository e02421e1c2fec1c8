"""Restores the stored data, and runs commands on it. Nothing here imports the engine."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

STORED = Path(__file__).parent / "stored"
WHEEL = "dl_autograder-0.1.0-0_week1-py3-none-any.whl"
PLACEHOLDER = b"@ROOT@"
# The columns of final-marks.csv that say what a mark is, without its wording.
MARK_COLUMNS = (
    *("submission", "status", "final", "out_of", "automatic", "written"),
    *("adjustment", "late_penalty", "submitted", "due"),
)


def restore(root):
    """Copies the stored data to `root`, as the release would have left it there."""
    shutil.copytree(STORED, root)
    for path in root.rglob("*"):
        if path.is_file() and PLACEHOLDER in (content := path.read_bytes()):
            path.write_bytes(content.replace(PLACEHOLDER, os.fsencode(root)))

    hub = root / "nbgrader"
    for folder in ("source", "release"):
        shutil.copy(root / "handout" / WHEEL, hub / folder / "week1")
    with closing(sqlite3.connect(hub / "gradebook.db")) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.executescript((hub / "gradebook.sql").read_text(encoding="utf-8"))
    (hub / "gradebook.sql").unlink()
    # nbgrader makes these read-only, which git does not record.
    for path in hub.glob("autograded/*/week1/*"):
        path.chmod(0o444)
    return root


def _run(module, arguments, cwd, status):
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"COLUMNS": "200"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def autograder(*arguments, cwd, status=0):
    return _run("autograder", arguments, cwd, status)


def nbgrader(*arguments, cwd):
    return _run("nbgrader", arguments, cwd, 0)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def table(path, key, columns):
    """These columns of a CSV file, by each row's `key`. A later release may add others."""
    return {row[key]: {column: row[column] for column in columns} for row in rows(path)}


def final_marks(folder):
    return table(folder / "final-marks.csv", "id", MARK_COLUMNS)


def results(run):
    """Each student's total, receipt and written answers, and the verdict on each part."""
    found = {}
    for path in run.glob("students/*/result.json"):
        result = json.loads(path.read_bytes())
        record = {key: result[key] for key in ("format", "score", "max_score", "receipt")}
        for exercise in result["exercises"]:
            if exercise["written"]:
                record[f"{exercise['id']}_written"] = exercise["written"]["text"]
            for part in exercise["parts"]:
                record[part["function"]] = {
                    key: part[key] for key in ("score", "max_score", "status", "diagnosis")
                }
        found[result["student"]] = record
    assert found, f"{run} holds no results"
    return found


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
