"""In every right answer of this course, breaking one function costs no other."""

import pytest

from autograder.course.model import Assignment, Course, read_source
from autograder.course.schema import AssignmentSpec
from autograder.grading.process import JudgeProcess, JudgeSettings
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from tests.toy import REPOSITORY

COURSE = Course(REPOSITORY)


def work_of(exercise, source):
    spec = AssignmentSpec(title="One", exercises=[exercise.id])
    files = Files({f"{exercise.id}.py": source.encode()}, receipt="")
    return load_work(files, Assignment(exercise.id, spec, (exercise,)))


def also_lost(judge, id_):
    exercise, lost = judge.course.exercise(id_), set()
    for path in [exercise.secret_dir / "reference.py", *exercise.secret_dir.glob("right*.py")]:
        source = read_source(path)
        entries = work_of(exercise, source).exercises[id_].program.entries
        for broken in {name for entry in entries.values() for name in entry.uses}:
            parameters = ", ".join(exercise.signatures[broken])
            work = work_of(exercise, f"{source}\n\ndef {broken}({parameters}):\n    return 0.5\n")
            (result,) = judge.mark([exercise], work, judge.course.seed())
            failed = {part.function for part in result.parts if part.status != "passed"}
            assert broken in failed
            lost |= {(broken, name) for name in failed & entries.keys() - {broken}}
    return lost


@pytest.fixture(scope="module")
def judge():
    with JudgeProcess(JudgeSettings(REPOSITORY)) as process:
        yield process


@pytest.mark.parametrize("id_", COURSE.exercise_ids)
def test_a_broken_helper_costs_its_callers_nothing(judge, id_):
    assert judge.call(also_lost, id_) == set()
