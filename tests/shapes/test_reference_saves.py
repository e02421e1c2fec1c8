"""An exercise's own answer may save files, as a student's may."""

import tempfile
import uuid
from pathlib import Path

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.toy import autograder

ANSWERS = """
    import shutil
    import tempfile

    import numpy as np

    def save(w, path):
        ### BEGIN SOLUTION
        with tempfile.NamedTemporaryFile(suffix=".npy") as draft:
            np.save(draft.name, w)
            shutil.copy(draft.name, path)
        return len(w)
        ### END SOLUTION

    def copied(w):
        ### BEGIN SOLUTION
        save(w, "weights.npy")
        return np.load("weights.npy")
        ### END SOLUTION
"""
YAML = "functions: {save: {points: 1}, copied: {points: 1}}"
CHECKS = """
    def test_save(student, rng):
        "It counts."
        assert_matches(student.save(rng.normal(size=3), "w.npy"), 3)

    def test_copied(student, reference, rng):
        "It comes back."
        w = rng.normal(size=3)
        assert_matches(student.copied(w), reference.copied(w))
"""


@pytest.mark.parametrize("collects", [False, True])
def test_it_verifies_and_changes_no_file_of_the_course(tmp_path, collects):
    yaml = YAML + "\ncollects: [weights.npy]" * collects
    course(tmp_path, yaml, ANSWERS, CHECKS, secret={"weights.npy": "kept"} if collects else {})

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before, done = files(), autograder("verify", "--seeds", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert files() == before


def saved_by_the_course(name):
    return [*Path(tempfile.gettempdir()).glob(f"autograder-private-*/tmp*/{name}")]


def test_no_student_can_read_what_it_has_saved(tmp_path):
    name = f"{uuid.uuid4().hex}.npy"
    with marker(course(tmp_path, YAML, ANSWERS, changed(CHECKS, "w.npy", name))) as mark:
        assert scores(mark(changed(ANSWERS, "len(w)", "w.size"))) == {"save": 1, "copied": 1}
        (path,) = saved_by_the_course(name)
        peeking = f"def copied(w):\n    return w * bool(open({str(path)!r}, 'rb').read())"
        assert mark(peeking)["copied"].cause == "refused"
    assert not saved_by_the_course(name)


def test_a_stand_in_saves_nothing_for_a_student(tmp_path):
    name = f"{uuid.uuid4().hex}.npy"
    work = changed(ANSWERS, "len(w)", "-1").replace("weights.npy", name)
    work = changed(work, f'np.load("{name}")', "w * -1")
    with marker(course(tmp_path, YAML, ANSWERS, CHECKS)) as mark:
        assert scores(mark(work)) == {"save": 0, "copied": 0}
        assert not saved_by_the_course(name)
