"""In this course, a slip costs one function, and a stub earns nothing for its wrappers."""

import pytest

from autograder.course.model import Assignment, Course
from autograder.course.source import read_source
from autograder.submission.loader import load_work
from autograder.submission.work import Files
from tests.safety_net.cases import with_each_mistake
from tests.toy import REPOSITORY, sample

COURSE = Course(REPOSITORY)


def work_of(exercise, source):
    files = Files({f"{exercise.id}.py": source.encode()}, receipt="")
    return load_work(files, Assignment.of_one(exercise))


def lost(judge, exercise, source):
    (result,) = judge.mark([exercise], work_of(exercise, source), judge.course.seed())
    return {p.function for p in result.parts if p.status != "passed"} - exercise.spec.quiz.keys()


def called_in(exercise, source):
    readings = work_of(exercise, source).exercises[exercise.id].readings
    return {name for first, *_ in readings.values() for name in first.uses}


def also_lost(judge, id_):
    """Break each called function: by a stub in the reference, and by a mistake in each style."""
    exercise, found = judge.course.exercise(id_), set()
    for broken in called_in(exercise, exercise.reference_files["reference.py"]):
        stub = f"def {broken}({', '.join(exercise.signatures[broken])}):\n    return 0.5\n"
        failed = lost(judge, exercise, f"{exercise.reference_files['reference.py']}\n\n{stub}")
        found |= {("reference.py", broken, name) for name in failed ^ {broken}}
    mistakes = read_source(exercise.secret_dir / "mistakes.py")
    for path in exercise.secret_dir.glob("right*.py"):
        style = read_source(path)
        wrong = {}
        for _, function, source in with_each_mistake(
            exercise.reference_files["reference.py"], mistakes, style
        ):
            wrong.setdefault(function, source)
        for broken in called_in(exercise, style):
            failed = lost(judge, exercise, wrong[broken])
            found |= {(path.name, broken, name) for name in failed ^ {broken}}
    return found


@pytest.mark.parametrize("id_", sample(COURSE.exercise_ids, 4))
def test_a_broken_helper_costs_its_callers_nothing(engine, id_):
    assert engine.run(["numpy", "torch"], also_lost, id_) == set()
